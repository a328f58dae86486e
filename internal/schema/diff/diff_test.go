package diff

import (
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/avro"
	"github.com/schemaregistry/schema-registry/formats/jsonschema"
	"github.com/schemaregistry/schema-registry/formats/protobuf"
	"github.com/schemaregistry/schema-registry/internal/model"
)

func lines(differences []Difference) string {
	var all []string
	for _, d := range differences {
		all = append(all, Line(d))
	}
	return strings.Join(all, "\n")
}

func compared(t *testing.T, format compat.Format, texts ...string) []Difference {
	t.Helper()
	var schemas []compat.Schema
	for _, text := range texts {
		schema, err := format.Parse(t.Context(), compat.Source{Text: text})
		if err != nil {
			t.Fatal(err)
		}
		schemas = append(schemas, schema)
	}
	return Schemas(schemas[0], schemas[1])
}

func record(name, fields string) string {
	return `{"type":"record","name":"` + name + `","fields":[` + fields + `]}`
}

func field(name, typ string) string { return `{"name":"` + name + `","type":` + typ + `}` }

func TestSchemas(t *testing.T) {
	const proto = `syntax = "proto3"; `
	inner := func(typ string) string { return record("In", field("x", typ)) }
	for _, test := range []struct {
		name                string
		format              compat.Format
		before, after, want string
	}{
		{"order and layout", avro.Format, record("R", field("a", `"int"`)+","+field("b", `"int"`)), record("R", field("b", `"int"`)+", "+field("a", `"int"`)),
			"~ (root): order a, b -> b, a"},
		{"added and removed", avro.Format, record("R", field("a", `"int"`)), record("R", field("b", `"int","default":1`)), "+ b: int, default 1\n- a: int"},
		{"renamed by alias", avro.Format, record("R", field("a", `"int"`)), record("R", field("b", `"int","aliases":["a"],"doc":"d"`)), "~ b: name a -> b\n~ b: doc (none) -> d"},
		{"an element is told once", avro.Format, `{"type":"array","items":"int"}`, `{"type":"array","items":"long"}`, "~ (root): type array<int> -> array<long>"},
		{"inside a new union", avro.Format, record("R", field("in", inner(`"int"`))), record("R", field("in", `["null",`+inner(`"long"`)+`]`)),
			"~ in: type In -> [null, In]\n~ in.x: type int -> long"},
		{"a shared type is told once", avro.Format,
			record("R", field("a", inner(`"int"`))+","+field("b", `"In"`)), record("R", field("a", inner(`"long"`))+","+field("b", `"In"`)), "~ a.x: type int -> long (also at b.x)"},
		{"recursion", avro.Format, record("R", field("next", `["null","R"]`)), record("R", field("next", `["null","R"]`)+","+field("v", `"int"`)), "+ v: int"},
		{"symbols", avro.Format, `{"type":"enum","name":"E","symbols":["A","B"]}`, `{"type":"enum","name":"E","symbols":["B","C"]}`, "+ (root): symbol C\n- (root): symbol A"},
		{"renamed by number", protobuf.Format, proto + "message M { int32 a = 1; int32 c = 3; }", proto + "message M { sint32 b = 1; int32 c = 4; }",
			"~ b: name a -> b\n~ b: type int32 -> sint32\n~ c: number 3 -> 4"},
		{"messages", protobuf.Format, proto + "message M {}", proto + "message N {} message M { string s = 1; }", "+ message N\n+ M.s: string = 1"},
		{"properties", jsonschema.Format, `{"type":"object","properties":{"a":{"type":"string"}}}`,
			`{"type":"object","properties":{"a":{"type":"string","description":"d"}},"required":["a"],"additionalProperties":false}`,
			"~ (root): open true -> false\n~ a: optional true -> false\n~ a: doc (none) -> d"},
	} {
		if got := lines(compared(t, test.format, test.before, test.after)); got != test.want {
			t.Errorf("%s:\n%s\nwant\n%s", test.name, got, test.want)
		}
	}
}

// shaped is a schema that is only a shape.
type shaped struct {
	compat.Schema
	root *compat.Type
}

func (shaped) Text() string            { return "" }
func (shaped) Format() compat.Format   { return avro.Format }
func (s shaped) Shape() []*compat.Type { return []*compat.Type{s.root} }

// ring is records that each use the next twice, the last the first.
func ring(size int, doc string) shaped {
	types := make([]compat.Type, size)
	for i := range types {
		next := &types[(i+1)%size]
		types[i] = compat.Type{Kind: compat.KindRecord, Doc: doc, Fields: []compat.Field{{Name: "l", Type: next}, {Name: "r", Type: next}}}
	}
	return shaped{root: &types[0]}
}

func TestEachPairOfTypesIsEnteredOnce(t *testing.T) {
	// The rings have 2^n paths and, their sizes being coprime, 20*21 pairs.
	if found := Schemas(ring(20, ""), ring(21, "")); len(found) > 0 {
		t.Errorf("equal shapes differ: %s", lines(found))
	}
	found := Schemas(ring(20, "a"), ring(21, "b"))
	if len(found) != 20*21 {
		t.Fatalf("%d differences among %d pairs", len(found), 20*21)
	}
	if deep := found[4]; len(deep.AlsoAt) != maxPaths-1 || !deep.MorePaths {
		t.Errorf("a type with 16 paths is reported as %s", Line(deep))
	}
	if got := lines(Schemas(ring(420, ""), ring(421, ""))); !strings.Contains(got, "too large to compare in full") {
		t.Errorf("a walk that was cut short says %q", got)
	}
	if found := Schemas(ring(5000, "a"), ring(5000, "b")); len(found) != maxDifferences+1 || found[maxDifferences].Kind != Truncated {
		t.Errorf("%d differences are not cut at %d", len(found), maxDifferences)
	}
}

func TestContracts(t *testing.T) {
	contract := func(version int32, value string) model.Content {
		return model.Content{
			References: []model.Reference{{Name: "m.proto", Subject: "m", Version: version}},
			Metadata:   &model.Metadata{Properties: model.Properties{"owner": value, "key": value}, Sensitive: []string{"key"}},
		}
	}
	const want = "~ reference m.proto: m version 1 -> m version 2\n" +
		"~ metadata properties.key: (sensitive) -> (another sensitive value)\n" +
		"~ metadata properties.owner: a -> b"
	if got := lines(Contracts(contract(1, "a"), contract(2, "b"))); got != want {
		t.Errorf("%s\nwant\n%s", got, want)
	}
}

func TestAValueThatOneSideCallsSensitiveIsHidden(t *testing.T) {
	contract := func(value string, sensitive ...string) model.Content {
		return model.Content{Metadata: &model.Metadata{Properties: model.Properties{"key": value}, Sensitive: sensitive}}
	}
	for _, c := range []struct {
		before, after model.Content
		want          string
	}{
		{contract("a", "key"), contract("a", "key"), ""},
		{contract("a"), contract("a", "key"), "+ metadata sensitive: key"},
		{model.Content{}, contract("a", "key"), "+ metadata properties.key: (sensitive)\n+ metadata sensitive: key"},
		{contract("a", "key"), contract("b"),
			"~ metadata properties.key: (sensitive) -> (another sensitive value)\n- metadata sensitive: key"},
	} {
		if got := lines(Contracts(c.before, c.after)); got != c.want {
			t.Errorf("%s\nwant\n%s", got, c.want)
		}
	}
}
