package diff

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/avro"
	"github.com/schemaregistry/schema-registry/formats/jsonschema"
	"github.com/schemaregistry/schema-registry/formats/protobuf"
)

// edit is a schema text in which «old|new» marks what changes.
type edit struct{ name, text, want string }

var marked = regexp.MustCompile(`«([^|]*)\|([^»]*)»`)

func (e edit) side(i int) string {
	return marked.ReplaceAllStringFunc(e.text, func(mark string) string { return marked.FindStringSubmatch(mark)[i] })
}

func checkEdits(t *testing.T, format compat.Format, edits []edit) {
	t.Helper()
	for _, e := range edits {
		if got := lines(compared(t, format, e.side(1), e.side(2))); got != e.want {
			t.Errorf("%s:\n%s\nwant\n%s", e.name, got, e.want)
		}
	}
}

func TestJSONSchemaInDepth(t *testing.T) {
	const id, gains = `"properties":{"id":{}}`, `{"properties":{"a":{}«|,"b":{}»}}`
	branch := func(name string) string { return `{"properties":{"at":{},"` + name + `":{}}}` }
	checkEdits(t, jsonschema.Format, []edit{
		{"oneOf beside properties", `{` + id + `,"oneOf":[` + branch("«card|token»") + `,` + branch("iban") + `]}`,
			"+ token: any, optional (in oneOf 1)\n- card: any, optional (in oneOf 1)"},
		{"then", `{` + id + `,"if":{},"then":` + gains + `}`, "+ b: any, optional (in then)"},
		{"else in allOf", `{` + id + `,"allOf":[{"if":{},"else":` + gains + `}]}`, "+ b: any, optional (in else)"},
		{"then beside a lone allOf", `{"allOf":[{` + id + `}],"if":{},"then":` + gains + `}`, "+ b: any, optional (in then)"},
		{"a property that allOf declares again", `{` + id + `,"allOf":[{"properties":{"id":` + gains + `}}]}`,
			"+ id.b: any, optional (in allOf)"},
		{"dependentSchemas", `{` + id + `,"dependentSchemas":{"id":` + gains + `}}`, "+ b: any, optional (in dependentSchemas id)"},
		{"patternProperties", `{"patternProperties":{"^x":` + gains + `}}`, "+ [].b: any, optional (in patternProperties ^x)"},
		{"a tuple", `{"items":[{},` + gains + `]}`, "+ [].b: any, optional (in items 2)"},
		{"an unused definition", `{"definitions":{"D":` + gains + `«|,"E":{}»}}`, "+ definition E\n+ D.b: any, optional"},
		{"a bound", `{"properties":{"a":{"maxLength":«5|9»«|,"pattern":"x"»}}}`, "~ a: maxLength 5 -> 9\n+ a: pattern \"x\""},
		{"a bound beside a $ref", `{"properties":{"a":{"$ref":"#","minProperties":«1|2»}}}`, "~ a: minProperties 1 -> 2"},
		{"numbers in an enum", `{"enum":[1«|,2»]}`, "~ (root): enum [1] -> [1,2]"},
		{"a required name", `{` + id + `,"anyOf":[{"required":["«a|b»"]}]}`, `~ (root): required "a" -> "b" (in anyOf 1)`},
		{"the doc of a union", `{"properties":{"a":{"type":["string","null"],"description":"«x|y»"}}}`, "~ a: doc x -> y"},
		{"nullable keeps its bound", `{"type":«"string"|["string","null"]»,"maxLength":5}`, "~ (root): type string -> string | null"},
		{"an inserted branch", `{` + id + `,"oneOf":[«|` + branch("cash") + `,»` + branch("card") + `,` + branch("iban") + `]}`,
			"+ (root): branch object {at, cash} (in oneOf 1)"},
		{"an inserted and an edited branch", `{"oneOf":[«|` + branch("cash") + `,»` + gains + `,{"type":"null"}]}`,
			"~ (root): type object | null -> object | object | null\n+ (root): branch object {at, cash}\n+ b: any, optional (in branch 2)"},
		{"no field", `{"properties":{"a":{«|"required":[]»}}}`,
			`~ no field differs, but the normalized text does at /properties/a/required: }}} -> "required":[]}}}`},
		{"the order of keys", `{«"minimum":1,"maximum":2|"maximum":2,"minimum":1»}`, ""},
	})
}

