package jsonschema_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/jsonschema"
)

// author writes schemas at random. Two with one seed write the same, except
// where one of them slips.
type author struct {
	choices, slips *rand.Rand
}

// shapes holds the inside of schemas, with @ for a schema and ~ for a count.
var shapes = []string{
	`"type":"string"`, `"type":"integer","maximum":~`, `"type":"number","exclusiveMinimum":~.50`, `"type":["string","null"],"maxLength":~`,
	`"enum":["a",~]`, `"type":"string","enum":["a","b~"]`, `"const":~e0`, `"type":"string","pattern":"^[a-c]{~}$"`, `"type":"null"`, `"default":~`,
	`"$ref":"#/definitions/a"`, `"$ref":"#/definitions/b"`,
	`"type":"object","properties":{"b":@,"a":@},"required":["a"]`, `"properties":{"a":@,"p~":@},"additionalProperties":false`,
	`"type":"object","additionalProperties":@,"maxProperties":~`, `"type":"object","patternProperties":{"^p":@},"propertyNames":{"minLength":~}`,
	`"type":"array","items":@,"minItems":~`, `"type":"array","contains":@,"uniqueItems":true`, `"items":{"$ref":"#"}`,
	`"anyOf":[@,@]`, `"oneOf":[@,@]`, `"allOf":[@,@]`, `"not":@`, `"if":@,"then":@`,
}

func (a author) schema(depth int) string {
	const leaves, nonRefs = 12, 10
	pick := func(n int) int {
		choice := a.choices.IntN(n)
		if a.slips != nil && a.slips.IntN(12) == 0 {
			return a.slips.IntN(n)
		}
		return choice
	}
	shape := shapes[pick(leaves)]
	if depth > 0 {
		shape = shapes[nonRefs+pick(len(shapes)-nonRefs)]
	}
	var out strings.Builder
	for _, c := range shape {
		switch c {
		case '~':
			fmt.Fprint(&out, pick(4))
		case '@':
			out.WriteString(author{rand.New(rand.NewPCG(a.choices.Uint64(), 0)), a.slips}.schema(depth - 1 - a.choices.IntN(2)))
		default:
			out.WriteRune(c)
		}
	}
	return "{" + out.String() + "}"
}

func randomSchema(seed uint64, slips *rand.Rand) string {
	part := func(stream uint64, depth int) string {
		return author{rand.New(rand.NewPCG(seed, stream)), slips}.schema(depth)
	}
	return dialects.Replace(fmt.Sprintf(`{ %s"properties": {"x": %s, "y": %s}, "definitions": {"a": {"items": %s}, "b": {"properties": {"c": %s}}}}`,
		[]string{"", "D20,"}[seed%2], part(1, 3), part(2, 1), part(3, 1), part(4, 0)))
}

func checkProperties(t *testing.T, schema compat.Schema) {
	t.Helper()
	if again := parseSource(t, compat.Source{Text: schema.Text(), Lenient: true}); again.Text() != schema.Text() || again.Fingerprint() != schema.Fingerprint() {
		t.Fatalf("%s parses to %s", schema.Text(), again.Text())
	}
	once, _ := schema.Normalized()
	if twice, _ := parseSource(t, compat.Source{Text: once, Lenient: true}).Normalized(); twice != once {
		t.Fatalf("%s normalizes to %s", once, twice)
	}
	h := history(compat.Full, parseSource(t, compat.Source{Text: schema.Text()}))
	h.Budget = compat.NewBudget(t.Context(), 1_000_000)
	if findings, _ := compat.Check(schema, h); len(findings) > 0 {
		t.Fatalf("%s is not compatible with itself: %v", schema.Text(), findings)
	}
}

func TestProperties(t *testing.T) {
	for seed := range uint64(500) {
		checkProperties(t, parse(t, randomSchema(seed, nil)))
	}
}

func TestRandomEditsAreShownAndFixed(t *testing.T) {
	const unrelated = `{ "description": "unrelated",`
	refused, shown, fixed := 0, 0, 0
	for seed := range uint64(90) {
		old := parse(t, randomSchema(seed, nil))
		schema := parse(t, unrelated+randomSchema(seed, rand.New(rand.NewPCG(seed, 9)))[1:])
		h := history([]compat.Level{compat.Backward, compat.Forward, compat.Full}[seed%3], old)
		findings, err := compat.Explain(schema, h)
		if err != nil || len(findings) == 0 {
			continue
		}
		refused++
		if f := findings[0]; f.Example != nil && f.Direction == compat.NewReadsOld {
			shown++
			checkExample(t, f.Example, old, schema)
		} else if f.Example != nil {
			shown++
			checkExample(t, f.Example, schema, old)
		}
		fix, err := compat.Mend(t.Context(), schema, h)
		if fix != nil {
			fixed++
		}
		if err != nil || fix != nil && !strings.HasPrefix(fix.Text, unrelated) {
			t.Errorf("%s from %s to %s is fixed as %+v, %v", h.Level, old.Text(), schema.Text(), fix, err)
		}
	}
	// An edit has no fix if the only one would strip a property or drop a null.
	if refused < 30 || shown < refused/2 || fixed < refused*3/4 {
		t.Errorf("%d edits were refused, %d shown and %d fixed", refused, shown, fixed)
	}
}

func FuzzParse(f *testing.F) {
	for seed := range uint64(4) {
		f.Add(randomSchema(seed, nil))
	}
	f.Add(dialects.Replace(`{D20,"$id":"a/b","$ref":"../c#d","$defs":{"x":{"$id":"/c","$anchor":"d","type":["array"],"unevaluatedItems":false}},"enum":[1e9]}`))
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = jsonschema.Format.Outline(text)
		schema, err := jsonschema.Format.Parse(t.Context(), compat.Source{Text: text})
		if err != nil {
			if !errors.As(err, new(*compat.ParseError)) {
				t.Fatalf("the refusal is a %T", err)
			}
			return
		}
		checkProperties(t, schema)
		schema.(compat.Shaper).Shape()
		schema.(compat.Explainer).Lint(compat.LintOptions{First: true})
		tags, _ := schema.(compat.Tagger).Tags()
		if _, err := schema.(compat.Tagger).EditTags(tags, nil); err != nil {
			t.Fatalf("its own tags are refused: %v", err)
		}
	})
}

// FuzzEvolve covers the comparison, the search for records, repairs and decoding.
func FuzzEvolve(f *testing.F) {
	for i, c := range ruleCases() {
		if i%3 == 0 {
			f.Add(dialects.Replace(c.writer), dialects.Replace(c.trips))
		}
	}
	f.Add(randomSchema(1, nil), randomSchema(3, nil))
	f.Fuzz(func(t *testing.T, before, after string) {
		old, err := jsonschema.Format.Parse(t.Context(), compat.Source{Text: before})
		if err != nil {
			return
		}
		if _, err := old.(compat.Decoder).Decode([]byte(after)); err != nil && !errors.As(err, new(*compat.DecodeError)) {
			t.Fatalf("decoding fails with a %T", err)
		}
		schema, err := jsonschema.Format.Parse(t.Context(), compat.Source{Text: after})
		if err != nil {
			return
		}
		h := history(compat.Full, old)
		h.Budget = compat.NewBudget(t.Context(), 2_000_000)
		_, explainErr := compat.Explain(schema, h)
		_, mendErr := compat.Mend(t.Context(), schema, h)
		_, warnErr := compat.Warnings(schema, h, false)
		for _, err := range []error{explainErr, mendErr, warnErr} {
			if err != nil && !errors.Is(err, compat.ErrBudget) {
				t.Fatal(err)
			}
		}
	})
}
