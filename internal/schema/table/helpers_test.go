package table

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/avro"
	"github.com/schemaregistry/schema-registry/formats/jsonschema"
	"github.com/schemaregistry/schema-registry/formats/protobuf"
)

// rec is an Avro record. A field is "name type", and then perhaps further members.
func rec(name string, fields ...string) string {
	declared := make([]string, len(fields))
	for i, f := range fields {
		field, typ, _ := strings.Cut(f, " ")
		if !strings.ContainsAny(typ[:1], `"{[`) {
			typ = `"` + typ + `"`
		}
		declared[i] = fmt.Sprintf(`{"name":%q,"type":%s}`, field, typ)
	}
	return fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, name, strings.Join(declared, ","))
}

func row(fields ...string) string { return rec("R", fields...) }

func opt(typ string) string { return `["null","` + typ + `"],"default":null` }

func logical(base, name string) string {
	return fmt.Sprintf(`{"type":%q,"logicalType":%q}`, base, name)
}

func dec(precision, scale int) string {
	return fmt.Sprintf(`{"type":"bytes","logicalType":"decimal","precision":%d,"scale":%d}`, precision, scale)
}

func msg(body string) string {
	imports := ""
	for name, path := range map[string]string{
		"Timestamp": "google/protobuf/timestamp", "Struct": "google/protobuf/struct", "Int32Value": "google/protobuf/wrappers",
		"type.Date": "google/type/date", "TimeOfDay": "google/type/timeofday", "Decimal": "confluent/type/decimal", "field_meta": "confluent/meta",
	} {
		if strings.Contains(body, name) {
			imports += `import "` + path + `.proto"; `
		}
	}
	return `syntax = "proto3"; ` + imports + "message R { " + body + " }"
}

// obj is a closed JSON Schema object.
func obj(properties string, required ...string) string {
	return fmt.Sprintf(`{"type":"object","additionalProperties":false,"properties":{%s},"required":%s}`, properties, mustJSON(append([]string{}, required...)))
}

func formatOf(text string) compat.Format {
	switch {
	case strings.HasPrefix(text, "syntax"):
		return protobuf.Format
	case strings.HasPrefix(text, `{"type":"object"`):
		return jsonschema.Format
	}
	return avro.Format
}

func history(t testing.TB, texts ...string) (h History) {
	t.Helper()
	for i, text := range texts {
		schema, err := formatOf(text).Parse(t.Context(), compat.Source{Text: text})
		if err != nil {
			t.Fatalf("%v in %s", err, text)
		}
		h = append(h, Version{Number: i + 1, Schema: schema})
	}
	return h
}

func describe(t testing.TB, r Request, h History) Table {
	t.Helper()
	r.Name = "t"
	table, err := Describe(h, r, nil)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// listed gives each column as "id:path:type", with a "?" if it is optional.
func listed(table Table) string {
	var all []string
	for _, c := range table.Columns {
		all = append(all, fmt.Sprintf("%d:%s:%s%s", c.ID, c.Path, c.Type, map[bool]string{false: "?"}[c.Required]))
	}
	for _, f := range table.Findings {
		all = append(all, f.ErrorType+"@"+f.Path)
	}
	return strings.Join(all, " ")
}
