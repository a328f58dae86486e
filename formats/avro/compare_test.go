package avro

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
)

var (
	_ compat.Explainer = (*schema)(nil)
	_ compat.Tagger    = (*schema)(nil)
	_ compat.Decoder   = (*schema)(nil)
	_ compat.Shaper    = (*schema)(nil)
)

// ruleCases pairs an old schema with a new one that trips a rule, and with a near
// miss that passes.
var ruleCases = []struct{ old, breaks, passes, errorType, path, field, example string }{
	{holder("long"), holder("int"), holder("float"), typeMismatch.ID, "/fields/0/type", "R.v", `{"v":1}`},
	{array(union("int", "null")), array("int"), array(union("null", "long")), typeMismatch.ID, "/items/1", "(root)[]", `[null]`},
	{
		record("R"), holder(enum("E", "A", `"default":"A"`)), holder(enum("E", "A"), `"default":"A"`),
		typeMismatch.ID, "/fields/0/type", "R.v", `{}`,
	},
	{record("a.R"), record("a.S"), with(record("b.S"), `"aliases":["a.R"]`), nameMismatch.ID, "/name", "S", `{}`},
	{fixed("F", 2), fixed("F", 3), fixed("a.F", 2), sizeMismatch.ID, "/size", "F", `"aa"`},
	{
		holder(enum("E", "A B")), holder(enum("E", "A"), `"default":"A"`), holder(enum("E", "A", `"default":"A"`)),
		symbolsMissing.ID, "/fields/0/type/symbols", "R.v", `{"v":"B"}`,
	},
	{
		record("R", member("u", "int")), holder(union("null", "int")), holder("int", `"aliases":["u"]`),
		defaultMissing.ID, "/fields/0", "R.v", `{"u":1}`,
	},
	{
		holder(union("null", record("P"))), holder(union("null", record("P", member("x", "int")))),
		holder(union(record("P", member("x", "int", `"default":0`)), "null")),
		branchMissing.ID, "/fields/0/type/1", "R.v.x", `{"v":{}}`,
	},
	{
		holder(union(record("P", member("x", array("long"))), record("Q"))), holder(union(record("Q"), record("P", member("x", array("int"))))),
		holder(union(record("Q"), record("P"))),
		branchMissing.ID, "/fields/0/type/0", "R.v<P>.x[]", `{"v":{"x":[1]}}`,
	},
	{holder("int"), holder("int", `"aliases":["v"]`), holder("int", `"aliases":["w"]`), "", "/", "R.v", ""},
}

func TestRules(t *testing.T) {
	for _, c := range ruleCases {
		old, newer := mustParse(t, c.old), mustParse(t, c.breaks)
		if findings, err := compat.Check(mustParse(t, c.passes), history(compat.Backward, old)); err != nil || len(findings) > 0 {
			t.Errorf("%s against %s: %v, %v", c.passes, c.old, findings, err)
		}
		findings, err := compat.Explain(newer, history(compat.Backward, old))
		if err != nil || len(findings) != 1 {
			t.Fatalf("%s against %s: %v, %v", c.breaks, c.old, findings, err)
		}
		f, example := findings[0], ""
		if f.Example != nil {
			example = f.Example.JSON
		}
		if f.ErrorType != c.errorType || f.Path != c.path || f.Field != c.field || example != c.example || f.Precaution != (example == "") {
			t.Errorf("%s against %s: %+v with the example %s", c.breaks, c.old, f, example)
		}
		if mirrored, _ := compat.Check(old, history(compat.Forward, newer)); len(mirrored) != 1 || mirrored[0].Path != c.path {
			t.Errorf("%s against %s, forward: %v", c.old, c.breaks, mirrored)
		}
	}
}

func TestPositionOfAHiddenCause(t *testing.T) {
	old := mustParse(t, holder(union("null", record("P"))))
	newer := mustParse(t, holder("\n"+union("null", record("P", "\n  "+member("x", "int")))))
	plain, _ := compat.Check(newer, history(compat.Backward, old))
	explained, _ := compat.Explain(newer, history(compat.Backward, old))
	if plain[0].Position != (compat.Position{Line: 2, Column: 1}) || explained[0].Position != (compat.Position{Line: 3, Column: 3}) {
		t.Errorf("the union is at %v and the field at %v", plain[0].Position, explained[0].Position)
	}
}

