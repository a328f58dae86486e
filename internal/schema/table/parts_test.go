package table

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/jsonschema"
	"github.com/schemaregistry/schema-registry/formats/protobuf"
	"github.com/schemaregistry/schema-registry/internal/model"
)

// A shape tells more than a table has columns for. None of that may add, rename or
// renumber a column, because users' tables were built without it.
func TestPartsAndDeclarationsMakeNoColumns(t *testing.T) {
	const card = `{"type":"object","properties":{"number":{"type":"string"}}}`
	// The first branch has no name, although the $ref in a part would give it one.
	const object = `{%s"type":"object","properties":{"pay":{"oneOf":[` + card + `,{"type":"string"}]}}}`
	plain := fmt.Sprintf(object, "")
	for _, c := range []struct{ plain, full string }{
		{plain, fmt.Sprintf(object, `"oneOf":[`+card+`,{"required":["pay"]}],`)},
		{plain, fmt.Sprintf(object, `"if":{"$ref":"#/properties/pay/oneOf/0"},"then":`+card+`,`)},
		{plain, fmt.Sprintf(object, `"patternProperties":{"^x":`+card+`},"dependencies":{"pay":`+card+`},`)},
		{plain, fmt.Sprintf(object, `"definitions":{"Card":{"$ref":"#/properties/pay/oneOf/0"}},"minProperties":1,`)},
		{
			`syntax = "proto3"; message M { int32 a = 1; }`,
			`syntax = "proto3"; enum E { A = 0; } message M { message N { int32 n = 1; } reserved 2; int32 a = 1; }`,
		},
	} {
		want, _ := buildOutline(parseText(t, c.plain))
		got, findings := buildOutline(parseText(t, c.full))
		if want == nil || got == nil || model.Encode(got) != model.Encode(want) {
			t.Errorf("%s has the outline\n%s %v\nwant\n%s", c.full, model.Encode(got), findings, model.Encode(want))
		}
	}
}

func TestFieldsThatOnlyPartsDeclareAreNamed(t *testing.T) {
	const x, own = `{"properties":{"x":{"type":"string"}}}`, `"properties":{"a":{"type":"string"}}`
	for members, want := range map[string]string{
		own + `,"oneOf":[` + x + `,{"properties":{"y":{},"a":{}}}]`:                                          "x y",
		own + `,"anyOf":[{"anyOf":[` + x + `,{"$ref":"#"}]},` + x + `]`:                                      "x",
		own + `,"if":{"required":["a"]},"else":` + x:                                                         "x",
		own + `,"dependencies":{"a":` + x + `}`:                                                              "x",
		own + `,"not":` + x + `,"patternProperties":{"^p":` + x + `}`:                                        "",
		`"properties":{"s":{` + own + `}},"if":{},"then":{"properties":{"s":` + x + `}}`:                     "s.x",
		`"properties":{"s":{` + own + `}},"allOf":[{"properties":{"s":` + x + `}}]`:                          "s.x",
		`"properties":{"s":{"type":["object","null"],` + own + `,"oneOf":[` + x + `,{}]}}`:                   "s.x",
		`"properties":{"l":{"items":{` + own + `}}},"if":{},"then":{"properties":{"l":{"items":` + x + `}}}`: "l.element.x",
		`"properties":{"s":{}},"if":{},"then":{"properties":{"s":` + x + `}}`:                                "",
	} {
		var paths []string
		for _, warning := range describe(t, Request{}, history(t, `{"type":"object",`+members+`}`)).Warnings {
			paths = append(paths, warning.Path)
		}
		if got := strings.Join(paths, " "); got != want {
			t.Errorf("%s leaves out %q, want %q", members, got, want)
		}
	}
}

func parseText(t *testing.T, text string) compat.Schema {
	t.Helper()
	format := jsonschema.Format
	if strings.HasPrefix(text, "syntax") {
		format = protobuf.Format
	}
	schema, err := format.Parse(t.Context(), compat.Source{Text: text})
	if err != nil {
		t.Fatal(err)
	}
	return schema
}
