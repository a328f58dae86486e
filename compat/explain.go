package compat

import (
	"context"
	"slices"
	"strings"
)

// Explainer is a [Schema] that can show and repair what breaks. Each method
// takes the schema as the new one, and bounds its work and its examples
// whatever the schemas ask for. Against an old schema of another format there
// is one finding, and there are no repairs or warnings.
type Explainer interface {
	// Explain gives the findings of [Schema.Compare] with their causes and,
	// where one can be proven, an example record.
	Explain(c Comparison) ([]Finding, error)
	// Repairs proposes texts that remove the findings of [Schema.Compare], all
	// of them where it can, the one closest to the author's meaning first.
	// They are unchecked; [Mend] checks them.
	Repairs(c Comparison) ([]Repair, error)
	// Warn lists the harm that Compare lets through.
	Warn(c Comparison) ([]Warning, error)
	// Lint lists the harm in the schema on its own.
	Lint(o LintOptions) []Warning
}

// LintOptions describes how a schema is about to be registered.
type LintOptions struct {
	// First is set for a subject's first version.
	First bool
	// Normalize is set when the normalized text will be stored.
	Normalize bool
}

// Repair is the whole source text of a schema with some spots changed, and all
// other edits, comments and layout kept.
type Repair struct {
	// Description says what to do in the imperative, without a full stop.
	Description string
	Text        string
	// Revert is set when a spot was only put back as it was.
	Revert bool
}

// Warnings lists the harm that the schema does on its own and against the
// versions that the level covers, each ID once per path. At level NONE it
// looks backward at the latest version.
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
	seen := map[[2]string]bool{}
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
				if key := [2]string{warning.ID, warning.Path}; !seen[key] {
					seen[key] = true
					warning.Direction, warning.Version = direction, old.Number
					all = append(all, warning)
				}
			}
		}
	}
	return all, nil
}

// maxAttempts bounds the texts that Mend parses and checks.
const maxAttempts = 32

// Demand is something that a repair must meet besides the history. For a schema
// that falls short, it may propose repairs of its own.
type Demand func(Schema) (met bool, repairs []Repair, err error)

// Mend searches for a repair that passes [Check] against the whole history and
// meets all demands. It returns nil if it finds none, or if the schema needs
// none.
func Mend(ctx context.Context, schema Schema, h History, demands ...Demand) (*Repair, error) {
	h, err := h.validated()
	if err != nil {
		return nil, err
	}
	search := mending{history: h, demands: demands, tried: map[string]bool{schema.Source().Text: true}}
	return search.from(ctx, schema, nil)
}

// mending is a depth-first search: a repair for one version or direction may
// uncover the findings of the next.
type mending struct {
	history History
	demands []Demand
	tried   map[string]bool
}

// from judges the schema that the steps have led to, and searches on from it.
func (m *mending) from(ctx context.Context, schema Schema, steps []Repair) (*Repair, error) {
	passes, repairs, err := m.judge(schema)
	if err != nil {
		return nil, err
	}
	if passes {
		return joined(steps), nil
	}
	for _, repair := range repairs {
		if m.tried[repair.Text] || len(m.tried) > maxAttempts {
			continue
		}
		m.tried[repair.Text] = true
		if fix, err := m.attempt(ctx, schema, append(slices.Clip(steps), repair)); fix != nil || err != nil {
			return fix, err
		}
	}
	return nil, nil
}

// judge passes a schema, or proposes repairs for the first thing that it fails.
func (m *mending) judge(schema Schema) (passes bool, repairs []Repair, err error) {
	findings, err := Check(schema, m.history)
	if err != nil {
		return false, nil, err
	}
	if len(findings) > 0 {
		repairs, err = m.repairs(schema, findings[0])
		return false, repairs, err
	}
	for _, demand := range m.demands {
		if met, repairs, err := demand(schema); !met || err != nil {
			return false, repairs, err
		}
	}
	return true, nil, nil
}

func (m *mending) repairs(schema Schema, clash Finding) ([]Repair, error) {
	versions := m.history.Versions
	old := versions[slices.IndexFunc(versions, func(v Version) bool { return v.Number == clash.Version })]
	explainer, ok := schema.(Explainer)
	if !ok || !sameFormat(schema, old.Schema) {
		return nil, nil
	}
	return explainer.Repairs(m.history.comparison(old, clash.Direction))
}

// attempt parses the text of the last step.
func (m *mending) attempt(ctx context.Context, before Schema, steps []Repair) (*Repair, error) {
	src := before.Source()
	src.Text = steps[len(steps)-1].Text
	if !m.history.Budget.Spend(len(src.Text) / 4) {
		return nil, m.history.Budget.Err()
	}
	schema, err := before.Format().Parse(ctx, src)
	if err != nil {
		return nil, ctx.Err() // A proposal that does not parse is only a dead end.
	}
	return m.from(ctx, schema, steps)
}

// joined makes one repair of several, and nil of none.
func joined(steps []Repair) *Repair {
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
