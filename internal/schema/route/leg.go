package route

import (
	"context"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
)

// leg is the way from a state of the subject to a goal.
type leg struct {
	from Subject
	goal stage
	// mustOverlap demands a version with both the old fields and those that replace them.
	// Without one, their values would be lost on the way.
	mustOverlap bool
}

// find lists the leg's stages, with the goal last, and gives the subject after them. The list
// is nil if it finds no way.
func (l leg) find(ctx context.Context) ([]stage, Subject, error) {
	var starts []stage
	if expanded, ok := l.goal.expanded(ctx, l.from, isReplaced); ok {
		starts = append(starts, expanded)
	} else if l.mustOverlap {
		return nil, nil, nil
	}
	if !l.mustOverlap {
		starts = append(starts, l.goal)
	}
	for _, start := range starts {
		bridge, end, err := l.bridge(ctx, start)
		if err != nil {
			return nil, nil, err
		}
		if end != nil {
			return []stage{bridge, l.goal}, end, nil
		}
	}
	for _, ramp := range l.ramps(ctx) {
		if l.mustOverlap && len(ramp) == 1 {
			continue
		}
		if end, err := walk(ctx, l.from, ramp...); end != nil || err != nil {
			return ramp, end, err
		}
	}
	return nil, nil, nil
}

// walk gives the subject after some stages, or nil if it refuses any. Every stage of a route has passed here.
func walk(ctx context.Context, subject Subject, stages ...stage) (Subject, error) {
	for _, s := range stages {
		ok, err := passes(s.schema, subject.History(), subject.Demand(ctx))
		if !ok || err != nil {
			return nil, err
		}
		subject, err = subject.After(ctx, s.schema)
		if err != nil {
			return nil, err
		}
	}
	return subject, nil
}

// bridge fixes a stage until the subject accepts it, and accepts the goal after it. end is the
// subject after both, or nil if no fix does that.
func (l leg) bridge(ctx context.Context, start stage) (bridge stage, end Subject, err error) {
	// The search for a fix stops at the first schema that meets the demands, so that is the last one seen here.
	var last compat.Schema
	reachesGoal := func(candidate compat.Schema) (met bool, repairs []compat.Repair, err error) {
		last = candidate
		end, repairs, err = l.reach(ctx, candidate)
		return end != nil, repairs, err
	}
	demands := []compat.Demand{l.from.Demand(ctx), reachesGoal}

	if asItIs, err := passes(start.schema, l.from.History(), demands...); asItIs || err != nil {
		return start, end, err
	}
	fix, err := compat.Mend(ctx, start.schema, l.from.History(), demands...)
	if fix == nil || err != nil {
		return stage{}, nil, err
	}
	return start.then(last, fix.Description), end, nil
}

// reach gives the subject after a candidate and the goal, if it accepts them. If the format
// refuses the goal, it proposes fixes of the candidate.
func (l leg) reach(ctx context.Context, candidate compat.Schema) (Subject, []compat.Repair, error) {
	history := l.from.History()
	history.Versions = []compat.Version{{Schema: candidate}}
	findings, err := compat.Check(l.goal.schema, history)
	if err != nil {
		return nil, nil, err
	}
	if len(findings) > 0 {
		repairs, err := l.repairs(candidate, history, findings[0].Direction)
		return nil, repairs, err
	}
	if slices.ContainsFunc(diff.Lineages(candidate, l.goal.schema), isRenumbered) {
		return nil, nil, nil
	}
	end, err := walk(ctx, l.from, stage{schema: candidate}, l.goal)
	return end, nil, err
}

// isRenumbered reports whether a field has moved to another number. The rules allow that, but
// no consumer could read the field on both sides of the move.
func isRenumbered(field diff.Lineage) bool {
	return field.Before != nil && field.Before.Number != field.After.Number
}

// repairs proposes fixes of a candidate that the goal fails against in a direction. A format
// only edits the new schema, so the two swap their roles.
func (l leg) repairs(candidate compat.Schema, history compat.History, failed compat.Direction) ([]compat.Repair, error) {
	explainer, ok := candidate.(compat.Explainer)
	if !ok {
		return nil, nil
	}
	swapped := compat.NewReadsOld
	if failed == compat.NewReadsOld {
		swapped = compat.OldReadsNew
	}
	return explainer.Repairs(compat.Comparison{
		Old:       l.goal.schema,
		Direction: swapped,
		Mutual:    len(history.Level.Directions()) > 1,
		Lenient:   history.Lenient,
		Budget:    history.Budget,
	})
}

// passes reports whether a schema is compatible with a history and meets all demands.
func passes(schema compat.Schema, history compat.History, demands ...compat.Demand) (bool, error) {
	if findings, err := compat.Check(schema, history); len(findings) > 0 || err != nil {
		return false, err
	}
	for _, demand := range demands {
		if met, _, err := demand(schema); !met || err != nil {
			return false, err
		}
	}
	return true, nil
}
