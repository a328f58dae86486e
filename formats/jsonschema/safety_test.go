package jsonschema_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	validator "github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/schemaregistry/schema-registry/compat"
)

func fixesOf(t *testing.T, schema compat.Schema, h compat.History) (fixes []compat.Repair) {
	t.Helper()
	for fix, err := range compat.Fixes(t.Context(), schema, h) {
		if err != nil {
			t.Fatal(err)
		}
		fixes = append(fixes, fix)
	}
	return fixes
}

func TestSafetyOfFixes(t *testing.T) {
	const none = compat.Safety("")
	with := func(schema string) string {
		return `{"type":"object","properties":{"a":` + schema + `},` + closed + `}`
	}
	const empty = `{"type":"object",` + closed + `}`
	event := func(kind, more string) string {
		return `{"type":"object","required":["kind"],"properties":{"kind":{"const":"` + kind + `"}` + more + `},` + closed + `}`
	}
	shared := func(symbols string) string {
		return `{"properties":{"a":{"$ref":"#/definitions/e"},"b":{"if":{"$ref":"#/definitions/e"},"then":false}},` +
			`"definitions":{"e":{"enum":[` + symbols + `]}}}`
	}
	for name, c := range map[string]struct {
		level    compat.Level
		old, new string
		want     compat.Safety
	}{
		"a kept symbol":              {compat.Backward, with(`{"enum":[1,2]}`), with(`{"enum":[1]}`), compat.SafeFix},
		"a kept property":            {compat.Backward, with(text), empty, compat.SafeFix},
		"a kept untyped property":    {compat.Backward, with(`{}`), empty, compat.SafeFix},
		"in an optional object":      {compat.Backward, `{"oneOf":[{"type":"null"},` + with(text) + `]}`, `{"oneOf":[{"type":"null"},` + empty + `]}`, compat.SafeFix},
		"in a discriminated union":   {compat.Backward, `{"oneOf":[` + event("x", `,"a":{}`) + `,` + event("y", "") + `]}`, `{"oneOf":[` + event("x", "") + `,` + event("y", "") + `]}`, compat.SafeFix},
		"a symbol that moved":        {compat.Backward, `{"oneOf":[{"enum":[1,2]},{"enum":[3]}]}`, `{"oneOf":[{"enum":[1]},{"enum":[2,3]}]}`, compat.GuessFix},
		"a symbol under a condition": {compat.Backward, shared("1,2"), shared("1"), compat.GuessFix},
		"a property of an open one":  {compat.Forward, `{"properties":{"a":` + text + `}}`, `{"type":"object"}`, compat.GuessFix},
		"a wider type":               {compat.Backward, with(text), with(integer), compat.GuessFix},
		"a const as an enum":         {compat.Backward, with(`{"const":1}`), with(`{"enum":[1]}`), compat.RevertFix},
		"a symbol left out":          {compat.Forward, with(`{"enum":[1,2]}`), with(`{"enum":[1,3]}`), compat.RevertFix},
		"added to an open object":    {compat.Full, `{"type":"object"}`, `{"properties":{"a":` + text + `}}`, none},
		"a type for an untyped one":  {compat.Backward, with(`{}`), with(text), none},
		"a null":                     {compat.Forward, with(text), with(`{"type":["string","null"]}`), none},
	} {
		got := none
		fixes := fixesOf(t, parse(t, c.new), history(c.level, parse(t, c.old)))
		if len(fixes) > 0 {
			got = fixes[0].Safety()
		}
		if got != c.want {
			t.Errorf("%s: got %+v, want %q first", name, fixes, c.want)
		}
	}
}

// editedSchema writes a schema over a few names and values, so that random records often
// fit it. Each part is left out or changed with some chance if edits is not nil.
func editedSchema(choices, edits *rand.Rand, depth int) string {
	edited := func() bool { return edits != nil && edits.IntN(7) == 0 }
	inner := func() string { return editedSchema(choices, edits, depth-1) }
	kind := choices.IntN(3)
	if depth > 0 {
		kind = 2 + choices.IntN(8)
	}
	switch kind {
	case 0:
		if edited() {
			return integer
		}
		return text
	case 1, 2:
		symbols := []string{`"x"`, `"y"`, `1`, `null`}[choices.IntN(2):][:3]
		if edited() {
			symbols = symbols[edits.IntN(2):][:2]
		}
		return `{"enum":[` + strings.Join(symbols, ",") + `]}`
	case 3:
		return `{"` + []string{"oneOf", "anyOf", "allOf"}[choices.IntN(3)] + `":[` + inner() + `,` + inner() + `]}`
	case 4:
		return `{"type":"array","items":` + inner() + `}`
	case 5:
		return `{"` + []string{"not", "if"}[choices.IntN(2)] + `":{"$ref":"#/definitions/e"},"then":false}`
	case 6:
		return `{"$ref":"#/definitions/e"}`
	}
	var properties []string
	for _, name := range []string{"a", "b"} {
		if property := `"` + name + `":` + inner(); !edited() {
			properties = append(properties, property)
		}
	}
	rest := []string{closed, closed, `"additionalProperties":true`, `"patternProperties":{"^z":{}}`}[choices.IntN(4)]
	return `{"type":"object","properties":{` + strings.Join(properties, ",") + `},` + rest + `}`
}

