package explain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/avro"
	"github.com/schemaregistry/schema-registry/internal/review"
	"github.com/schemaregistry/schema-registry/internal/wire"
)

func record(t *testing.T, fields ...string) compat.Schema {
	t.Helper()
	schema, err := avro.Format.Parse(t.Context(), compat.Source{Text: `{"type":"record","name":"R","fields":[` + strings.Join(fields, ",") + `]}`})
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func change(old, changed compat.Schema, checks ...review.Check) review.Case {
	history := compat.History{Level: compat.Backward, Versions: []compat.Version{{Number: 3, Schema: old}}}
	return review.Case{Schema: changed, History: history, Terms: review.Terms{Checks: checks}}
}

// banning is a further check that objects to a word, and may know another.
func banning(word, instead string) review.Check {
	return review.Check{Key: word, Run: func(_ context.Context, schema compat.Schema, _ *compat.Budget) (result review.Result, err error) {
		if text := schema.Source().Text; strings.Contains(text, word) {
			result.Findings = []compat.Finding{{ErrorType: "BANNED", Message: "It says " + word}}
			if instead != "" {
				result.Repairs = []compat.Repair{{Description: "say " + instead, Text: strings.ReplaceAll(text, word, instead)}}
			}
		}
		return result, nil
	}}
}

func TestAFixPassesTheFurtherChecksToo(t *testing.T) {
	const note, optionalNote = `{"name":"note","type":"string"}`, `{"name":"note","type":"string","default":""}`
	for name, test := range map[string]struct {
		field    string
		check    review.Check
		findings int
		fix      string
	}{
		"the check alone refuses and repairs": {optionalNote, banning("note", "remark"), 1, "say remark"},
		"both repairs are joined":             {note, banning("note", "remark"), 2, "; say remark"},
		"the format's fix trips the check":    {note, banning(`""`, `"-"`), 1, `; say "-"`},
		"no fix passes":                       {note, banning(`"R"`, ""), 2, ""},
	} {
		t.Run(name, func(t *testing.T) {
			report, err := Check(t.Context(), change(record(t), record(t, test.field), test.check), Options{})
			if err != nil || report.Compatible || len(report.Findings) != test.findings {
				t.Fatalf("got %+v, %v", report, err)
			}
			if (report.Fix == nil) != (test.fix == "") || report.Fix != nil && !strings.HasSuffix(report.Fix.Description, test.fix) {
				t.Errorf("the fix is %+v, want one that ends in %q", report.Fix, test.fix)
			}
		})
	}
}

func TestAnAdvisoryCheckRefusesOnlyByPolicy(t *testing.T) {
	runs := 0
	c := change(record(t), record(t), review.Check{
		Advisory: true, Rules: []compat.Rule{{ID: "odd", Fix: "Make it even.", Warning: true}},
		Run: func(context.Context, compat.Schema, *compat.Budget) (review.Result, error) {
			runs++
			return review.Result{Warnings: []compat.Warning{{ID: "odd"}}}, nil
		},
	})
	if report, _ := Check(t.Context(), c, Options{}); !report.Compatible || report.Warnings[0].Advice != "Make it even." || runs != 1 {
		t.Errorf("after %d runs: %+v", runs, report)
	}
	c.Refuse = []string{"odd"}
	if report, _ := Check(t.Context(), c, Options{}); report.Compatible || report.Findings[0].ErrorType != "odd" || len(report.Warnings) > 0 {
		t.Errorf("under a policy: %+v", report)
	}
}

func TestASpentBudgetCostsDetailAndNeverTheVerdict(t *testing.T) {
	fields := make([]string, 150)
	for i := range fields {
		fields[i] = fmt.Sprintf(`{"name":"f%d","type":"int"}`, i)
	}
	c, noted := change(record(t), record(t, fields...)), false
	for steps := 1; steps < 1<<24; steps *= 4 {
		report, err := Check(t.Context(), c, Options{Steps: steps})
		if errors.Is(err, compat.ErrBudget) {
			continue
		}
		if err != nil || report.Compatible || len(report.Findings) != maxRemarks {
			t.Fatalf("with %d steps: %d findings, %v", steps, len(report.Findings), err)
		}
		noted = noted || report.Fix == nil && strings.Contains(strings.Join(report.Notes, " "), "a fix was given up")
	}
	if !noted {
		t.Error("no budget was enough for the verdict and too little for the fix")
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const hostile = "\x1b[2J\r\n::error::x\u202e%0A,errorType:'X'"
	remark := wire.Remark{File: hostile, Line: 1, Column: 2, Message: hostile, Advice: hostile, Example: &wire.Example{Type: hostile, Rejection: hostile}}
	report := wire.Report{
		Findings: []wire.Finding{{ErrorType: hostile, Breaks: hostile, Remark: remark}}, Warnings: []wire.Warning{{ID: hostile, Remark: remark}},
		Fix: &wire.Fix{Description: hostile, Schema: hostile + "!"}, Notes: []string{hostile},
	}
	text, annotations, short := Text(report, hostile, false), GitHub(report, hostile), strings.Join(Entries(report), ", ")
	for _, rendered := range []string{text, annotations, short} {
		if strings.ContainsFunc(rendered, func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
			t.Errorf("a control character is left in %q", rendered)
		}
	}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			t.Errorf("a runner would obey %q", line)
		}
	}
	if strings.Count(annotations, "\n") != 3 || !strings.HasPrefix(annotations, `::error file=\x1b[2J\r\n%3A%3Aerror%3A%3Ax\u202e%250A%2CerrorType%3A'X',line=1,`) {
		t.Errorf("the annotations are %s", annotations)
	}
	if strings.Contains(short, "errorType") || strings.Contains(short, "\n") {
		t.Errorf("the short form is %s", short)
	}
}

func TestDiff(t *testing.T) {
	want := []DiffLine{{0, 1, "a"}, {Added, 2, "new"}, {0, 2, "b"}, {Mark: Gap}, {0, 6, "f"}, {Removed, 7, "g"}, {Added, 8, "G"}}
	if got := Diff("a\r\nb\r\nc\r\nd\r\ne\r\nf\r\ng", "a\nnew\nb\nc\nd\ne\nf\nG\n"); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
	padding := strings.Repeat("é", 5000)
	for _, line := range Diff(padding+"<old>"+padding, padding+"<new>"+padding) {
		if !strings.Contains(line.Text, ">") || len([]rune(line.Text)) > maxLine+2 {
			t.Errorf("a long line is cut to %q", line.Text)
		}
	}
}

func FuzzTrees(f *testing.F) {
	f.Add(`{"a":[{"name":"x"},1,"y"],"type":{"type":"int"}}`, `{"a":[],"type":"int"}`)
	f.Add("message A {\n  int32 a = 1;\n}", `[{`)
	f.Fuzz(func(t *testing.T, a, b string) {
		here, there := readTree(a), readTree(b)
		if d := here.against(readTree(a)); d.count != 0 {
			t.Errorf("a text differs from itself %v", d)
		}
		if there, back := here.against(there), there.against(here); there.count != back.count {
			t.Errorf("one way they differ %v, the other %v", there, back)
		}
	})
}
