package jsonschema_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
)

// lintCase is a first version with exactly one warning, whose message holds the reason.
type lintCase struct{ id, path, reason, schema string }

var lintCases = []lintCase{
	{"open-object", "$", "and 2 more", `{"properties":{"a":{"properties":{"x":{}}},"b":{"properties":{"x":{}}}}}`},
	{"library-rejects", "#/required", "minimum 1 items", `{D4,"required":[]}`},
	{"library-rejects", "#/items/required", "are equal", `{"items":{"required":["a","a"]}}`},
	{"library-rejects", "#/examples", "expected array", `{D20,"examples":"a"}`},
	{"library-rejects", "#/$schema", "no draft", `{"$schema":"http://json-schema.org/draft-7/schema#"}`},
	{"library-rejects", "#/required", "are equal", `{"$schema":"https://schemas.example/meta","required":["a","a"]}`},
	{"library-rejects", "#", "infinite loop", `{"allOf":[{"$ref":"#"}]}`},
	{"too-large-to-compile", "#", "too large", `{"maximum":1e999999}`},
	{"pattern-not-portable", "#/items/0/pattern", "(?!x)", `{"items":[{"pattern":"^(?!x)"},{"pattern":"^(?!x)"}]}`},
	{"pattern-not-portable", "#/patternProperties/a++", "a++", `{D20,"patternProperties":{"a++":{}}}`},
	{"pattern-not-portable", "#/patternProperties", "a++", `{D4,"patternProperties":{"a++":{}}}`},
}

func warningsOf(t *testing.T, schema compat.Schema, h compat.History) []compat.Warning {
	t.Helper()
	warnings, err := compat.Warnings(schema, h, false)
	if err != nil {
		t.Fatal(err)
	}
	return warnings
}

var firstVersion = compat.History{Level: compat.Backward}

func TestLint(t *testing.T) {
	for _, c := range lintCases {
		got := warningsOf(t, parse(t, c.schema), firstVersion)
		if len(got) != 1 {
			t.Errorf("%s has the warnings %+v", c.schema, got)
			continue
		}
		if w := got[0]; w.ID != c.id || w.Path != c.path || !strings.Contains(w.Message, c.reason) || w.Position.Line != 1 {
			t.Errorf("%s has the warning %+v", c.schema, w)
		}
	}
}

func TestLibraryFollowsReferences(t *testing.T) {
	// The library meets the loop only after it has loaded the reference.
	schema := parse(t, `{"allOf":[{"$ref":"parts/a.json"},{"$ref":"#"}]}`, "parts/a.json", text)
	if got := warningsOf(t, schema, firstVersion); len(got) != 1 || !strings.Contains(got[0].Message, "infinite loop") {
		t.Errorf("got %+v", got)
	}
	schema = parse(t, `{"items":{"$ref":"a.json"}}`, "a.json", `{"required":["a","a"]}`)
	if got := warningsOf(t, schema, firstVersion); len(got) > 0 {
		t.Errorf("the reference's fault is repeated as %+v", got)
	}
}

func TestLibraryIsSparedCostlySchemas(t *testing.T) {
	for name, part := range map[string]string{
		"deep":         strings.Repeat(`{"items":`, 150) + `{}` + strings.Repeat(`}`, 150),
		"wide":         `{"anyOf":[` + joined(4000, `{"const":%[1]d}`) + `]}`,
		"long":         `{"description":"` + strings.Repeat("a", 600<<10) + `"}`,
		"huge number":  `{"maximum":1e999999}`,
		"huge pattern": `{"pattern":"(` + strings.Repeat("a", 500) + `){1000}"}`,
	} {
		// The repeated name would draw a warning if the library saw the schema.
		got := warningsOf(t, parse(t, `{"required":["a","a"],"items":`+part+`}`), firstVersion)
		if len(got) != 1 || got[0].ID != "too-large-to-compile" {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestOpenObjectOnlyWhereItHinders(t *testing.T) {
	schema := parse(t, `{"properties":{"a":{}}}`)
	for _, h := range []compat.History{{Level: compat.Full, Lenient: true}, {Level: compat.Forward}, {Level: compat.None}} {
		if got := warningsOf(t, schema, h); len(got) > 0 {
			t.Errorf("%+v gives %+v", h, got)
		}
	}
}

func TestNoWarningForWhatLenientAllows(t *testing.T) {
	const address = `"address":{"type":"object","required":["zip"],"properties":{"zip":{"type":"string"}}}`
	kind := func(name, more string) string {
		return `{"type":"object","required":["kind"],"properties":{"kind":{"const":"` + name + `"}` + more + `}}`
	}
	for name, c := range map[string]struct{ old, new string }{
		"an added object": {`{"type":"object"}`, `{"type":"object","properties":{` + address + `}}`},
		"a closed object": {`{"type":"object"}`, `{"type":"object",` + closed + `}`},
		"in a tuple":      {`{"items":[{"type":"object"}]}`, `{"items":[{"type":"object","properties":{` + address + `}}]}`},
		"in a map":        {`{"additionalProperties":` + kind("a", "") + `}`, `{"additionalProperties":` + kind("a", ","+address) + `}`},
		"in one more branch": {
			`{"oneOf":[` + kind("a", "") + `,` + kind("b", ","+address) + `]}`,
			`{"oneOf":[` + kind("a", ","+address) + `,` + kind("b", ","+address) + `]}`,
		},
	} {
		h := history(compat.Full, parse(t, c.old))
		h.Lenient = true
		if got := warningsOf(t, parse(t, c.new), h); len(got) > 0 {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestLenientHidesNoOtherWarning(t *testing.T) {
	old := parse(t, `{"properties":{"n":{"multipleOf":4}}}`)
	h := history(compat.Backward, old)
	h.Lenient = true
	got := warningsOf(t, parse(t, `{"properties":{"added":`+text+`,"n":{"multipleOf":2.5}},"required":["other"]}`), h)
	var ids []string
	for _, warning := range got {
		ids = append(ids, warning.ID)
	}
	slices.Sort(ids)
	if !slices.Equal(ids, []string{"multiple-of-truncated", "required-unchecked"}) {
		t.Errorf("got %+v", got)
	}
}

func TestSameUnitUnderAnotherName(t *testing.T) {
	old := parse(t, connectField(`"title":"org.apache.kafka.connect.data.Timestamp"`))
	if got := warningsOf(t, parse(t, connectField(`"title":"io.debezium.time.Timestamp"`)), history(compat.Full, old)); len(got) > 0 {
		t.Errorf("got %+v", got)
	}
}
