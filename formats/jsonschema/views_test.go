package jsonschema_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
)

func TestTags(t *testing.T) {
	schema := parse(t, `{"type":"object","properties":{
		"a.b":{"type":"string","confluent:tags":["OLD"]},
		"list":{"type":"array","items":{"type":"object","properties":{"c":{}}}},
		"either":{"oneOf":[{"title":"z","properties":{"d":{}}},{"type":"null"},{"title":"y","properties":{"e":{}}}]}},
		"definitions":{"Unused":{"not":{"properties":{"f":{}}}}}}`).(compat.Tagger)
	want := []compat.Tagged{
		{Path: "object", Record: true, Tags: []string{"PII"}},
		{Path: "object.a.b", Tags: []string{"OLD", "PII"}},
		{Path: "object.list.array.object", Record: true, Tags: []string{"PII"}},
		{Path: "object.list.array.object.c", Tags: []string{"PII"}},
		{Path: "object.either.oneof.1.object.e", Tags: []string{"PII"}},
		{Path: "object.either.oneof.2.object.d", Tags: []string{"PII"}},
		{Path: "object.definitions.Unused.not.object.f", Tags: []string{"PII"}},
	}
	edited, err := schema.EditTags(want, nil)
	if err != nil {
		t.Fatal(err)
	}
	tagged := parse(t, edited)
	if got, err := tagged.(compat.Tagger).Tags(); err != nil || !reflect.DeepEqual(got, want) || !strings.HasSuffix(tagged.Text(), `,"confluent:tags":["PII"]}`) {
		t.Errorf("got %v in %s", got, edited)
	}
	if bare, err := tagged.(compat.Tagger).EditTags(want[:1], want); err != nil || strings.Contains(bare, "confluent:tags") {
		t.Errorf("removing all leaves %s, %v", bare, err)
	}
	for _, unknown := range []compat.Tagged{{Path: "object.gone"}, {Path: "object"}, {Path: "object.either.oneof.0.object.d"}} {
		if _, err := schema.EditTags(nil, []compat.Tagged{unknown}); !errors.As(err, new(*compat.ParseError)) {
			t.Errorf("%s gives %v", unknown.Path, err)
		}
	}
}

func shapeOf(t *testing.T, text string, imports ...string) *compat.Type {
	t.Helper()
	return parse(t, text, imports...).(compat.Shaper).Shape()[0]
}

func TestKinds(t *testing.T) {
	for schema, want := range map[string]string{
		integer: "int64 integer", number: "double number", `{"type":"boolean"}`: "bool boolean", `{"type":"null"}`: "null null",
		`{"type":"integer","connect.type":"int16"}`:                            "int32 integer (int16)",
		`{"type":"number","connect.type":"float32"}`:                           "float number (float32)",
		`{"type":"string","connect.type":"bytes"}`:                             "bytes string (bytes)",
		`{"type":"string","format":"uuid"}`:                                    "string string (uuid)",
		`{"type":"string","format":"date"}`:                                    "date string (date)",
		`{"type":"string","format":"time"}`:                                    "time string (time)",
		`{"type":"string","format":"date-time"}`:                               "timestamp string (date-time)",
		`{"type":"integer","title":"org.apache.kafka.connect.data.Timestamp"}`: "timestamp integer (Timestamp)",
		`{"const":"a"}`: "enum enum", `{"enum":[1,2.5]}`: "double number", `{"enum":["a",null]}`: "union enum | null",
		`{"type":["string","null"]}`:                     "union string | null",
		`{"oneOf":[{"type":"null"},` + text + `]}`:       "union null | string",
		`{"allOf":[` + text + `]}`:                       "string string",
		`{"type":"array","items":` + text + `}`:          "list array<string>",
		`{"additionalProperties":` + text + `}`:          "map map<string>",
		`{"items":[{}]}`:                                 "any tuple",
		`{"type":"object"}`:                              "any object",
		`{"type":"object","patternProperties":{"a":{}}}`: "any object, with patternProperties",
		`{"not":{}}`: "any any, with not", `true`: "any any", `false`: "any nothing", `{"$ref":"#"}`: "any any",
	} {
		if shape := shapeOf(t, schema); string(shape.Kind)+" "+shape.Label != want {
			t.Errorf("%s is %s %s, want %s", schema, shape.Kind, shape.Label, want)
		}
	}
}

func TestRecordShape(t *testing.T) {
	root := shapeOf(t, `{"title":"Node","allOf":[{"$ref":"base.json"}],"required":["id"],"properties":{
		"next":{"$ref":"#","description":"the next one"},
		"price":{"type":"number","title":"org.apache.kafka.connect.data.Decimal","connect.parameters":{"scale":"2"},"default":1.50,"confluent:tags":["MONEY"]}}}`,
		"base.json", `{"properties":{"id":{"enum":["a","b"]}}}`)
	if root.Kind != compat.KindRecord || root.Name != "Node" || !root.Open || len(root.Fields) != 3 {
		t.Fatalf("got %+v", root)
	}
	next, price, id := root.Fields[0], root.Fields[1], root.Fields[2]
	if next.Type != root || !next.Optional || next.Doc != "the next one" || next.Position != (compat.Position{Line: 2, Column: 3}) {
		t.Errorf("next is %+v", next)
	}
	if price.Type.Kind != compat.KindDecimal || price.Type.Scale != 2 || price.Default != "1.50" || len(price.Tags) != 1 {
		t.Errorf("price is %+v, of %+v", price, price.Type)
	}
	if id.Optional || id.Position.Line != 0 || len(id.Type.Symbols) != 2 {
		t.Errorf("id is %+v", id)
	}
	if shared := shapeOf(t, doubling("", 30, text)); shared.Fields[0].Type != shared.Fields[1].Type || shared.Fields[0].Type.Name != "d1" {
		t.Error("a shared type is not one pointer")
	}
}

func TestDecode(t *testing.T) {
	decoder := parse(t, `{"properties":{"n":{"items":{"type":"integer","maximum":9}},"at":{"format":"date"}}}`).(compat.Decoder)
	for payload, want := range map[string]string{
		"\uFEFF{ \"n\": [1.0], \"at\": \"never\" }\r\n": `{"n":[1.0],"at":"never"}`,
		`{"n":[1e999999999]}`:                           `{"n":[1e999999999]}`,
		`{"é":1,"n":[1, "2"]}`:                          `at byte 16, in n[1]: the value is "2", but must be of type integer`,
		"{\"é\":\n é":                                   "at byte 8: expected a JSON value",
		"":                                              "at byte 0: expected a JSON value",
		"{}\x00":                                        "at byte 2: only white space",
	} {
		got, err := decoder.Decode([]byte(payload))
		if failure, ok := errors.AsType[*compat.DecodeError](err); ok {
			got = failure.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q gives %s, want %s", payload, got, want)
		}
	}
}

func TestTagPathsAreBounded(t *testing.T) {
	inner := `{"properties":{` + joined(400, `"f%[1]d":{"confluent:tags":["PII"]}`) + `}}`
	tags, err := parse(t, `{"properties":{"`+strings.Repeat("a", 100_000)+`":`+inner+`}}`).(compat.Tagger).Tags()
	if tags != nil || err == nil || !strings.Contains(err.Error(), "shorter names") {
		t.Errorf("got %d entities and the error %v", len(tags), err)
	}
}
