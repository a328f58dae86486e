package jsonschema_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/jsonschema"
)

// dialects lets a test write D4, D6, D19 or D20 for a $schema member.
var dialects = strings.NewReplacer(
	"D4", `"$schema":"http://json-schema.org/draft-04/schema#"`,
	"D6", `"$schema":"http://json-schema.org/draft-06/schema#"`,
	"D19", `"$schema":"https://json-schema.org/draft/2019-09/schema"`,
	"D20", `"$schema":"https://json-schema.org/draft/2020-12/schema"`,
)

// source takes a text, and then the names and texts of its references.
func source(text string, imports ...string) compat.Source {
	src := compat.Source{Text: dialects.Replace(text)}
	for pair := range slices.Chunk(imports, 2) {
		src.Imports = append(src.Imports, compat.Import{Name: pair[0], Text: dialects.Replace(pair[1])})
	}
	return src
}

func parseSource(t testing.TB, src compat.Source) compat.Schema {
	t.Helper()
	schema, err := jsonschema.Format.Parse(t.Context(), src)
	if err != nil {
		t.Fatalf("Parse(%.300s): %v", src.Text, err)
	}
	return schema
}

func parse(t testing.TB, text string, imports ...string) compat.Schema {
	t.Helper()
	return parseSource(t, source(text, imports...))
}

func history(level compat.Level, old compat.Schema) compat.History {
	return compat.History{Level: level, Versions: []compat.Version{{Number: 1, Schema: old}}}
}

// errorTypes lists each type of a check's findings once, sorted.
func errorTypes(t testing.TB, schema compat.Schema, h compat.History) string {
	t.Helper()
	findings, err := compat.Check(schema, h)
	if err != nil {
		t.Fatal(err)
	}
	types := make([]string, len(findings))
	for i, finding := range findings {
		types[i] = finding.ErrorType
	}
	slices.Sort(types)
	return strings.Join(slices.Compact(types), " ")
}

// joined numbers a format from 0, in which %[1]d is the number and %[2]d the next.
func joined(n int, format string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.NewReplacer("%[1]d", fmt.Sprint(i), "%[2]d", fmt.Sprint(i+1)).Replace(format)
	}
	return strings.Join(parts, ",")
}

// wide has many properties, and one more of the given schema.
func wide(fields int, last string) string {
	return `{"type":"object","properties":{` + joined(fields, `"f%[1]d":{"type":"string","maxLength":40}`) + `,"last":` + last + `}}`
}

// doubling has definitions that each use the next twice.
func doubling(dialect string, levels int, leaf string) string {
	return `{` + dialect + `"$ref":"#/$defs/d0","$defs":{` +
		joined(levels, `"d%[1]d":{"properties":{"a":{"$ref":"#/$defs/d%[2]d"},"b":{"$ref":"#/$defs/d%[2]d"}}}`) +
		fmt.Sprintf(`,"d%d":%s}}`, levels, leaf)
}

// chain has references that each use the next.
func chain(length int, leaf string) compat.Source {
	link := func(i int) string {
		return fmt.Sprintf(`{"type":"object","properties":{"next":{"$ref":"r%d.json"}}}`, i)
	}
	src := source(link(1), fmt.Sprintf("r%d.json", length), leaf)
	for i := length - 1; i > 0; i-- {
		src.Imports = append(src.Imports, compat.Import{Name: fmt.Sprintf("r%d.json", i), Text: link(i + 1)})
	}
	return src
}