func TestProtobufInDepth(t *testing.T) {
	const proto = `syntax = "proto3"; `
	checkEdits(t, protobuf.Format, []edit{
		{"only an enum", proto + "enum E { A = 0; B = «1|2»; «|C = 3;» }", "~ E.B: number 1 -> 2\n+ E: symbol C = 3"},
		{"only nested", proto + "message M { message N { «int32|int64» n = 1; } «|enum E { A = 0; }» }",
			"+ enum M.E\n~ M.N.n: type int32 -> int64"},
		{"a oneof", proto + "message M { oneof «a|b» { int32 n = 1; } }", "~ n: oneof a -> b"},
		{"options", proto + `option go_package = "«a|b»"; message M { int32 n = 1 «|[deprecated = true]»; }`,
			"~ (root): option go_package \"a\" -> \"b\"\n+ n: option deprecated true"},
		{"reservations", proto + `message M { reserved 2«|, 4 to 6»; «reserved "a";|» }`, "+ (root): reserved 4 to 6\n- (root): reserved \"a\""},
		{"an rpc", proto + "message M {} service S { rpc Get(M) returns («|stream »M); }",
			"~ (root): rpc S.Get (M) returns (M) -> (M) returns (stream M)"},
		{"an extension", "message M { extensions 5 to 9; } extend M { optional «int32|int64» n = 5; }", "~ M.[n]: type int32 -> int64"},
		{"comments", proto + "message M {} «|// Why.»", ""},
	})
}

func TestAvroInDepth(t *testing.T) {
	twin := func(namespace, typ string) string { return record(namespace+".T", field("x", typ)) }
	checkEdits(t, avro.Format, []edit{
		{"a property", record("R", field("at", `{"type":"long","connect.name":"«Milli|Micro»"}`)), `~ at: connect.name "Milli" -> "Micro"`},
		{"an enum's default", `{"type":"enum","name":"E","symbols":["A"]«|,"default":"A"»}`, `+ (root): default "A"`},
		{"a branch with the short name of another", `[«|` + twin("a", `"int"`) + `,»` + twin("b", `"long"`) + `]`,
			"~ (root): type [T] -> [T, T]"},
		{"one of two known types for the other",
			record("R", field("a", twin("a", `"int"`))+","+field("b", twin("b", `"int"`))+","+field("c", `"«a|b».T"`)), "~ c: name a.T -> b.T"},
		{"a long doc", record("R", field("a", `"int","doc":"`+strings.Repeat("x", 300)+`«a|b»"`)),
			"~ a: doc …" + strings.Repeat("x", 40) + "a -> …" + strings.Repeat("x", 40) + "b"},
	})
}

func TestARenameIsFollowedInBothDirections(t *testing.T) {
	var versions []compat.Schema
	for _, fields := range []string{
		field("a", `"int"`),
		field("b", `"int","aliases":["a"]`),
		field("c", `"int","aliases":["b"]`),
		field("c", `"int"`) + "," + field("a", `"string"`),
	} {
		schema, err := avro.Format.Parse(t.Context(), compat.Source{Text: record("R", fields)})
		if err != nil {
			t.Fatal(err)
		}
		versions = append(versions, schema)
	}
	for _, want := range []string{"~ c: name a -> c\n+ a: string", "~ a: name c -> a\n- a: string"} {
		if got := lines(Through(versions[0], slices.Values(versions[1:3]), versions[3])); got != want {
			t.Errorf("%s\nwant\n%s", got, want)
		}
		slices.Reverse(versions)
	}
}
