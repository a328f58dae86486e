package jsonschema_test

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	validator "github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/schemaregistry/schema-registry/compat"
)

// validates asks the library about a schema's own text, which the product never
// does for a record. It gives an error for a schema that the library does not take.
func validates(schema compat.Schema, record string) (bool, error) {
	compiler := validator.NewCompiler()
	compiler.Draft = validator.Draft7
	compiler.LoadURL = func(string) (io.ReadCloser, error) { return nil, errors.ErrUnsupported }
	for _, text := range append(schema.Source().Imports, compat.Import{Name: "main", Text: schema.Text()}) {
		if err := compiler.AddResource("test://schemas/"+text.Name, strings.NewReader(text.Text)); err != nil {
			return false, err
		}
	}
	// A lookahead is beyond the library.
	if strings.Contains(schema.Text(), "(?!") {
		return false, errors.ErrUnsupported
	}
	compiled, err := compiler.Compile("test://schemas/main")
	if err != nil {
		return false, err
	}
	decoder := json.NewDecoder(strings.NewReader(record))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return false, err
	}
	return compiled.Validate(value) == nil, nil
}

func checkExample(t testing.TB, example *compat.Example, writer, reader compat.Schema) {
	t.Helper()
	if example == nil {
		t.Errorf("no record tells %s from %s", writer.Text(), reader.Text())
		return
	}
	if example.Rejection == "" || string(example.Bytes) != example.JSON {
		t.Errorf("incomplete example %+v", example)
	}
	for schema, want := range map[compat.Schema]bool{writer: true, reader: false} {
		if got, err := validates(schema, example.JSON); err == nil && got != want {
			t.Errorf("%s is valid for %s: %v", example.JSON, schema.Text(), got)
		}
	}
}

