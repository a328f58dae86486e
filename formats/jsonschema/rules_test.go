package jsonschema_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/jsonschema"
)

// ruleCase has a writer, a reader that trips the rule and one that just passes.
type ruleCase struct{ rule, writer, trips, passes string }

const (
	text    = `{"type":"string"}`
	integer = `{"type":"integer"}`
	number  = `{"type":"number"}`
	closed  = `"additionalProperties":false`
)

func ruleCases() []ruleCase {
	cases := []ruleCase{
		{"TYPE_CHANGED", text, integer, `{"type":["integer","string"]}`},
		{"TYPE_NARROWED", number, integer, `{}`},
		{"PATTERN_ADDED", text, `{"pattern":"^b"}`, `{"type":"string","format":"date"}`},
		{"PATTERN_CHANGED", `{"pattern":"^a"}`, `{"pattern":"^b"}`, text},
		{"MULTIPLE_OF_ADDED", integer, `{"multipleOf":3}`, number},
		{"MULTIPLE_OF_EXPANDED", `{"multipleOf":0.25}`, `{"multipleOf":0.5}`, `{"multipleOf":0.125}`},
		{"MULTIPLE_OF_CHANGED", `{"multipleOf":6}`, `{"multipleOf":4}`, `{"multipleOf":3}`},
		{"ENUM_ARRAY_NARROWED", `{"enum":[1,2]}`, `{"enum":[2]}`, `{"enum":[3,2,1]}`},
		{"ENUM_ARRAY_CHANGED", `{"const":{"a":1,"b":2}}`, `{"const":{"a":1}}`, `{"const":{"b":2,"a":1}}`},
		{"NOT_TYPE_EXTENDED", `{"not":{"enum":[1,2]}}`, `{"not":{"enum":[1,2,3]}}`, `{"not":{"enum":[1]}}`},
		{"COMBINED_TYPE_CHANGED", `{"type":["integer","boolean"]}`, `{"oneOf":[` + integer + `,` + number + `]}`, `{"anyOf":[{"type":"boolean"},` + number + `]}`},
		{"PRODUCT_TYPE_EXTENDED", `{"allOf":[` + text + `,{"maxLength":3}]}`, `{"allOf":[` + text + `,{"maxLength":3},{"minLength":2}]}`, `{"allOf":[` + text + `]}`},
		{"SUM_TYPE_NARROWED", `{"type":["string","null","boolean"]}`, `{"type":["string","null"]}`, `{"type":["null","array","boolean","string"]}`},
		{"COMBINED_TYPE_SUBSCHEMAS_CHANGED", `{"anyOf":[` + integer + `,` + number + `]}`, `{"anyOf":[` + integer + `,` + text + `]}`, `{"anyOf":[` + number + `,` + integer + `]}`},
		{"REQUIRED_ATTRIBUTE_ADDED", `{"properties":{"a":{}}}`, `{"properties":{"a":{}},"required":["a"]}`, `{"properties":{"a":{"default":1}},"required":["a"]}`},
		{"OPTIONAL_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL", `{"type":"object"}`, `{"properties":{"a":` + text + `}}`, `{"properties":{"a":{"title":"A"}}}`},
		{"REQUIRED_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL", `{"type":"object"}`, `{"properties":{"a":` + text + `},"required":["a"]}`, `{"required":["a"]}`},
		{"REQUIRED_PROPERTY_WITH_DEFAULT_ADDED_TO_OPEN_CONTENT_MODEL", `{"type":"object"}`,
			`{"properties":{"a":{"type":"null","default":null}},"required":["a"]}`, `{"properties":{"a":{"default":null}},"required":["a"]}`},
		{"REQUIRED_PROPERTY_ADDED_TO_UNOPEN_CONTENT_MODEL", `{` + closed + `}`, `{"properties":{"a":{}},"required":["a"]}`, `{"properties":{"a":` + text + `}}`},
		{"PROPERTY_REMOVED_FROM_CLOSED_CONTENT_MODEL", `{"properties":{"a":{},"b":false},` + closed + `}`, `{` + closed + `}`, `{"properties":{"a":{}},` + closed + `}`},
		{"PROPERTY_REMOVED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL", `{"properties":{"xa":` + text + `}}`,
			`{"patternProperties":{"^(?!y)":` + integer + `}}`, `{"patternProperties":{"^(?!x)":` + integer + `,"a":` + text + `}}`},
		{"PROPERTY_ADDED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL", `{"additionalProperties":` + integer + `}`, `{"properties":{"a":` + text + `}}`, `{"properties":{"a":` + number + `}}`},
		{"ADDITIONAL_PROPERTIES_REMOVED", `{"type":"object"}`, `{` + closed + `}`, `{"additionalProperties":true}`},
		{"ADDITIONAL_PROPERTIES_NARROWED", `{"type":"object"}`, `{"additionalProperties":` + text + `}`, `{"propertyNames":false}`},
		{"UNEVALUATED_PROPERTIES_REMOVED", `{D20,"type":"object"}`, `{D20,"unevaluatedProperties":false}`, `{D20,"unevaluatedProperties":false,"$comment":""}`},
		{"UNEVALUATED_PROPERTIES_NARROWED", `{D20,"unevaluatedProperties":true}`, `{D20,"unevaluatedProperties":` + text + `}`, `{D20,"unevaluatedProperties":{}}`},
		{"DEPENDENCY_ARRAY_ADDED", `{"type":"object"}`, `{D20,"dependentRequired":{"a":["b"]}}`, `{"dependencies":{"a":[]}}`},
		{"DEPENDENCY_ARRAY_EXTENDED", `{"dependencies":{"a":["b"]}}`, `{"dependencies":{"a":["c","b"]}}`, `{D20,"dependentRequired":{"a":["b","b"]}}`},
		{"DEPENDENCY_ARRAY_CHANGED", `{"dependencies":{"a":["b","c"]}}`, `{"dependencies":{"a":["b","d"]}}`, `{"dependencies":{"a":["c"]}}`},
		{"DEPENDENCY_SCHEMA_ADDED", `{"type":"object"}`, `{"dependencies":{"a":{"minProperties":2}}}`, `{"type":"object","dependentSchemas":{"a":false}}`},
		{"SCHEMA_ADDED", `{"type":"array"}`, `{"items":` + text + `}`, `{D20,"items":true}`},
		{"UNIQUE_ITEMS_ADDED", `{"type":"array"}`, `{"uniqueItems":true}`, `{"uniqueItems":false}`},
		{"ITEM_ADDED_TO_OPEN_CONTENT_MODEL", `{"items":[{}]}`, `{"items":[{},` + text + `]}`, `{"items":[{},true]}`},
		{"ITEM_REMOVED_FROM_CLOSED_CONTENT_MODEL", `{"items":[{},{},false],"additionalItems":false}`, `{D20,"prefixItems":[{}],"items":false}`, `{D20,"prefixItems":[{},{}],"items":false}`},
		{"ITEM_REMOVED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL", `{"items":[{},` + number + `],"additionalItems":false}`,
			`{"items":[{}],"additionalItems":` + integer + `}`, `{"items":[{}],"additionalItems":` + number + `}`},
		{"ITEM_ADDED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL", `{D20,"prefixItems":[{}],"items":` + integer + `}`, `{"items":[{},` + text + `]}`, `{"items":[{},` + number + `]}`},
		{"ADDITIONAL_ITEMS_REMOVED", `{"items":[{}]}`, `{"items":[{}],"additionalItems":false}`, `{"items":[{}],"additionalItems":true}`},
		{"ADDITIONAL_ITEMS_NARROWED", `{"items":[{}]}`, `{D20,"prefixItems":[{}],"items":` + text + `}`, `{D20,"prefixItems":[{}],"additionalItems":` + text + `}`},
		{"UNEVALUATED_ITEMS_REMOVED", `{D20,"type":"array"}`, `{D20,"unevaluatedItems":false}`, `{"type":"array","unevaluatedItems":false}`},
		{"UNEVALUATED_ITEMS_NARROWED", `{D20,"type":"array"}`, `{D20,"unevaluatedItems":` + text + `}`, `{D20,"unevaluatedItems":` + text + `,"$defs":{"a":{}}}`},
		{"MAX_CONTAINS_ADDED", `{D20,"contains":{}}`, `{D20,"contains":{},"maxContains":2}`, `{D20,"type":"array","maxContains":2}`},
		{"MAX_CONTAINS_DECREASED", `{D20,"contains":{},"maxContains":3}`, `{D20,"contains":{},"maxContains":2}`, `{D20,"contains":{},"maxContains":4}`},
		{"MIN_CONTAINS_ADDED", `{D20,"type":"array"}`, `{D20,"contains":{}}`, `{"contains":{}}`},
		{"MIN_CONTAINS_INCREASED", `{D20,"contains":{}}`, `{D20,"contains":{},"minContains":2}`, `{D20,"contains":{},"minContains":0}`},
	}
	for _, bound := range []struct{ stem, keyword, kind string }{
		{"MAX_LENGTH", "maxLength", "string"}, {"MIN_LENGTH", "minLength", "string"},
		{"MAXIMUM", "maximum", "number"}, {"MINIMUM", "minimum", "number"},
		{"EXCLUSIVE_MAXIMUM", "exclusiveMaximum", "number"}, {"EXCLUSIVE_MINIMUM", "exclusiveMinimum", "number"},
		{"MAX_PROPERTIES", "maxProperties", "object"}, {"MIN_PROPERTIES", "minProperties", "object"},
		{"MAX_ITEMS", "maxItems", "array"}, {"MIN_ITEMS", "minItems", "array"},
	} {
		bare := `{"type":"` + bound.kind + `"}`
		at := func(n string) string { return `{"type":"` + bound.kind + `","` + bound.keyword + `":` + n + `}` }
		cases = append(cases, ruleCase{bound.stem + "_ADDED", bare, at("3"), bare}, ruleCase{bound.stem + "_INCREASED", at("3"), at("4"), at("2")})
		if strings.Contains(bound.stem, "MAX") {
			cases[len(cases)-1] = ruleCase{bound.stem + "_DECREASED", at("3"), at("2"), at("4")}
		}
	}
	return cases
}