func TestNoUnprovenExample(t *testing.T) {
	for name, c := range map[string]struct {
		old, newer string
		precaution bool
	}{
		"no record exists":      {record("R", member("self", "R"), member("v", "long")), holder("int"), true},
		"every record is huge":  {sharedChain(30, "long"), sharedChain(30, "int"), false},
		"the fixed is huge":     {fixed("F", 2_000_000_000), fixed("F", 1), false},
		"some readers let pass": {record("a.R"), with(record("b.S"), `"aliases":["R"]`), false},
	} {
		findings, err := compat.Explain(mustParse(t, c.newer), history(compat.Backward, mustParse(t, c.old)))
		if err != nil || len(findings) != 1 || findings[0].Example != nil || findings[0].Precaution != c.precaution {
			t.Errorf("%s: %.300v, %v", name, findings, err)
		}
	}
}

func TestWitnessAcceptsWhatReads(t *testing.T) {
	e := explainer{comparer: newComparer(roles{reader: mustParse(t, holder("int")), writer: mustParse(t, holder(union("int", "null")))}, nil)}
	for branch, want := range []outcome{accepted, rejected} {
		at := e.rootLocation().enter(0, 0).enter(-1, branch)
		if _, _, result := e.prove(at, func(s *sampler) (datum, bool) { return s.value(at.writer.node, nil) }); result != want {
			t.Errorf("branch %d: the verifier says %d, want %d", branch, result, want)
		}
	}
}

func TestWorkIsLinearAndBounded(t *testing.T) {
	for name, text := range map[string]string{"shared": sharedChain(30, "int"), "fields": wideRecord(2000), "union": wideUnion(2000)} {
		old, newer := mustParse(t, text), mustParse(t, text)
		h := history(compat.Full, old)
		h.Budget = compat.NewBudget(t.Context(), len(text))
		if findings, err := compat.Check(newer, h); err != nil || len(findings) > 0 {
			t.Errorf("%s: %v, %v", name, findings, err)
		}
		h.Budget = compat.NewBudget(t.Context(), 20)
		if _, err := compat.Check(newer, h); !errors.Is(err, compat.ErrBudget) {
			t.Errorf("%s on a small budget: %v", name, err)
		}
	}
}

// Two cycles of different lengths meet in every pair of their types, one below another.
func TestUnfoldingEnds(t *testing.T) {
	_, err := compat.Check(mustParse(t, forwardChain(200)), history(compat.Backward, mustParse(t, forwardChain(201))))
	if !errors.Is(err, compat.ErrBudget) {
		t.Errorf("got %v", err)
	}
}

func recursive(x string, more ...string) string {
	back := record("a.B", member("back", union("null", "a.N")))
	return record("Root",
		member("u", union(append([]string{"null", record("a.N", member("b", back), member("x", x))}, more...)...)),
		member("again", "a.B"))
}

