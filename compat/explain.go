package compat

import (
	"context"
	"slices"
	"strings"
)

// Explainer is a [Schema] that can show what breaks and propose fixes. Each method takes
// the receiver as the new schema, and limits its work and the size of its examples however
// large the schemas are. Against an old schema of another format there is one finding, and
// there are no fixes or warnings.
type Explainer interface {
	// Explain gives the findings of [Schema.Compare] with their causes and,
	// where one can be proven, an example record.
	Explain(c Comparison) ([]Finding, error)
	// Repairs proposes fixes that remove the findings of [Schema.Compare], all of them
	// where it can. The fix closest to what the author meant comes first. The fixes are
	// not checked; [Mend] checks them.
	Repairs(c Comparison) ([]Repair, error)
	// Warn lists the risks of the change that Compare does not report.
	Warn(c Comparison) ([]Warning, error)
	// Lint lists the risks in the schema itself, without comparing it to another.
	Lint(o LintOptions) []Warning
}

// LintOptions describes how a schema is about to be registered.
type LintOptions struct {
	// First is set for a subject's first version.
	First bool
	// Normalize is set when the normalized text will be stored.
	Normalize bool
}

// Repair is a fix: the whole source text of a schema, changed only where it has to be. The
// author's other edits, comments and layout are kept.
type Repair struct {
	// Description says what to do in the imperative, without a full stop.
	Description string
	Text        string
	// Revert is set when the fix, or a part of it, only undoes an edit by the author.
	Revert bool
}

// Warnings lists the warnings about the schema itself and about its changes from the
// versions that the level covers, each ID once per path. At level NONE it compares with
// the latest version, as BACKWARD does.
func Warnings(schema Schema, h History, normalize bool) ([]Warning, error) {
	h, err := h.validated()
	if err != nil {
		return nil, err
	}
	explainer, ok := schema.(Explainer)
	if !ok {
		return nil, nil
	}
	if h.Level == None {
		h.Level = Backward
	}
	all := explainer.Lint(LintOptions{First: len(h.Versions) == 0, Normalize: normalize})
	type warningKey struct{ id, path string }
	seen := map[warningKey]bool{}
	for _, old := range h.covered() {
		if !sameFormat(schema, old.Schema) {
			continue
		}
		for _, direction := range h.Level.Directions() {
			found, err := explainer.Warn(h.comparison(old, direction))
			if err != nil {
				return nil, err
			}
			for _, warning := range found {
				key := warningKey{id: warning.ID, path: warning.Path}
				if seen[key] {
					continue
				}
				seen[key] = true
				warning.Direction = direction
				warning.Version = old.Number
				all = append(all, warning)
			}
		}
	}
	return all, nil
}

// maxAttempts is the most fixes that one call of Mend parses and checks.
const maxAttempts = 32

// bytesPerStep is how much parsed text counts as one step of the budget.
const bytesPerStep = 4

// Demand is a condition that a fix must meet besides compatibility with the history. For a
// schema that does not meet it, it may propose fixes of its own.
type Demand func(Schema) (met bool, repairs []Repair, err error)

// Mend searches for a fix that passes [Check] against the history and meets all demands.
// It returns nil if it finds none, or if the schema needs none.
func Mend(ctx context.Context, schema Schema, h History, demands ...Demand) (*Repair, error) {
	h, err := h.validated()
	if err != nil {
		return nil, err
	}
	search := fixSearch{
		history: h,
		demands: demands,
		tried:   map[string]bool{schema.Source().Text: true},
	}
	return search.from(ctx, schema, nil)
}

// fixSearch is a depth-first search for a fix. One fix may not be enough: once a
// schema passes against one version or direction, it may fail against the next.
type fixSearch struct {
	history History
	demands []Demand
	// tried holds the texts seen so far, so that the search never goes in a circle.
	tried map[string]bool
}

// from checks a schema and, if it fails, tries each proposed fix in turn. steps are the
// fixes that led from the author's schema to this one.
func (s *fixSearch) from(ctx context.Context, schema Schema, steps []Repair) (*Repair, error) {
	passes, repairs, err := s.judge(schema)
	if err != nil {
		return nil, err
	}
	if passes {
		return combine(steps), nil
	}
	for _, repair := range repairs {
		if s.tried[repair.Text] || len(s.tried) > maxAttempts {
			continue
		}
		s.tried[repair.Text] = true
		fix, err := s.attempt(ctx, schema, append(slices.Clip(steps), repair))
		if fix != nil || err != nil {
			return fix, err
		}
	}
	return nil, nil
}

// judge reports whether a schema passes. If it does not, judge proposes fixes for the
// first comparison or demand that it fails.
func (s *fixSearch) judge(schema Schema) (passes bool, repairs []Repair, err error) {
	findings, err := Check(schema, s.history)
	if err != nil {
		return false, nil, err
	}
	if len(findings) > 0 {
		repairs, err = s.repairs(schema, findings[0])
		return false, repairs, err
	}
	for _, demand := range s.demands {
		if met, repairs, err := demand(schema); !met || err != nil {
			return false, repairs, err
		}
	}
	return true, nil, nil
}

// repairs asks the schema for fixes against the version and direction of a finding.
func (s *fixSearch) repairs(schema Schema, finding Finding) ([]Repair, error) {
	versions := s.history.Versions
	i := slices.IndexFunc(versions, func(v Version) bool { return v.Number == finding.Version })
	old := versions[i]
	explainer, ok := schema.(Explainer)
	if !ok || !sameFormat(schema, old.Schema) {
		return nil, nil
	}
	return explainer.Repairs(s.history.comparison(old, finding.Direction))
}

// attempt parses the text of the last step and continues the search from it.
func (s *fixSearch) attempt(ctx context.Context, before Schema, steps []Repair) (*Repair, error) {
	src := before.Source()
	src.Text = steps[len(steps)-1].Text
	if !s.history.Budget.Spend(len(src.Text) / bytesPerStep) {
		return nil, s.history.Budget.Err()
	}
	schema, err := before.Format().Parse(ctx, src)
	if err != nil {
		// A fix that does not parse is skipped. Only cancellation ends the search.
		return nil, ctx.Err()
	}
	return s.from(ctx, schema, steps)
}

// combine merges a chain of fixes into one, which has the last text and all the
// descriptions. It returns nil for an empty chain.
func combine(steps []Repair) *Repair {
	if len(steps) == 0 {
		return nil
	}
	fix := Repair{Text: steps[len(steps)-1].Text}
	descriptions := make([]string, len(steps))
	for i, step := range steps {
		descriptions[i] = step.Description
		fix.Revert = fix.Revert || step.Revert
	}
	fix.Description = strings.Join(descriptions, "; ")
	return &fix
}
