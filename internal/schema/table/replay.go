package table

import (
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
)

// step is what would happen if a table moved to one version.
type step struct {
	// index is the version's place in the history.
	index int
	// after does not exist if the version has no table.
	before, after state
	// findings say what the format refuses, and refused lists the changes behind them.
	findings []compat.Finding
	refused  []change
}

// blocked reports whether no statements can bring the table to the version.
func (s step) blocked() bool { return slices.ContainsFunc(s.findings, blocks) }

// advance works out the step from a table to a version.
func (f Format) advance(t state, v Version, budget *compat.Budget) step {
	outline, findings := v.outline(budget)
	if outline == nil {
		return step{before: t, findings: findings}
	}
	next, changes := t.evolve(outline, v.Number, f, budget)
	f.markOptionalParents(outline, false)
	s := step{before: t, after: next, findings: f.badNames(outline)}
	if t.exists() && slices.Contains(outline.otherRoots, t.root.Name) {
		displaced := tableFinding(messageDisplaced,
			"is made of the first message, which is now %.80s and no longer %.80s.", outline.Name, t.root.Name)
		displaced.Version = t.version
		s.findings = append(s.findings, displaced)
		// The changes compare two unrelated messages, so they would only mislead.
		return s
	}
	for _, c := range changes {
		refusal, refused := f.refuses(c)
		if !refused {
			continue
		}
		// A full list still takes its first blocking finding, or the step would not count as blocked.
		full := len(s.findings) >= maxFindings
		if full && (!blocks(refusal) || s.blocked()) {
			continue
		}
		refusal.Version = t.version
		s.findings = append(s.findings, refusal)
		s.refused = append(s.refused, c)
	}
	return s
}

// replay moves a table through a history and returns it as it is at the end. It calls
// accept for every version, and skips those that accept rejects or that have no table.
// The ids of a skipped version stay used, since somebody may have been given them.
func (f Format) replay(h History, budget *compat.Budget, accept func(step) bool) (state, error) {
	var t state
	for i, v := range h {
		s := f.advance(t, v, budget)
		if err := budget.Err(); err != nil {
			return state{}, err
		}
		s.index = i
		if accept(s) && s.after.exists() {
			t = s.after
		} else if t.exists() {
			t.lastID = max(t.lastID, s.after.lastID)
		}
	}
	return t, nil
}

// deletedAndBlocked reports whether a step leads to a version that the table could
// not take and that was deleted. Deleting is how users undo such a mistake, so later
// versions are not compared with it.
func (h History) deletedAndBlocked(s step) bool {
	return h[s.index].Deleted && s.blocked()
}

// skippedVersions gives the indexes of the versions that a table's ids ignore. Those
// are retracted versions that the table could not take, if the next version fits the
// table as it was before them. All other deleted versions count, so that a delete
// renumbers nothing.
func (f Format) skippedVersions(h History, budget *compat.Budget) (map[int]bool, error) {
	if !slices.ContainsFunc(h, func(v Version) bool { return v.Retracted }) {
		return nil, nil
	}
	var undecided []int
	skipped := map[int]bool{}
	_, err := f.replay(h, budget, func(s step) bool {
		if !s.after.exists() {
			return false
		}
		if h[s.index].Retracted && s.blocked() {
			undecided = append(undecided, s.index)
			return false
		}
		for _, i := range undecided {
			skipped[i] = !s.blocked()
		}
		undecided = nil
		return true
	})
	return skipped, err
}
