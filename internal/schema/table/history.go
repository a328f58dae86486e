package table

import (
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
)

// Version is one schema in the history of a table.
type Version struct {
	Number int
	// Schema is nil for a version that is purged or cannot be parsed.
	Schema compat.Schema
	// Deleted is set for a soft-deleted version and a purged one.
	Deleted bool
	// Retracted is set if it was deleted before the subject went on.
	Retracted bool
	// Outline is the encoded outline of a purged version, if it had one.
	Outline string
}

// History is a subject's versions in the order in which they came.
type History []Version

// stepsPerColumn is what unfolding and evolving one column takes from a budget.
const stepsPerColumn = 4

// outline is a fresh tree each time, or nil if the version has no table.
func (v Version) outline(budget *compat.Budget) (root *column, findings []compat.Finding) {
	if v.Schema == nil {
		root = decodeOutline(v.Outline)
	} else {
		root, findings = unfold(v.Schema)
	}
	switch {
	case root != nil:
		for range root.descendants() {
			budget.Spend(stepsPerColumn)
		}
	case len(findings) > 0 && findings[len(findings)-1].ErrorType == tooLarge.ID:
		budget.Spend(stepsPerColumn * maxColumns)
	}
	return root, findings
}

// step is a table's move to one version.
type step struct {
	// at is the version's index in the history.
	at int
	// after has no root if the version has no table.
	before, after table
	// findings say why a table cannot make the move.
	findings []compat.Finding
	// refused lists the changes that findings are about.
	refused []change
}

func (s step) blocked() bool { return slices.ContainsFunc(s.findings, blocks) }

// advance tries to move a table to a version.
func (f Format) advance(t table, v Version, budget *compat.Budget) step {
	outline, findings := v.outline(budget)
	if outline == nil {
		return step{before: t, findings: findings}
	}
	next, changes := t.evolve(outline, v.Number, f.family())
	s := step{before: t, after: next, findings: f.badNames(outline)}
	if t.root != nil && slices.Contains(outline.passedOver, t.root.Name) {
		displaced := finding(messageDisplaced, &column{}, "is made of the first message, which is now %.80s and no longer %.80s.", outline.Name, t.root.Name)
		displaced.Version = t.version
		s.findings = append(s.findings, displaced)
		return s // Its fields against another message's would only mislead.
	}
	for _, c := range changes {
		if refusal := f.refuses(c); refusal.ErrorType != "" && (len(s.findings) < maxFindings || blocks(refusal) && !s.blocked()) {
			refusal.Version = t.version
			s.findings, s.refused = append(s.findings, refusal), append(s.refused, c)
		}
	}
	return s
}

// replay shows each step to take, which decides whether the table makes it, and
// returns the table at the end. It never makes a step that has no table. The ids
// of a step that is left out stay used, since somebody may have been given them.
func (f Format) replay(h History, budget *compat.Budget, take func(step) bool) (t table, err error) {
	for i, v := range h {
		s := f.advance(t, v, budget)
		if err := budget.Err(); err != nil {
			return table{}, err
		}
		if s.at = i; take(s) && s.after.root != nil {
			t = s.after
		} else if t.root != nil {
			t.lastID = max(t.lastID, s.after.lastID)
		}
	}
	return t, nil
}

// withdrawn reports whether a step leads to a version that the table could not
// take and that was deleted. Deleting is how such a mistake is undone, so later
// versions are not held to it.
func (h History) withdrawn(s step) bool {
	return h[s.at].Deleted && s.blocked()
}

// detours marks, by index, the retracted versions that the table could not take,
// if the subject then went on from the one before them. All other deleted
// versions count, so that a delete renumbers nothing.
func (f Format) detours(h History, budget *compat.Budget) (map[int]bool, error) {
	if !slices.ContainsFunc(h, func(v Version) bool { return v.Retracted }) {
		return nil, nil
	}
	var pending []int
	marked := map[int]bool{}
	_, err := f.replay(h, budget, func(s step) bool {
		if s.after.root == nil {
			return false
		}
		if h[s.at].Retracted && s.blocked() {
			pending = append(pending, s.at)
			return false
		}
		for _, at := range pending {
			marked[at] = !s.blocked()
		}
		pending = nil
		return true
	})
	return marked, err
}

// find is the index of the last version with a number, or -1. A number can
// occur twice, since that of a purged top version is given out again.
func (h History) find(number int) int {
	for i, v := range slices.Backward(h) {
		if v.Number == number {
			return i
		}
	}
	return -1
}

func decodeOutline(encoded string) *column {
	root := model.Decode[*column](encoded)
	if root != nil {
		root.setPaths()
	}
	return root
}

func (c *column) setPaths() {
	for _, child := range c.Children {
		child.path = join(c.path, child.Name)
		child.setPaths()
	}
}

// Outline is what a table needs to know of a schema once its text is gone, for
// [Version.Outline]. It is empty for a schema that has no table.
func Outline(schema compat.Schema) string {
	root, _ := unfold(schema)
	if root == nil {
		return ""
	}
	return model.Encode(root)
}
