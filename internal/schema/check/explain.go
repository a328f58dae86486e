package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/compat"
)

// maxRemarks bounds the findings of a report, and its warnings.
const maxRemarks = 100

// Options tunes a report. The zero value is fine.
type Options struct {
	// Steps is the work budget of each part; [DefaultSteps] if 0.
	Steps int
	// Names has words for old versions in place of "version 3", by number.
	Names map[int]string
}

// Report explains the verdict in full.
func (v *Verdict) Report(ctx context.Context, o Options) Report {
	r := newReporter(v, o)
	r.refusals(ctx, v.Findings, v.Objections)
	r.warnings(ctx)
	return r.report
}

// Refusals is [Verdict.Report] without the search for warnings.
func (v *Verdict) Refusals(ctx context.Context, o Options) Report {
	r := newReporter(v, o)
	r.refusals(ctx, v.Findings, v.Objections)
	return r.report
}

// reporter fills in a report, one part after another.
type reporter struct {
	verdict *Verdict
	options Options
	report  Report
}

func newReporter(v *Verdict, o Options) *reporter {
	return &reporter{verdict: v, options: o, report: Report{Level: v.History.Level}}
}

// budgeted is the verdict's case with a fresh budget.
func (r *reporter) budgeted(ctx context.Context) Case { return r.verdict.Case(ctx, r.options.Steps) }

// advice is what the rule with an id recommends in general.
func (r *reporter) advice(id string) string {
	return Case{Schema: r.verdict.Sent, Terms: r.verdict.Terms}.Rule(id).Fix
}

// completed notes a part that had to stop.
func (r *reporter) completed(part string, err error) bool {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		r.note("The search for %s ran out of time.", part)
	case err != nil:
		r.note("The search for %s was given up: %v.", part, err)
	}
	return err == nil
}

func (r *reporter) note(format string, args ...any) {
	r.report.Notes = append(r.report.Notes, fmt.Sprintf(format, args...))
}

func (r *reporter) refusals(ctx context.Context, findings, objections []compat.Finding) {
	if r.report.Compatible = len(findings)+len(objections) == 0; r.report.Compatible {
		return
	}
	if len(findings) > 0 {
		// The author's text may pass where only its normalized form fails.
		if explained, err := compat.Explain(r.verdict.Sent, r.budgeted(ctx).History); r.completed("examples", err) && len(explained) > 0 {
			findings = explained
		}
	}
	for i, f := range first(r, "findings", slices.Concat(findings, objections)) {
		finding := r.finding(f)
		if i < len(findings) {
			finding.Breaks = r.whoBreaks(f)
		}
		r.report.Findings = append(r.report.Findings, finding)
	}
	if fix, err := r.budgeted(ctx).Mend(ctx); r.completed("a fix", err) && fix != nil {
		r.report.Fix = &Fix{Description: fix.Description, Schema: fix.Text, Revert: fix.Revert}
	}
}

func (r *reporter) warnings(ctx context.Context) {
	result, err := r.budgeted(ctx).Review(ctx)
	if !r.completed("warnings", err) {
		return
	}
	for _, w := range first(r, "warnings", result.Warnings) {
		r.report.Warnings = append(r.report.Warnings, Warning{ID: w.ID, Path: w.Path, Remark: Remark{
			Direction: w.Direction, Version: w.Version, Line: w.Position.Line, Column: w.Position.Column,
			Message: w.Message, Example: example(w.Example), Advice: r.advice(w.ID),
		}})
	}
}

// first cuts a list to its bound, with a note.
func first[T any](r *reporter, what string, all []T) []T {
	if len(all) > maxRemarks {
		r.note("Only the first %d of %d %s are listed.", maxRemarks, len(all), what)
	}
	return all[:min(len(all), maxRemarks)]
}

func (r *reporter) finding(f compat.Finding) Finding {
	return Finding{ErrorType: f.ErrorType, Path: f.Path, Field: f.Field, Precaution: f.Precaution, Remark: Remark{
		Direction: f.Direction, Version: f.Version, Line: f.Position.Line, Column: f.Position.Column,
		Message: cmp.Or(f.Cause, f.Message), Example: example(f.Example), Advice: r.advice(f.ErrorType),
	}}
}

// whoBreaks claims no more than an example has shown.
func (r *reporter) whoBreaks(f compat.Finding) string {
	reader, writer := "the new schema", cmp.Or(r.options.Names[f.Version], fmt.Sprint("version ", f.Version))
	if f.Direction == compat.OldReadsNew {
		reader, writer = writer, reader
	}
	switch {
	case f.Example == nil:
		return fmt.Sprintf("The rules do not let consumers on %s read records written with %s.", reader, writer)
	case f.Example.Seen != "":
		return fmt.Sprintf("Consumers on %s misread records written with %s.", reader, writer)
	default:
		return fmt.Sprintf("Consumers on %s cannot read records written with %s.", reader, writer)
	}
}

func example(e *compat.Example) *Example {
	if e == nil || !jsontext.Value(e.JSON).IsValid() {
		return nil
	}
	shown := &Example{JSON: jsontext.Value(e.JSON), Bytes: e.Bytes, Type: e.Type, Rejection: e.Rejection}
	if seen := jsontext.Value(e.Seen); seen.IsValid() {
		shown.Seen = seen
	}
	return shown
}

// Locate names the file that a report's lines count in. A remark without a line
// gets the first.
func (report *Report) Locate(file string) {
	locate := func(r *Remark) { r.File, r.Line = file, max(r.Line, 1) }
	for i := range report.Findings {
		locate(&report.Findings[i].Remark)
	}
	for i := range report.Warnings {
		locate(&report.Warnings[i].Remark)
	}
}
