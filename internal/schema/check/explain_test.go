package check

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/avro"
	"github.com/schemaregistry/schema-registry/internal/model"
)

func record(t *testing.T, fields ...string) compat.Schema {
	t.Helper()
	schema, err := avro.Format.Parse(t.Context(), compat.Source{Text: `{"type":"record","name":"R","fields":[` + strings.Join(fields, ",") + `]}`})
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

// subject is a source with one version, number 3, and some terms.
type subject struct {
	old   compat.Schema
	terms Terms
}

func (subject) Config() model.Config               { return model.Config{} }
func (subject) Reported() bool                     { return false }
func (subject) Number() int32                      { return 3 }
func (subject) Metadata() (*model.Metadata, error) { return nil, nil }
func (s subject) Parse() (compat.Schema, error)    { return s.old, nil }

func (s subject) Versions() iter.Seq2[Earlier, error] {
	return func(yield func(Earlier, error) bool) { yield(s, nil) }
}

func (s subject) Demand(verdict *Verdict) error {
	verdict.Terms = s.terms
	return nil
}

func change(old, changed compat.Schema, checks ...Check) Case {
	return Case{Schema: changed, History: compat.History{Versions: []compat.Version{{Schema: old}}}, Terms: Terms{Checks: checks}}
}

func explain(ctx context.Context, c Case, o Options) (Report, error) {
	source := subject{old: c.History.Versions[0].Schema, terms: c.Terms}
	verdict, err := Judge(ctx, source, Proposal{Sent: c.Schema, Schema: c.Schema}, o.Steps)
	if err != nil {
		return Report{}, err
	}
	return verdict.Report(ctx, o), nil
}

// banning is a further check that objects to a word, and may know another.
func banning(word, instead string) Check {
	return Check{Key: word, Run: func(_ context.Context, schema compat.Schema, _ *compat.Budget) (result Result, err error) {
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
		check    Check
		findings int
		fix      string
	}{
		"the check alone refuses and repairs": {optionalNote, banning("note", "remark"), 1, "say remark"},
		"both repairs are joined":             {note, banning("note", "remark"), 2, "; say remark"},
		"the format's fix trips the check":    {note, banning(`:null`, `: null`), 1, `; say : null`},
		"no fix passes":                       {note, banning(`"R"`, ""), 2, ""},
	} {
		t.Run(name, func(t *testing.T) {
			report, err := explain(t.Context(), change(record(t), record(t, test.field), test.check), Options{})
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
	c := change(record(t), record(t), Check{
		Advisory: true, Rules: []compat.Rule{{ID: "odd", Fix: "Make it even.", Warning: true}},
		Run: func(context.Context, compat.Schema, *compat.Budget) (Result, error) {
			runs++
			return Result{Warnings: []compat.Warning{{ID: "odd"}}}, nil
		},
	})
	if report, _ := explain(t.Context(), c, Options{}); !report.Compatible || report.Warnings[0].Advice != "Make it even." || runs != 1 {
		t.Errorf("after %d runs: %+v", runs, report)
	}
	c.Refuse = []string{"odd"}
	if report, _ := explain(t.Context(), c, Options{}); report.Compatible || report.Findings[0].ErrorType != "odd" || len(report.Warnings) > 0 {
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
		report, err := explain(t.Context(), c, Options{Steps: steps})
		if errors.Is(err, compat.ErrBudget) {
			continue
		}
		if err != nil || report.Compatible || len(report.Findings) != maxListed {
			t.Fatalf("with %d steps: %d findings, %v", steps, len(report.Findings), err)
		}
		noted = noted || report.Fix == nil && strings.Contains(strings.Join(report.Notes, " "), "a fix was given up")
	}
	if !noted {
		t.Error("no budget was enough for the verdict and too little for the fix")
	}
}