// randomRecord uses the names and values of editedSchema.
func randomRecord(r *rand.Rand, depth int) any {
	switch kind := r.IntN(4); {
	case depth == 0 || kind == 0:
		return []any{"x", "y", 1.0, nil}[r.IntN(4)]
	case kind == 1:
		return []any{randomRecord(r, depth-1)}
	}
	record := map[string]any{}
	for _, name := range []string{"a", "b"} {
		if r.IntN(2) == 0 {
			record[name] = randomRecord(r, depth-1)
		}
	}
	return record
}

// onlyAdds reports whether a decoded text holds all of another, in the same places.
func onlyAdds(written, fixed any) bool {
	switch written := written.(type) {
	case map[string]any:
		members, ok := fixed.(map[string]any)
		for key, value := range written {
			member, found := members[key]
			ok = ok && found && onlyAdds(value, member)
		}
		return ok
	case []any:
		elements, ok := fixed.([]any)
		return ok && len(elements) >= len(written) && slices.EqualFunc(written, elements[:len(written)], onlyAdds)
	}
	return reflect.DeepEqual(written, fixed)
}

// words splits a compact JSON text into its keys and scalars.
func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("{}[]:,", r) })
}

// TestSafeFixesAreSafe holds the definition of a safe fix with encoding/json and the
// validator, and none of the code that makes the claim.
func TestSafeFixesAreSafe(t *testing.T) {
	safe, records := 0, 0
	for seed := range uint64(400) {
		write := func(edits *rand.Rand) string {
			choices := rand.New(rand.NewPCG(seed, 1))
			return fmt.Sprintf(`{"properties":{"a":%s,"b":%s},"definitions":{"e":%s}}`,
				editedSchema(choices, edits, 2), editedSchema(choices, edits, 1), editedSchema(choices, edits, 0))
		}
		r := rand.New(rand.NewPCG(seed, 2))
		before, written := write(nil), write(r)
		h := history([]compat.Level{compat.Backward, compat.Backward, compat.Forward, compat.Full}[seed%4], parse(t, before))
		fix, err := compat.Mend(t.Context(), parse(t, written), h)
		if err != nil {
			t.Fatal(err)
		}
		if fix == nil || fix.Safety() != compat.SafeFix {
			continue
		}
		safe++
		if refused := errorTypes(t, parse(t, fix.Text), h); refused != "" {
			t.Errorf("seed %d: %s is refused for %s", seed, fix.Text, refused)
		}
		var writtenTree, fixedTree any
		err = errors.Join(json.Unmarshal([]byte(written), &writtenTree), json.Unmarshal([]byte(fix.Text), &fixedTree))
		if err != nil || !onlyAdds(writtenTree, fixedTree) {
			t.Errorf("seed %d: %s loses a part of %s (%v)", seed, fix.Text, written, err)
		}
		known := words(before + written + `"deprecated":true`)
		for _, word := range words(fix.Text) {
			if !slices.Contains(known, word) {
				t.Errorf("seed %d: %s invents %s", seed, fix.Text, word)
			}
		}
		const draft7 = `{"$schema":"http://json-schema.org/draft-07/schema#",`
		author := validator.MustCompileString("test://written", draft7+written[1:])
		fixed := validator.MustCompileString("test://fixed", draft7+fix.Text[1:])
		for range 300 {
			record := map[string]any{[]string{"a", "b"}[r.IntN(2)]: randomRecord(r, 2)}
			if author.Validate(record) != nil {
				continue
			}
			records++
			if err := fixed.Validate(record); err != nil {
				t.Fatalf("seed %d: %s allows %v, but its fix %s does not", seed, written, record, fix.Text)
			}
		}
	}
	if safe < 40 || records < 2000 {
		t.Errorf("only %d safe fixes were tried, with %d records", safe, records)
	}
}
