// Package explain turns a verdict into a report, and a report into text.
//
// A report adds to a verdict what is too costly for every registration: causes,
// proven examples, warnings and a fix. So it is made after the registry's view
// has ended, each part within a work budget of its own. A part that runs out is
// left out with a note; a report never changes its verdict.
//
// Schemas are full of users' text. Each renderer makes it safe for its own
// medium, and a report holds it as it is.
package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/review"
	"github.com/schemaregistry/schema-registry/internal/wire"
)

// maxRemarks bounds the findings of a report, and its warnings.
const maxRemarks = 100

// Options tunes a report. The zero value is fine.
type Options struct {
	// Steps is the work budget of each part; registry.DefaultSteps if 0.
	Steps int
	// Names has words for old versions in place of "version 3", by number.
	Names map[int]string
}

// Verdict explains a registry's verdict.
func Verdict(ctx context.Context, v *registry.Verdict, o Options) wire.Report {
	r := newReporter(v.Case(), o)
	r.refusals(ctx, v.Findings, v.Objections)
	r.warnings(ctx)
	return r.report
}

// Check judges a schema without a registry, and explains the verdict. It fails
// only if there is no verdict. The history's budget is not used.
func Check(ctx context.Context, c review.Case, o Options) (wire.Report, error) {
	r, judged := newReporter(c, o), c.Schema
	if c.Normalize {
		var err error
		if judged, err = review.Normalized(ctx, c.Schema); err != nil {
			return wire.Report{}, fmt.Errorf("the schema cannot be normalized: %w", err)
		}
	}
	findings, err := compat.Check(judged, r.budgeted(ctx).History)
	if err != nil {
		return wire.Report{}, err
	}
	objections, err := r.budgeted(ctx).Objections(ctx)
	if err != nil {
		return wire.Report{}, err
	}
	r.refusals(ctx, findings, objections.Findings)
	r.warnings(ctx)
	return r.report, ctx.Err()
}

type reporter struct {
	review.Case
	options Options
	report  wire.Report
}

func newReporter(c review.Case, o Options) *reporter {
	return &reporter{Case: c, options: o, report: wire.Report{Level: c.History.Level}}
}

// budgeted is the case with a fresh budget.
func (r *reporter) budgeted(ctx context.Context) review.Case {
	c := r.Case
	c.History.Budget = compat.NewBudget(ctx, cmp.Or(r.options.Steps, registry.DefaultSteps))
	return c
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
		if explained, err := compat.Explain(r.Schema, r.budgeted(ctx).History); r.completed("examples", err) && len(explained) > 0 {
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
		r.report.Fix = &wire.Fix{Description: fix.Description, Schema: fix.Text, Revert: fix.Revert}
	}
}

func (r *reporter) warnings(ctx context.Context) {
	result, err := r.budgeted(ctx).Review(ctx)
	if !r.completed("warnings", err) {
		return
	}
	for _, w := range first(r, "warnings", result.Warnings) {
		r.report.Warnings = append(r.report.Warnings, wire.Warning{ID: w.ID, Path: w.Path, Remark: wire.Remark{
			Direction: w.Direction, Version: w.Version, Line: w.Position.Line, Column: w.Position.Column,
			Message: w.Message, Example: example(w.Example), Advice: r.Rule(w.ID).Fix,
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

func (r *reporter) finding(f compat.Finding) wire.Finding {
	return wire.Finding{ErrorType: f.ErrorType, Path: f.Path, Field: f.Field, Precaution: f.Precaution, Remark: wire.Remark{
		Direction: f.Direction, Version: f.Version, Line: f.Position.Line, Column: f.Position.Column,
		Message: cmp.Or(f.Cause, f.Message), Example: example(f.Example), Advice: r.Rule(f.ErrorType).Fix,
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

func example(e *compat.Example) *wire.Example {
	if e == nil || !jsontext.Value(e.JSON).IsValid() {
		return nil
	}
	shown := &wire.Example{JSON: jsontext.Value(e.JSON), Bytes: e.Bytes, Type: e.Type, Rejection: e.Rejection}
	if seen := jsontext.Value(e.Seen); seen.IsValid() {
		shown.Seen = seen
	}
	return shown
}

// Locate names the file that a report's lines count in. A remark without a line
// gets the first.
func Locate(report *wire.Report, file string) {
	locate := func(r *wire.Remark) { r.File, r.Line = file, max(r.Line, 1) }
	for i := range report.Findings {
		locate(&report.Findings[i].Remark)
	}
	for i := range report.Warnings {
		locate(&report.Warnings[i].Remark)
	}
}