func TestEveryRuleHasACase(t *testing.T) {
	cases, breaking := ruleCases(), 0
	for _, rule := range jsonschema.Format.Rules() {
		covered := slices.ContainsFunc(warningCases, func(c warningCase) bool { return c.id == rule.ID })
		covered = covered || slices.ContainsFunc(lintCases, func(c lintCase) bool { return c.id == rule.ID })
		if !rule.Warning {
			breaking++
			covered = slices.ContainsFunc(cases, func(c ruleCase) bool { return c.rule == rule.ID })
		}
		if !covered || rule.Why == "" || rule.Fix == "" {
			t.Errorf("%s lacks a case, a reason or a fix", rule.ID)
		}
	}
	if breaking != 64 {
		t.Errorf("%d rules break, want 64", breaking)
	}
}

// TestRules also wants a record and a fix for each rule, whichever side is new. Only a
// property that is added to an open object has no fix.
func TestRules(t *testing.T) {
	for _, c := range ruleCases() {
		t.Run(c.rule, func(t *testing.T) {
			writer, reader := parse(t, c.writer), parse(t, c.trips)
			if got := errorTypes(t, parse(t, c.passes), history(compat.Backward, writer)); got != "" {
				t.Errorf("the near miss gives %s", got)
			}
			for schema, h := range map[compat.Schema]compat.History{reader: history(compat.Backward, writer), writer: history(compat.Forward, reader)} {
				findings, err := compat.Explain(schema, h)
				i := slices.IndexFunc(findings, func(f compat.Finding) bool { return f.ErrorType == c.rule })
				if err != nil || i < 0 {
					t.Fatalf("%s finds %v, %v", h.Level, findings, err)
				}
				checkExample(t, findings[i].Example, writer, reader)
				needsLenient := h.Level == compat.Backward && strings.Contains(findings[i].Cause, "start a subject")
				if fix, err := compat.Mend(t.Context(), schema, h); err != nil || (fix == nil) != needsLenient {
					t.Errorf("%s has the fix %+v, %v", h.Level, fix, err)
				}
			}
		})
	}
}