func TestCauseInsideAUnion(t *testing.T) {
	payment := func(digits string) string {
		return `{"title":"Order","type":"object","required":["id"],"properties":{"id":{"type":"string","format":"uuid"},"pay":{"oneOf":[
			{"type":"object","properties":{"kind":{"const":"wire"},"last":{"type":"string"}},"required":["kind"]},
			{"type":"object","properties":{"kind":{"const":"card"},"last":{"type":"string","pattern":"^[0-9]+$","maxLength":` + digits + `}},"required":["kind"]}]}}}`
	}
	findings, err := compat.Explain(parse(t, payment("2")), history(compat.Backward, parse(t, payment("4"))))
	if err != nil || len(findings) != 1 || findings[0].Example == nil {
		t.Fatalf("got %+v, %v", findings, err)
	}
	f := findings[0]
	for got, want := range map[string]string{
		f.Path:              "#/properties/pay",
		f.Field:             "Order.pay.last",
		f.Cause:             "In Order.pay.last, the new schema has maxLength 2 and the old schema has 4.",
		f.Example.JSON:      `{"id":"123e4567-e89b-42d3-a456-426614174000","pay":{"kind":"card","last":"111"}}`,
		f.Example.Rejection: "pay.last has too many characters; the most is 2",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if want := (compat.Position{Line: 3, Column: 104}); f.Position != want {
		t.Errorf("the cause is at %v, want %v", f.Position, want)
	}
}

func TestOpenObjectHasItsWaysOut(t *testing.T) {
	findings, _ := compat.Explain(parse(t, `{"properties":{"a":`+text+`}}`), history(compat.Backward, parse(t, `{"type":"object"}`)))
	for _, way := range []string{"LENIENT", `"additionalProperties": false`} {
		if !strings.Contains(findings[0].Cause, way) {
			t.Errorf("%q does not mention %s", findings[0].Cause, way)
		}
	}
}

func TestRecordsOffTheBeatenPath(t *testing.T) {
	for _, c := range []struct{ writer, reader string }{
		{number, `{"anyOf":[` + integer + `,{"type":"number","minimum":0}]}`},
		{`{"type":"array","contains":` + text + `}`, `{"type":"array","items":` + text + `}`},
		{`{"type":"object","dependencies":{"a":{"properties":{"a":` + integer + `}}}}`, `{"type":"object","dependencies":{"a":["b"]}}`},
	} {
		writer, reader := parse(t, c.writer), parse(t, c.reader)
		findings, err := compat.Explain(reader, history(compat.Backward, writer))
		if err != nil || len(findings) == 0 {
			t.Fatalf("%s: %v, %v", c.reader, findings, err)
		}
		checkExample(t, findings[0].Example, writer, reader)
	}
}

func TestNoRecordIsMadeUp(t *testing.T) {
	for name, c := range map[string]struct {
		writer, reader string
		precaution     bool
	}{
		"a wider kind":            {`{"const":"a"}`, text, true},
		"only a format":           {`{}`, `{"format":"date"}`, true},
		"the same pattern":        {`{"pattern":"^a"}`, `{"pattern":"^[a]"}`, false},
		"too long to show":        {text, `{"maxLength":2000000000}`, false},
		"too many to show":        {`{"type":"array","minItems":999,"items":{"type":"array","minItems":999}}`, `{"items":{"minItems":999,"items":false},"minItems":999}`, false},
		"a huge exponent":         {number, `{"maximum":1e999999999}`, false},
		"floats disagree":         {`{"enum":[0.3]}`, `{"enum":[0.3],"multipleOf":0.1}`, false},
		"a cycle that never ends": {`{"allOf":[{"$ref":"#"}]}`, text, false},
	} {
		findings, err := compat.Explain(parse(t, c.reader), history(compat.Backward, parse(t, c.writer)))
		if err != nil || len(findings) == 0 || findings[0].Example != nil || findings[0].Precaution != c.precaution {
			t.Errorf("%s: %+v, %v", name, findings, err)
		}
	}
}

func TestFixes(t *testing.T) {
	in := func(schema string) string { return `{"title":"kept","properties":{"a":` + schema + `}}` }
	for name, c := range map[string]struct {
		level          compat.Level
		old, new, want string
		revert         bool
	}{
		"widens a type": {compat.Backward, in(text), in(`{"type":"integer","title":"n"}`), in(`{"type":["integer","string"],"title":"n"}`), false},
		"widens with constraints": {compat.Backward, in(`{"type":"string","maxLength":3}`), in(`{"type":"integer","minimum":0}`),
			in(`{"anyOf":[{"type":"integer","minimum":0},{"type":"string","maxLength":3}]}`), false},
		"reverts for both directions": {compat.Full, in(text), in(`{"type":"integer","title":"n"}`), in(`{"type":"string","title":"n"}`), true},
		"keeps both symbols":          {compat.Backward, `{"enum":["a","b"]}`, `{"enum":["a","c"]}`, `{"enum":["a","c","b"]}`, false},
		"keeps a looser neighbour":    {compat.Backward, `{"minimum":1,"maximum":5}`, `{"minimum":0,"maximum":4}`, `{"minimum":0,"maximum":5}`, true},
		"makes a property optional": {compat.Backward, `{` + closed + `}`, `{"properties":{"a":` + text + `},"required":["a"],` + closed + `}`,
			`{"properties":{"a":` + text + `},` + closed + `}`, false},
		"lets a bare enum be null": {compat.Backward, in(`{"type":"string","enum":["a"]}`),
			in(`{"anyOf":[{"enum":["a"]},{"type":"null"}]}`), in(`{"enum":["a",null]}`), false},
		"deprecates and brings a definition back": {compat.Backward,
			`{"properties":{"a":{"$ref":"#/definitions/A"}},` + closed + `,"definitions":{"A":{"items":[true]}}}`, `{D20,` + closed + `}`,
			`{D20,` + closed + `,"definitions":{"A":{"prefixItems":[true]}},"properties":{"a":{"$ref":"#/definitions/A","deprecated":true}}}`, false},
		"lets a typed literal grow": {compat.Backward, in(`{"type":"string","const":"a"}`), in(`{"type":"string","enum":["b","a"]}`),
			in(`{"type":"string","anyOf":[{"enum":["b","a"]},{"const":"a"}]}`), false},
		"keeps both typed constants": {compat.Backward, `{D20,"type":"string","const":"a"}`, `{D20,"type":"string","const":"b"}`,
			`{D20,"type":"string","anyOf":[{"const":"b"},{"const":"a"}]}`, false},
		"lets a typed enum be null": {compat.Backward, in(`{"type":"string","enum":["a"]}`),
			in(`{"default":null,"anyOf":[{"type":"string","enum":["a"]},{"type":"null"}]}`),
			in(`{"default":null,"type":["string","null"],"enum":["a",null]}`), false},
		"lets a defined enum be null": {compat.Backward, `{"items":{"$ref":"#/$defs/E"},"$defs":{"E":{"type":"string","enum":["a"]}}}`,
			`{"items":{"anyOf":[{"$ref":"#/$defs/E"},{"type":"null"}]},"$defs":{"E":{"type":"string","enum":["a"]}}}`,
			`{"items":{"type":["string","null"],"enum":["a",null]},"$defs":{"E":{"type":"string","enum":["a"]}}}`, false},
		"unwraps a union": {compat.Forward, in(text), in(`{"anyOf":[{"type":"boolean"},{"type":"string","maxLength":3}]}`), in(`{"type":"string","maxLength":3}`), true},
		"leaves a definition that others use": {compat.Full,
			`{"items":[{"$ref":"#/$defs/s"},{"$ref":"#/$defs/i"}],"$defs":{"s":` + text + `,"i":` + integer + `}}`,
			`{"items":[{"$ref":"#/$defs/i"},{"$ref":"#/$defs/i"}],"$defs":{"s":` + text + `,"i":` + integer + `}}`,
			`{"items":[{"$ref":"#/$defs/s"},{"$ref":"#/$defs/i"}],"$defs":{"s":` + text + `,"i":` + integer + `}}`, true},
		"makes no oneOf overlap": {compat.Backward, `{"oneOf":[` + text + `,` + integer + `]}`, `{"oneOf":[{"type":["string","integer"]},{"type":"boolean"}]}`,
			`{"oneOf":[` + text + `,` + integer + `]}`, true},
		"indents a kept property": {compat.Backward, `{"properties":{"a":` + text + `,"b":` + text + `},` + closed + `}`,
			"{" + closed + ",\"properties\":{\r\n\t\"a\":{\r\n\t\t\"type\":\"string\"\r\n\t}\r\n}}",
			"{" + closed + ",\"properties\":{\r\n\t\"a\":{\r\n\t\t\"type\":\"string\"\r\n\t},\r\n" +
				"\t\"b\":{\r\n\t\t\"type\": \"string\",\r\n\t\t\"deprecated\": true\r\n\t}\r\n}}", false},
		"keeps the layout": {compat.Backward, `{"enum":["a"],"title":"t"}`, "\uFEFF{\r\n\t\"enum\": [\r\n\t\t\"b\"\r\n\t]\r\n}\r\n",
			"\uFEFF{\r\n\t\"enum\": [\r\n\t\t\"b\",\r\n\t\t\"a\"\r\n\t]\r\n}\r\n", false},
	} {
		fix, err := compat.Mend(t.Context(), parse(t, c.new), history(c.level, parse(t, c.old)))
		if err != nil || fix == nil || fix.Text != dialects.Replace(c.want) || fix.Revert != c.revert || fix.Description == "" {
			t.Errorf("%s: got %+v, %v", name, fix, err)
		}
	}
}

func TestFixForAChangedReference(t *testing.T) {
	const order = `{"properties":{"a":{"$ref":"part.json","title":"kept"}}}`
	old, schema := parse(t, order, "part.json", number), parse(t, order, "part.json", integer)
	fix, err := compat.Mend(t.Context(), schema, history(compat.Backward, old))
	if err != nil || fix == nil || fix.Text != `{"properties":{"a":{"title":"kept","type":"number"}}}` || !strings.Contains(fix.Description, "earlier version") {
		t.Errorf("got %+v, %v", fix, err)
	}
}

const connectDecimal = `"title":"org.apache.kafka.connect.data.Decimal","connect.parameters":`

// connectField is an optional column as Connect's JSON Schema converter writes it.
func connectField(annotations string) string {
	return `{"properties":{"at":{"connect.index":0,"oneOf":[{"type":"null"},{"type":"integer",` + annotations + `}]}}}`
}

type warningCase struct{ id, path, writer, reader string }

var warningCases = []warningCase{
	{"format-changed", "a", `{"properties":{"a":{"type":["string","null"]}}}`, `{"properties":{"a":{"type":["string","null"],"format":"date"}}}`},
	{"keyword-ignored", "$", `{"prefixItems":[` + text + `]}`, `{"prefixItems":[` + integer + `]}`},
	{"required-unchecked", "a", `{"type":"object"}`, `{"type":"object","required":["a"]}`},
	{"type-added", "$", `{"minimum":0}`, `{"type":"number","minimum":0}`},
	{"ref-chain-unchecked", "$", `{"$ref":"#/a","a":{"$ref":"#/b"},"b":` + text + `}`, `{"$ref":"#/a","a":{"$ref":"#/b"},"b":` + integer + `}`},
	{"recursion-unchecked", "$[][]", `{"$ref":"#/a","a":{"type":"array","items":{"$ref":"#/a"}}}`, `{"type":"array","items":{"type":"array","items":false}}`},
	{"condition-changed", "zip", `{"if":{"required":["us"]},"then":{}}`, `{"if":{"required":["us"]},"then":{"properties":{"zip":` + text + `}}}`},
	{"pattern-properties-changed", "x-", `{"patternProperties":{"^x-":` + number + `}}`, `{"patternProperties":{"^x-":` + integer + `}}`},
	{"property-names-changed", "extra", `{"type":"object"}`, `{"propertyNames":{"maxLength":2}}`},
	{"contains-changed", "$", `{"type":"array","contains":` + text + `}`, `{"type":"array","contains":` + integer + `}`},
	{"bound-unchecked", "$", `{D4,"minimum":0}`, `{D4,"minimum":0,"exclusiveMinimum":true}`},
	{"bound-unchecked", "$", `{"maximum":9007199254740993}`, `{"maximum":9007199254740992}`},
	{"bound-unchecked", "$", `{"maximum":9,"exclusiveMaximum":7}`, `{"maximum":9,"exclusiveMaximum":3}`},
	{"multiple-of-truncated", "$", `{"multipleOf":4}`, `{"multipleOf":2.5}`},
	{"one-of-overlap", "$", `{"oneOf":[` + integer + `,` + text + `]}`, `{"oneOf":[` + integer + `,` + text + `,` + number + `]}`},
	{"union-branch-spliced", "$", `{D20,"anyOf":[` + text + `,{"type":"null"}]}`, `{D20,"anyOf":[{"type":"string","enum":["x"]},{"type":"null"}]}`},
	{"unevaluated-unchecked", "extra", `{D20,"type":"object"}`, `{D20,"type":"object","unevaluatedProperties":false,"$comment":""}`},
	{"lenient-accept", "a", `{"properties":{"a":` + text + `},` + closed + `}`, `{` + closed + `}`},
	{"time-unit-changed", "at", connectField(`"title":"io.debezium.time.Timestamp"`), connectField(`"title":"io.debezium.time.MicroTimestamp"`)},
	{"time-unit-changed", "$", `{"connect.name":"org.apache.kafka.connect.data.Date"}`, `{"connect.name":"io.debezium.time.Timestamp"}`},
	{"decimal-scale-changed", "at", connectField(connectDecimal + `{"scale":"2"}`), connectField(connectDecimal + `{"scale":"4"}`)},
	{"record-rejected", "$[]", `{"$ref":"tuple"}`, `{"type":"array","items":[{}],"additionalItems":true,"$ref":"other"}`},
}

func TestWarnings(t *testing.T) {
	imports := []string{"tuple", `{D20,"type":"array","prefixItems":[` + text + `]}`, "other", `{D20,"type":"array","prefixItems":[` + integer + `]}`}
	withoutExample := []string{"format-changed", "keyword-ignored", "time-unit-changed", "decimal-scale-changed"}
	for _, c := range warningCases {
		writer, reader := parse(t, c.writer, imports...), parse(t, c.reader, imports...)
		h := history(compat.Backward, writer)
		h.Lenient = c.id == "lenient-accept"
		warnings, err := compat.Warnings(reader, h, false)
		i := slices.IndexFunc(warnings, func(w compat.Warning) bool { return w.ID == c.id && w.Path == c.path })
		if refused := errorTypes(t, reader, h); err != nil || i < 0 || refused != "" || warnings[i].Position.Line == 0 {
			t.Errorf("%s: got %+v, %v, refused for %q", c.id, warnings, err, refused)
		} else if !slices.Contains(withoutExample, c.id) {
			checkExample(t, warnings[i].Example, writer, reader)
		}
	}
}

func TestNoWarningRepeatsAFinding(t *testing.T) {
	tree := func(leaf string) compat.Schema {
		return parse(t, `{"type":"object","properties":{"left":{"$ref":"#"},"right":{"$ref":"#"},"v":`+leaf+`}}`)
	}
	for _, leaf := range []string{integer, number, text} {
		if warnings, err := compat.Warnings(tree(leaf), history(compat.Backward, tree(integer)), false); err != nil || len(warnings) > 0 {
			t.Errorf("with %s: %+v, %v", leaf, warnings, err)
		}
	}
}

func TestOpenObjectAtVersionOne(t *testing.T) {
	schema := parse(t, `{"title":"Order",`+closed+`,"properties":{"lines":{"items":{"properties":{"sku":{}}}},"any":{"type":"object"},
		"both":{"allOf":[{"properties":{"a":{}}},{"properties":{"b":{}}}]}}}`)
	warnings, _ := compat.Warnings(schema, compat.History{Level: compat.Backward}, false)
	if len(warnings) != 1 || warnings[0].ID != "open-object" || warnings[0].Path != "Order.lines[]" {
		t.Errorf("got %+v", warnings)
	}
	if later, _ := compat.Warnings(schema, history(compat.Backward, schema), false); len(later) > 0 {
		t.Errorf("a later version gets %+v", later)
	}
}
