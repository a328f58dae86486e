package check_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/avro"
	"github.com/schemaregistry/schema-registry/formats/jsonschema"
	"github.com/schemaregistry/schema-registry/formats/protobuf"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
)

func TestARefusedWarningGetsAFixThatKeepsOtherEdits(t *testing.T) {
	const (
		millis, micros = `{"type":"long","logicalType":"timestamp-millis"}`, `{"type":"long","logicalType":"timestamp-micros"}`
		note           = `,{"name":"note","type":"string","default":""}`
	)
	event := func(at, more string) string {
		return `{"type":"record","name":"E","fields":[{"name":"head","type":{"type":"record","name":"H","fields":[{"name":"at","type":` + at + `}` + more + `]}}]}`
	}
	const inOrder, swapped = "int32 a = 1; int32 b = 2;", "int32 a = 2; int32 b = 1;"
	message := func(body string) string { return `syntax = "proto3"; message M { ` + body + ` }` }
	object := func(format, more string) string {
		return `{"type":"object","additionalProperties":false,"properties":{"at":{"type":"string","format":"` + format + `"}` + more + `}}`
	}
	for _, test := range []struct {
		warning            string
		format             compat.Format
		old, changed, want string
	}{
		{"time-unit-changed", avro.Format, event(millis, ""), event(micros, note), event(millis, note)},
		{"time-unit-changed", avro.Format, millis, micros, ""},
		{"format-changed", jsonschema.Format, object("date", ""), object("email", `,"n":{}`), object("date", `,"n":{}`)},
		{"integer-narrowed", protobuf.Format, message("int64 a = 1;"), message("int32 a = 1; bool b = 2;"), message("int64 a = 1; bool b = 2;")},
		{"field-renamed", protobuf.Format, message("int32 a = 1;"), message("int32 z = 1; bool b = 2;"), message("int32 a = 1; bool b = 2;")},
		{"field-renumbered", protobuf.Format, message("int32 a = 1;"), message("int32 a = 7; bool b = 2;"), message("int32 a = 1; bool b = 2;")},
		{"field-number-reused", protobuf.Format, message("int32 a = 1; bool c = 4;"), message("int64 z = 1;"), message(`int64 z = 5; reserved 1; reserved "a";`)},
		{"field-renumbered", protobuf.Format, message(inOrder), message(swapped), message(inOrder)},
		{"field-number-reused", protobuf.Format, message(inOrder), message(swapped), message(inOrder)},
		{"field-number-reused", protobuf.Format, message("reserved 1;"), message("int64 z = 1;"), message("int64 z = 2; reserved 1;")},
	} {
		t.Run(test.warning, func(t *testing.T) {
			parse := func(text string) compat.Schema {
				schema, err := test.format.Parse(t.Context(), compat.Source{Text: text})
				if err != nil {
					t.Fatal(err)
				}
				return schema
			}
			c := check.Case{
				Schema:  parse(test.changed),
				History: compat.History{Level: compat.Backward, Versions: []compat.Version{{Number: 3, Schema: parse(test.old)}}},
				Terms:   check.Terms{Refuse: []string{test.warning}},
			}
			if result, err := c.Objections(t.Context()); err != nil || len(result.Findings) == 0 {
				t.Fatalf("the change is not refused: %v", err)
			}
			fix, err := c.Mend(t.Context())
			if err != nil || (fix == nil) != (test.want == "") || fix != nil && !slices.Equal(strings.Fields(fix.Text), strings.Fields(test.want)) {
				t.Errorf("got %+v, %v\nwant %s", fix, err, test.want)
			}
		})
	}
}