// warningCases pairs an old schema with a harmful new one, and with a near miss.
var warningCases = []struct {
	rule                   *compat.Rule
	old, harmful, harmless string
	written, seen          string
}{
	{&scaleChanged, holder(decimal(9, 2)), holder(decimal(9, 4)), holder(decimal(12, 2)), `{"v":12.34}`, `{"v":0.1234}`},
	{&precisionNarrowed, decimal(9, 2), decimal(8, 2), decimal(9, 2), "", ""},
	{
		&unitChanged, union("null", annotated("long", "timestamp-millis")), union(annotated("long", "timestamp-micros"), "null"),
		union(annotated("long", "timestamp-millis"), "null"), `"2024-01-01T00:00:00.000Z"`, `"1970-01-20T17:21:07.200000Z"`,
	},
	{&logicalChanged, annotated("int", "date"), `"int"`, annotated("int", "date", `"x":1`), `"2024-01-01"`, "19723"},
	{&digitsLost, array("int"), array("float"), array("double"), "[16777217]", "[1.6777216E7]"},
	{&bytesAsString, `"bytes"`, `"string"`, union("string", "bytes"), `"\u00FF"`, "\"\uFFFD\""},
	{
		&renameLosesData, holder("int"), record("R", member("w", "int", `"default":0`)),
		record("R", member("w", "int", `"default":0,"aliases":["v"]`)), "", "",
	},
	{
		&branchShadowed, record("a.P"), union(record("a.P", member("x", "int")), record("b.P")),
		union(record("b.P", member("x", "int")), record("a.P")), "", "",
	},
	{
		&recursionHides, recursive("int"), recursive("string", record("c.N", member("x", "int"))), recursive("long"),
		`{"u":null,"again":{"back":{"b":{"back":null},"x":1}}}`, "",
	},
	{&defaultUnusable, record("R"), holder(enum("E", "A"), `"default":"B"`), holder(enum("E", "A"), `"default":"A"`), "", ""},
	{&defaultUnusable, record("R"), holder(fixed("F", 2), `"default":"a"`), holder(fixed("F", 2), `"default":"aÿ"`), "", ""},
	{&defaultNotFirst, record("R"), holder(union("int", "null"), `"default":null`), holder(union("null", "int"), `"default":null`), "", ""},
	{&logicalOnField, record("R"), holder("long", `"logicalType":"timestamp-millis","default":0`), holder(annotated("int", "date"), `"logicalType":"date","default":0`), "", ""},
	{&logicalIgnored, `"int"`, annotated("int", "timestamp-millis"), annotated("int", "our-own"), "", ""},
	{&libraryRejects, record("R"), holder("double", `"default":"NaN"`), holder("double", `"default":0`), "", ""},
	{&librarySkipped, record("R"), with(record("R"), `"doc":"`+strings.Repeat("x", maxLibraryText)+`"`), record("R"), "", ""},
	{&aliasMoves, record("R"), with(record("a.R"), `"aliases":[".S"]`), with(record("R"), `"aliases":["S"]`), "", ""},
	{&normalizeChanges, record("R"), holder("double", `"default":100000000000000000000`), holder("double", `"default":1`), "", ""},
}

func TestWarnings(t *testing.T) {
	for _, c := range warningCases {
		h := history(compat.Backward, mustParse(t, c.old))
		if findings, _ := compat.Check(mustParse(t, c.harmful), h); len(findings) > 0 {
			t.Errorf("%s is refused: %v", c.rule.ID, findings)
		}
		if warnings, err := compat.Warnings(mustParse(t, c.harmless), h, true); err != nil || len(warnings) > 0 {
			t.Errorf("the near miss of %s: %v, %v", c.rule.ID, warnings, err)
		}
		warnings, err := compat.Warnings(mustParse(t, c.harmful), h, true)
		if err != nil || len(warnings) == 0 || warnings[0].ID != c.rule.ID || warnings[0].Position.Line == 0 {
			t.Fatalf("%s: %v, %v", c.rule.ID, warnings, err)
		}
		var example compat.Example
		if warnings[0].Example != nil {
			example = *warnings[0].Example
		}
		if example.JSON != c.written || example.Seen != c.seen {
			t.Errorf("%s shows %s read as %s", c.rule.ID, example.JSON, example.Seen)
		}
	}
}

func TestEveryRuleHasACase(t *testing.T) {
	var tested []string
	for _, c := range ruleCases {
		tested = append(tested, c.errorType)
	}
	for _, c := range warningCases {
		tested = append(tested, c.rule.ID)
	}
	for _, rule := range Format.Rules() {
		if !slices.Contains(tested, rule.ID) || rule.Why == "" || rule.Fix == "" || rule.Warning != (rule.ID == strings.ToLower(rule.ID)) {
			t.Errorf("%+v lacks a case or a part", rule)
		}
	}
}

func TestNoRepairInsideAReference(t *testing.T) {
	old, newer := mustParse(t, holder("P"), record("P")), mustParse(t, "\n"+holder("P"), record("P", member("x", "int")))
	findings, _ := compat.Explain(newer, history(compat.Backward, old))
	fix, err := compat.Mend(t.Context(), newer, history(compat.Backward, old))
	if len(findings) != 1 || findings[0].Position.Line != 2 || fix != nil || err != nil {
		t.Errorf("got %v, %v, %v", findings, fix, err)
	}
}

func wideRecord(count int) string {
	fields := make([]string, count)
	for i := range fields {
		fields[i] = member(fmt.Sprint("field_", i), [...]string{"long", "string", `["null","string"]`}[i%3], `"doc":"A line about this field."`)
	}
	return record("com.example.Wide", fields...)
}

// wideUnion has records that differ only in their namespace.
func wideUnion(count int) string {
	branches := make([]string, count)
	for i := range branches {
		branches[i] = record(fmt.Sprintf("table%d.Value", i), member(fmt.Sprint("column", i), "int"))
	}
	return union(branches...)
}
