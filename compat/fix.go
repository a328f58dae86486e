package compat

import (
	"context"
	"iter"
	"slices"
	"strings"
)

// Repair is a fix: the whole source text of a schema, changed only where it has to be. The
// author's other edits, comments and layout are kept.
type Repair struct {
	// Description says what to do in the imperative, without a full stop.
	Description string
	Text        string
	// Revert is set when the fix, or a part of it, only undoes an edit by the author.
	Revert bool
	// Safe is set when the whole fix meets the definition of [SafeFix].
	Safe bool
}

// Safety says how far a fix can be trusted without reading it.
type Safety string

// The kinds of fix, from the one that can be trusted most.
const (
	// SafeFix only adds. It invents no value, guesses no intent, and removes nothing
	// that the author wrote: a null default, a reservation, a symbol that is kept.
	SafeFix Safety = "safe"
	// GuessFix may be what the author meant: an alias, a typed default, a wider union.
	GuessFix Safety = "guess"
	// RevertFix puts a part of the schema back as it was.
	RevertFix Safety = "revert"
)

// safeties lists the kinds of fix in the order in which they are preferred.
var safeties = []Safety{SafeFix, GuessFix, RevertFix}

// Safety is the kind of the fix. One that claims nothing is a guess.
func (r Repair) Safety() Safety {
	switch {
	case r.Revert:
		return RevertFix
	case r.Safe:
		return SafeFix
	default:
		return GuessFix
	}
}

// maxAttempts is the most fixes that the search for one kind of fix parses and checks.
const maxAttempts = 32

// bytesPerStep is how much parsed text counts as one step of the budget.
const bytesPerStep = 4

// Demand is a condition that a fix must meet besides compatibility with the history. For a
// schema that does not meet it, it may propose fixes of its own.
type Demand func(Schema) (met bool, repairs []Repair, err error)

// Mend searches for a fix that passes [Check] against the history and meets all demands.
// It prefers a safe fix to a guess, and a guess to a revert. It returns nil if it finds
// none, or if the schema needs none.
func Mend(ctx context.Context, schema Schema, h History, demands ...Demand) (*Repair, error) {
	for fix, err := range Fixes(ctx, schema, h, demands...) {
		if err != nil {
			return nil, err
		}
		return &fix, nil
	}
	return nil, nil
}

// Fixes is [Mend] with its alternatives: it yields the best fix of each [Safety] that has
// one, the safest first. An error ends the sequence.
func Fixes(ctx context.Context, schema Schema, h History, demands ...Demand) iter.Seq2[Repair, error] {
	return func(yield func(Repair, error) bool) {
		history, err := h.validated()
		if err != nil {
			yield(Repair{}, err)
			return
		}
		search := fixSearch{history: history, demands: demands, judged: map[string]*candidate{}}
		for _, safety := range safeties {
			search.wanted = safety
			search.tried = map[string]bool{schema.Source().Text: true}
			fix, err := search.from(ctx, schema, nil)
			if err != nil {
				yield(Repair{}, err)
				return
			}
			if fix != nil && !yield(*fix, nil) {
				return
			}
		}
	}
}

// fixSearch is a depth-first search for a fix. One fix may not be enough: once a
// schema passes against one version or direction, it may fail against the next.
type fixSearch struct {
	history History
	demands []Demand
	// wanted is the kind of fix being searched for. Safer steps may be part of it.
	wanted Safety
	// tried holds the texts met in the search for that kind, so that it never goes
	// in a circle.
	tried map[string]bool
	// judged holds the texts checked so far, so that no search repeats another's work.
	judged map[string]*candidate
}

// candidate is a text that has been checked, with the fixes proposed for it.
type candidate struct {
	schema  Schema
	passes  bool
	repairs []Repair
}

// from checks a schema and, if it fails, tries each proposed fix in turn. steps are the
// fixes that led from the author's schema to this one.
func (s *fixSearch) from(ctx context.Context, schema Schema, steps []Repair) (*Repair, error) {
	text := schema.Source().Text
	if s.judged[text] == nil {
		passes, repairs, err := s.judge(schema)
		if err != nil {
			return nil, err
		}
		s.judged[text] = &candidate{schema: schema, passes: passes, repairs: repairs}
	}
	if s.judged[text].passes {
		if fix := combine(steps); fix != nil && fix.Safety() == s.wanted {
			return fix, nil
		}
		return nil, nil
	}
	for _, repair := range s.judged[text].repairs {
		tooRisky := slices.Index(safeties, repair.Safety()) > slices.Index(safeties, s.wanted)
		if tooRisky || s.tried[repair.Text] || len(s.tried) > maxAttempts {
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
	if known := s.judged[src.Text]; known != nil {
		return s.from(ctx, known.schema, steps)
	}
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
	fix := Repair{Text: steps[len(steps)-1].Text, Safe: true}
	descriptions := make([]string, len(steps))
	for i, step := range steps {
		descriptions[i] = step.Description
		fix.Revert = fix.Revert || step.Revert
		fix.Safe = fix.Safe && step.Safety() == SafeFix
	}
	fix.Description = strings.Join(descriptions, "; ")
	return &fix
}
