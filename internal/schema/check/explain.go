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

// maxListed is the most findings that a report lists, and also the most warnings.
const maxListed = 100

// Options tunes a report. The zero value is fine.
type Options struct {
	// Steps is the work budget of each part; [DefaultSteps] if 0.
	Steps int
	// Names says, by number, what to call old versions in place of "version 3".
	Names map[int]string
}

// Report explains the verdict in full.
func (v *Verdict) Report(ctx context.Context, o Options) Report {
	r := newReporter(v, o)
	r.addFindings(ctx)
	r.addFixes(ctx, true)
	r.addRoute(ctx)
	r.addWarnings(ctx)
	return r.report
}

// Refusals is [Verdict.Report] without the search for warnings, alternative fixes and a route.
func (v *Verdict) Refusals(ctx context.Context, o Options) Report {
	r := newReporter(v, o)
	r.addFindings(ctx)
	r.addFixes(ctx, false)
	return r.report
}

// Remarks is [Verdict.Report] without the search for fixes and a route.
func (v *Verdict) Remarks(ctx context.Context, o Options) Report {
	r := newReporter(v, o)
	r.addFindings(ctx)
	r.addWarnings(ctx)
	return r.report
}

// Brief is [Verdict.Remarks] with the findings as the rules give them, without causes, examples or a remedy.
func (v *Verdict) Brief(ctx context.Context, o Options) Report {
	r := newReporter(v, o)
	r.listFindings(v.Findings)
	r.addWarnings(ctx)
	return r.report
}

// reporter fills in a report, one part after another.
type reporter struct {
	verdict *Verdict
	options Options
	report  Report
}

func newReporter(v *Verdict, o Options) *reporter {
	report := Report{Compatible: v.Compatible(), Level: v.History.Level}
	return &reporter{verdict: v, options: o, report: report}
}

// freshCase is the verdict's case with a new budget, for one part of the report.
func (r *reporter) freshCase(ctx context.Context) Case {
	return r.verdict.newCase(ctx, r.options.Steps)
}

// advice is what the rule with an id recommends in general.
func (r *reporter) advice(id string) string {
	return r.verdict.caseWith(nil).rule(id).Fix
}

// completed reports whether the search for one part of the report ended without an
// error. If not, it adds a note that says so.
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

// addFindings explains why the schema is refused, if it is, and names a setting that would pass it.
func (r *reporter) addFindings(ctx context.Context) {
	if r.verdict.Compatible() {
		return
	}
	formatFindings := r.explainedFindings(ctx)
	r.listFindings(formatFindings)
	if len(r.verdict.Breached) > 0 {
		return // No setting of the subject gets past a floor.
	}
	remedy, err := r.freshCase(ctx).remedy(ctx, r.verdict.Schema, formatFindings)
	if r.completed("a setting that passes", err) {
		r.report.Remedy = remedy
	}
}

// listFindings adds the format's findings, and then the objections.
func (r *reporter) listFindings(formatFindings []compat.Finding) {
	all := slices.Concat(formatFindings, r.verdict.Objections)
	for i, f := range truncate(r, "findings", all) {
		finding := r.finding(f)
		if i < len(formatFindings) {
			finding.Breaks = r.whoBreaks(f)
		}
		r.report.Findings = append(r.report.Findings, finding)
	}
}

// addFixes searches for the safest fix of a refused schema, and on request for its alternatives.
func (r *reporter) addFixes(ctx context.Context, withAlternatives bool) {
	if r.verdict.Compatible() {
		return
	}
	var fixes []Fix
	part := "a fix"
	for fix, err := range r.freshCase(ctx).Fixes(ctx) {
		if !r.completed(part, err) {
			break
		}
		fix = r.verdict.doubtNewNumbers(ctx, fix)
		if !slices.ContainsFunc(fixes, func(f Fix) bool { return f.Schema == fix.Text }) {
			fixes = append(fixes, Fix{Description: fix.Description, Safety: fix.Safety(), Schema: fix.Text, Revert: fix.Revert})
		}
		if !withAlternatives {
			break
		}
		part = "other fixes"
	}
	r.report.SetFixes(fixes)
}

// explainedFindings gives the format's findings with causes and examples. It falls back
// on the plain findings if the search fails or finds nothing. The latter happens when
// the author's text passes and only its normalized form is refused.
func (r *reporter) explainedFindings(ctx context.Context) []compat.Finding {
	if len(r.verdict.Findings) == 0 {
		return nil
	}
	explained, err := compat.Explain(r.verdict.Sent, r.freshCase(ctx).History)
	if !r.completed("examples", err) || len(explained) == 0 {
		return r.verdict.Findings
	}
	return explained
}

func (r *reporter) addWarnings(ctx context.Context) {
	r.report.Notes = append(r.report.Notes, r.verdict.gaps...)
	result, err := r.freshCase(ctx).review(ctx)
	if !r.completed("warnings", err) {
		return
	}
	r.report.Notes = append(r.report.Notes, result.Notes...)
	for _, w := range truncate(r, "warnings", result.Warnings) {
		r.report.Warnings = append(r.report.Warnings, r.warning(w))
	}
}

// truncate cuts a list to maxListed entries, and adds a note if it was longer.
func truncate[T any](r *reporter, what string, all []T) []T {
	if len(all) <= maxListed {
		return all
	}
	r.note("Only the first %d of %d %s are listed.", maxListed, len(all), what)
	return all[:maxListed]
}

func (r *reporter) finding(f compat.Finding) Finding {
	return Finding{
		ErrorType:  f.ErrorType,
		Path:       f.Path,
		Field:      f.Field,
		Precaution: f.Precaution,
		Remark: Remark{
			Direction: f.Direction,
			Version:   f.Version,
			Line:      f.Position.Line,
			Column:    f.Position.Column,
			Message:   cmp.Or(f.Cause, f.Message),
			Example:   example(f.Example),
			Advice:    r.advice(f.ErrorType),
		},
	}
}

func (r *reporter) warning(w compat.Warning) Warning {
	return Warning{
		ID:   w.ID,
		Path: w.Path,
		Remark: Remark{
			Direction: w.Direction,
			Version:   w.Version,
			Line:      w.Position.Line,
			Column:    w.Position.Column,
			Message:   w.Message,
			Example:   example(w.Example),
			Advice:    r.advice(w.ID),
		},
	}
}

// whoBreaks says which consumers a finding affects. It says that they misread or cannot
// read records only if an example has shown that.
func (r *reporter) whoBreaks(f compat.Finding) string {
	reader := "the new schema"
	writer := cmp.Or(r.options.Names[f.Version], fmt.Sprintf("version %d", f.Version))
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

// example converts a format's example. It leaves out invalid JSON, which would make
// the whole report fail to encode.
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

// Locate sets the file of all findings and warnings. Those without a line get line 1.
func (r *Report) Locate(file string) {
	locate := func(remark *Remark) {
		remark.File = file
		remark.Line = max(remark.Line, 1)
	}
	for i := range r.Findings {
		locate(&r.Findings[i].Remark)
	}
	for i := range r.Warnings {
		locate(&r.Warnings[i].Remark)
	}
}
