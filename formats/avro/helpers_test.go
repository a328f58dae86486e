package avro

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// record, enum, fixed and member write the JSON of a schema. Their last
// arguments are further members, or for a record its fields.

func record(name string, fields ...string) string {
	return fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, name, strings.Join(fields, ","))
}

func enum(name, symbols string, more ...string) string {
	return with(fmt.Sprintf(`{"type":"enum","name":%q,"symbols":%s}`, name, jsontree.QuoteAll(strings.Fields(symbols))), more...)
}

func fixed(name string, size int, more ...string) string {
	return with(fmt.Sprintf(`{"type":"fixed","name":%q,"size":%d}`, name, size), more...)
}

func member(name, typ string, more ...string) string {
	return with(fmt.Sprintf(`{"name":%q,"type":%s}`, name, quoted(typ)), more...)
}

func with(object string, more ...string) string {
	return strings.Join(append([]string{strings.TrimSuffix(object, "}")}, more...), ",") + "}"
}

// holder is a record R with one field v.
func holder(typ string, more ...string) string { return record("R", member("v", typ, more...)) }

func union(branches ...string) string {
	for i, branch := range branches {
		branches[i] = quoted(branch)
	}
	return "[" + strings.Join(branches, ",") + "]"
}

func array(items string) string { return `{"type":"array","items":` + quoted(items) + "}" }

func annotated(base, logicalType string, more ...string) string {
	return with(fmt.Sprintf(`{"type":%q,"logicalType":%q}`, base, logicalType), more...)
}

func decimal(precision, scale int) string {
	return annotated("bytes", "decimal", fmt.Sprintf(`"precision":%d,"scale":%d`, precision, scale))
}

func quoted(typ string) string {
	if strings.ContainsAny(typ, `{["`) {
		return typ
	}
	return `"` + typ + `"`
}

func source(text string, imports ...string) compat.Source {
	src := compat.Source{Text: text}
	for i, imported := range imports {
		src.Imports = append(src.Imports, compat.Import{Name: fmt.Sprint("ref", i), Text: imported})
	}
	return src
}

func mustParse(t testing.TB, text string, imports ...string) *schema {
	t.Helper()
	s, err := parse(t.Context(), source(text, imports...))
	if err != nil {
		t.Fatalf("%v in %.2000s", err, text)
	}
	return s
}

// history lists the versions from the oldest to the newest.
func history(level compat.Level, versions ...*schema) compat.History {
	h := compat.History{Level: level}
	for i, s := range versions {
		h.Versions = append([]compat.Version{{Number: i + 1, Schema: s}}, h.Versions...)
	}
	return h
}

// sharedChain is a record whose depth levels each use the next twice.
func sharedChain(depth int, leaf string) string {
	text := record("T0", member("x", leaf))
	for i := 1; i <= depth; i++ {
		text = record(fmt.Sprint("T", i), member("a", text), member("b", fmt.Sprint("T", i-1)))
	}
	return text
}
