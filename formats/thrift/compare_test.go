package thrift_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/thrift"
)

func TestRules(t *testing.T) {
	for _, c := range changes {
		t.Run(c.name, func(t *testing.T) { checkVerdicts(t, c) })
	}
}

func checkVerdicts(t *testing.T, c change) {
	t.Helper()
	old, changed := parse(t, c.old), parse(t, c.changed)
	for level, want := range map[compat.Level]string{compat.Backward: c.backward, compat.Forward: c.forward} {
		var got []string
		for _, f := range explain(t, level, old, changed) {
			got = append(got, f.ErrorType+" "+f.Path)
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s finds %q, want %q", level, got, want)
		}
	}
	warnings, err := compat.Warnings(changed, history(compat.Full, old), false)
	var got []string
	for _, w := range warnings {
		got = append(got, w.ID+" "+w.Path)
	}
	if err != nil || strings.Join(got, ", ") != c.warnings {
		t.Errorf("the warnings are %q, %v; want %q", got, err, c.warnings)
	}
}

func TestEveryRuleHasACase(t *testing.T) {
	// The search of a whole history gives the first, and TestOutdatedSyntax has the second.
	elsewhere := []string{"enum-number-reused", "syntax-outdated"}
	for _, rule := range thrift.Format.Rules() {
		trips := func(c change) bool { return strings.Contains(c.backward+c.forward+c.warnings, rule.ID+" ") }
		if !slices.ContainsFunc(changes, trips) && !slices.Contains(elsewhere, rule.ID) {
			t.Errorf("no case trips %s", rule.ID)
		}
	}
}

func TestEveryBreakHasAFixAndMostAnExample(t *testing.T) {
	// These concern no single record, or one that only a Java reader gets wrong.
	withoutExample := []string{
		"value of an unused enum removed", "i32 made an enum", "enum made an i32", "second record removed",
		"method removed", "service removed", "inherited method lost", "made oneway", "made void",
	}
	for _, c := range changes {
		old, changed := parse(t, c.old), parse(t, c.changed)
		findings := explain(t, compat.Full, old, changed)
		for _, f := range findings {
			if hasExample := f.Example != nil; hasExample == slices.Contains(withoutExample, c.name) {
				t.Errorf("%s: %s has the example %+v", c.name, f.ErrorType, f.Example)
			}
		}
		fix, err := compat.Mend(t.Context(), changed, history(compat.Full, old))
		fixable := len(findings) > 0 && c.differs != rowIncluded
		if err != nil || (fix != nil) != fixable {
			t.Errorf("%s: the fix is %+v, %v", c.name, fix, err)
		}
	}
}

func TestAFindingShowsAWholeRecordAndItsPlace(t *testing.T) {
	const text = "enum Status { OPEN, %sPAID }\nstruct Line { 1: Status status }\nstruct Order { 1: required i64 id, 2: list<Line> lines }"
	findings := explain(t, compat.Backward, parse(t, fmt.Sprintf(text, "")), parse(t, fmt.Sprintf(text, "LOST, ")))
	if len(findings) != 1 || findings[0].Example == nil {
		t.Fatalf("findings = %+v", findings)
	}
	f := findings[0]
	got := fmt.Sprintf("%v %s\n%s\n%s\n%x", f.Position, f.Cause, f.Example.JSON, f.Example.Seen, f.Example.Bytes)
	const want = `{1 27} Order.lines[].status has PAID as 1 in the old schema, but as 2 in the new schema.
{"id":7,"lines":[{"status":"PAID"}]}
{"id":7,"lines":[{"status":"LOST"}]}
0a000100000000000000070f00020c00000001080001000000010000`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestAFindingInAnIncludeIsShownAtTheFieldThatLeadsThere(t *testing.T) {
	const text = "include 'a.thrift'\nstruct A {\n  1: a.B b\n}\n-- a.thrift --\n\n\n\n\nstruct B { 1: %s n }"
	findings := explain(t, compat.Backward, parse(t, fmt.Sprintf(text, "i32")), parse(t, fmt.Sprintf(text, "i64")))
	if len(findings) != 1 || findings[0].Position != (compat.Position{Line: 3, Column: 3}) {
		t.Errorf("findings = %+v", findings)
	}
}

func TestAStructWithoutAnyFiniteValueHasNoExample(t *testing.T) {
	old := parse(t, "struct A { 1: required A left, 2: required A right, 3: i32 n }")
	changed := parse(t, "struct A { 1: required A left, 2: required A right, 3: i64 n }")
	if findings := explain(t, compat.Backward, old, changed); len(findings) != 1 || findings[0].Example != nil {
		t.Errorf("findings = %+v", findings)
	}
}

// Two rings of structs whose lengths share no factor meet in every pair of their members.
func TestAComparisonSpendsItsBudget(t *testing.T) {
	ring := func(length int) compat.Schema {
		var text strings.Builder
		for i := range length {
			fmt.Fprintf(&text, "struct S%d { 1: S%d next }\n", i, (i+1)%length)
		}
		return parse(t, text.String())
	}
	h := history(compat.Forward, ring(100))
	h.Budget = compat.NewBudget(t.Context(), 10_000)
	if _, err := compat.Check(ring(101), h); !errors.Is(err, compat.ErrBudget) {
		t.Errorf("err = %v", err)
	}
}