func TestLenientPolicy(t *testing.T) {
	lifted := 0
	for _, c := range ruleCases() {
		h := history(compat.Backward, parse(t, c.writer))
		h.Lenient = true
		if !strings.Contains(errorTypes(t, parse(t, c.trips), h), c.rule) {
			if lifted++; !strings.Contains(c.rule, "PROPERT") {
				t.Errorf("%s was lifted", c.rule)
			}
		}
	}
	if lifted != 9 {
		t.Errorf("%d rules were lifted, want 9", lifted)
	}
}

// TestOddities pins what Confluent does against expectation, and the verdicts
// that stand in for its crashes.
func TestOddities(t *testing.T) {
	list := func(leaf string) string {
		return `{"$ref":"#/definitions/a","definitions":{"a":{"properties":{"v":` + text + `,"next":{"$ref":"#/definitions/` + leaf + `"}}},"b":{"properties":{"v":` + integer + `}}}}`
	}
	for name, c := range map[string]struct{ writer, reader, want string }{
		"a const is no enum":               {`{"const":1}`, `{"enum":[1,2]}`, "TYPE_CHANGED"},
		"numbers go by spelling":           {`{"enum":[1]}`, `{"enum":[1.0]}`, "ENUM_ARRAY_CHANGED"},
		"null is a const like any":         {`{"const":null}`, `{"const":null}`, ""},
		"false fits all":                   {`false`, text, ""},
		"Connect's bytes are one type":     {`{"type":"string","connect.type":"bytes"}`, `{"type":"number","connect.type":"bytes"}`, ""},
		"steps lose their fractions":       {`{"multipleOf":4}`, `{"multipleOf":2.5}`, ""},
		"huge steps":                       {`{"multipleOf":4e999999999}`, `{"multipleOf":3}`, "MULTIPLE_OF_CHANGED"},
		"exclusiveMaximum under maximum":   {`{"exclusiveMaximum":5}`, `{"exclusiveMaximum":4,"maximum":9}`, "MAXIMUM_ADDED"},
		"a modern null is no default":      {`{D20,"properties":{"a":{}}}`, `{D20,"properties":{"a":{"default":null}},"required":["a"]}`, "REQUIRED_ATTRIBUTE_ADDED"},
		"a Ref has no default":             {`{"properties":{"a":{"$ref":"#"}}}`, `{"properties":{"a":{"$ref":"#","default":1}},"required":["a"]}`, "REQUIRED_ATTRIBUTE_ADDED"},
		"repeated branches count once":     {`{"anyOf":[` + text + `,` + integer + `,` + text + `]}`, `{"type":["string","integer"]}`, ""},
		"unless their titles differ":       {`{"anyOf":[` + text + `,` + integer + `,{"type":"string","title":"t"}]}`, `{"type":["string","integer"]}`, "SUM_TYPE_NARROWED"},
		"a format splits a list of types":  {`{D20,"type":["string","null"],"maxLength":1}`, `{D20,"type":["string","null"],"maxLength":1,"format":"date"}`, "COMBINED_TYPE_CHANGED"},
		"recursion stops at a repeat":      {list("a"), list("b"), ""},
		"a union that holds itself":        {text, `{"anyOf":[{"$ref":"#"},` + integer + `]}`, "TYPE_CHANGED"},
		"a pattern that misses closes":     {`{"properties":{"a":{}}}`, `{"patternProperties":{"^x":{}}}`, "PROPERTY_REMOVED_FROM_CLOSED_CONTENT_MODEL"},
		"a pattern that never ends misses": {`{"properties":{"` + strings.Repeat("a", 60) + `":{}}}`, `{"patternProperties":{"^(a+)+b":{}}}`, "PROPERTY_REMOVED_FROM_CLOSED_CONTENT_MODEL"},
	} {
		if got := errorTypes(t, parse(t, c.reader), history(compat.Backward, parse(t, c.writer))); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestFinding(t *testing.T) {
	old := parse(t, `{"properties":{"100%":{"items":{"maxLength":9}}}}`)
	schema := parse(t, "{\"properties\": {\"100%\": {\"items\": {\"$ref\": \"#/definitions/a\"}}},\n \"definitions\": {\"a\": {\"maxLength\": 5}}}")
	findings, err := compat.Check(schema, history(compat.Backward, old))
	want := compat.Finding{
		ErrorType: "MAX_LENGTH_DECREASED", Direction: compat.NewReadsOld, Version: 1,
		Path: "#/properties/100%/items/maxLength", Position: compat.Position{Line: 2, Column: 23},
		Message: "At '#/properties/100%/items/maxLength', the new schema has maxLength 5 and the old schema has 9.",
	}
	if err != nil || len(findings) != 1 || findings[0] != want {
		t.Errorf("got %+v, %v", findings, err)
	}
}

// TestWorkIsNearLinear counts steps, of which an exponential walk would take 2^30.
func TestWorkIsNearLinear(t *testing.T) {
	clique := func(dialect, leaf string) string {
		links := joined(30, `"p%[1]d":{"$ref":"#/$defs/d%[1]d"}`)
		return `{` + dialect + `"$ref":"#/$defs/d0","$defs":{` + joined(29, `"d%[1]d":{"properties":{`+links+`}}`) + `,"d29":{"properties":{"v":` + leaf + `,` + links + `}}}}`
	}
	unions := func(leaf string) string {
		return strings.Repeat(`{"anyOf":[{"type":"null"},{"items":`, 30) + leaf + strings.Repeat(`}]}`, 30)
	}
	for name, c := range map[string]struct {
		make  func(leaf string) compat.Source
		steps int
	}{
		"shared subtypes":        {func(leaf string) compat.Source { return source(doubling("", 30, leaf)) }, 200},
		"modern shared subtypes": {func(leaf string) compat.Source { return source(doubling("D20,", 30, leaf)) }, 200},
		"shared and recursive": {func(leaf string) compat.Source {
			return source(doubling("", 30, `{"items":[{"$ref":"#"},`+leaf+`]}`))
		}, 50_000},
		"clique":        {func(leaf string) compat.Source { return source(clique("", leaf)) }, 100_000},
		"modern clique": {func(leaf string) compat.Source { return source(clique("D20,", leaf)) }, 100_000},
		"nested unions": {func(leaf string) compat.Source { return source(unions(leaf)) }, 500},
		"wide union": {func(leaf string) compat.Source {
			return source(`{"oneOf":[` + leaf + `,` + joined(2000, `{"const":%[1]d}`) + `]}`)
		}, 10_000},
		"reversed union": {func(leaf string) compat.Source {
			branches := strings.Split(joined(2000, `{"const":%[1]d}`), ",")
			if leaf != integer {
				slices.Reverse(branches)
			}
			return source(`{"oneOf":[` + strings.Join(append(branches, leaf), ",") + `]}`)
		}, 10_000},
		"wide object": {func(leaf string) compat.Source { return source(wide(2000, leaf)) }, 3000},
		"references":  {func(leaf string) compat.Source { return chain(500, leaf) }, 1000},
	} {
		for leaf, compatible := range map[string]bool{number: true, text: false} {
			h := history(compat.Backward, parseSource(t, c.make(integer)))
			h.Budget = compat.NewBudget(t.Context(), c.steps)
			if findings, err := compat.Check(parseSource(t, c.make(leaf)), h); err != nil || compatible != (len(findings) == 0) {
				t.Errorf("%s with %s: %d findings, %v", name, leaf, len(findings), err)
			}
		}
	}
}

func TestBudgetEndsAllWork(t *testing.T) {
	schema, h := parse(t, wide(200, text)), history(compat.Backward, parse(t, wide(200, integer)))
	for name, run := range map[string]func() error{
		"Check":    func() error { _, err := compat.Check(schema, h); return err },
		"Explain":  func() error { _, err := compat.Explain(schema, h); return err },
		"Mend":     func() error { _, err := compat.Mend(t.Context(), schema, h); return err },
		"Warnings": func() error { _, err := compat.Warnings(schema, h, false); return err },
	} {
		h.Budget = compat.NewBudget(t.Context(), 1000)
		if name == "Check" {
			h.Budget = compat.NewBudget(t.Context(), 100)
		}
		if err := run(); !errors.Is(err, compat.ErrBudget) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestKeywordsBesideARefTellBranchesApart(t *testing.T) {
	for sibling, want := range map[string]string{
		`"required":["a"]`:  "SUM_TYPE_NARROWED",
		`"description":"a"`: "SUM_TYPE_NARROWED",
		`"x-note":1`:        "SUM_TYPE_NARROWED",
		`"default":1`:       "",
	} {
		const ref = `"$ref":"#/definitions/d"`
		union := func(branches string) compat.Schema {
			return parse(t, `{"definitions":{"d":{"type":"object"}},"oneOf":[`+branches+`]}`)
		}
		old := union(`{` + ref + `},{` + ref + `,` + sibling + `}`)
		if got := errorTypes(t, union(`{`+ref+`}`), history(compat.Backward, old)); got != want {
			t.Errorf("removing the branch with %s gives %q, want %q", sibling, got, want)
		}
	}
}
