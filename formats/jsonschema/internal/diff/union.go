package diff

import (
	"slices"

	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
)

// unwrap compares a Combined node with a node of another kind. They fit if any one
// branch does.
func (c *comparer) unwrap(self, w, r *graph.Node) bool {
	switch {
	case unwrapsAsReader(r):
		return slices.ContainsFunc(r.Branches, func(branch *graph.Node) bool {
			return c.try(self, Step{Way: Branch, Writer: w, Reader: branch})
		})
	case unwrapsAsWriter(w):
		return slices.ContainsFunc(w.Branches, func(branch *graph.Node) bool {
			return c.try(branch, Step{Way: Branch, Writer: branch, Reader: r})
		})
	}
	return false
}

// unwrapsAsReader reports whether a reader accepts all that one of its branches accepts.
func unwrapsAsReader(r *graph.Node) bool {
	return r.Kind == graph.Combined && (r.Single || r.Operator != graph.AllOf)
}

// unwrapsAsWriter reports whether all that a writer allows satisfies each of its
// branches.
func unwrapsAsWriter(w *graph.Node) bool {
	return w.Kind == graph.Combined && (w.Single || w.Operator == graph.AllOf)
}

// changedKind reports TYPE_CHANGED. If one side is Combined, the causes are the
// findings against its most similar branch.
func (c *comparer) changedKind(self, w, r *graph.Node) bool {
	if c.verdictOnly {
		return false
	}
	f := Finding{Rule: TypeChanged, Writer: w, Reader: r, wrote: describe(w), reads: describe(r)}
	switch {
	case !c.Causes:
	case unwrapsAsReader(r):
		if i := c.closest(w, r.Branches); i >= 0 {
			f.Causes = c.findingsBetween(self, w, r.Branches[i])
		}
	case unwrapsAsWriter(w):
		if i := c.closest(r, w.Branches); i >= 0 {
			f.Causes = c.findingsBetween(w.Branches[i], w.Branches[i], r)
		}
	}
	return c.report(f)
}

// combinations compares two Combined nodes: their operators, their numbers of
// branches, and then the branches themselves.
func (c *comparer) combinations(w, r *graph.Node) bool {
	if w.Operator != r.Operator && !widens(w, r) {
		if c.verdictOnly {
			return false
		}
		return c.report(Finding{Rule: CombinedChanged, Writer: w, Reader: r, wrote: describe(w), reads: describe(r)})
	}
	// countRule is the rule, if any, that the number of branches alone breaks.
	var countRule *Rule
	switch more := len(r.Branches) - len(w.Branches); {
	case more > 0 && r.Operator == graph.AllOf:
		countRule = ProductExtended
	case more < 0 && w.Operator != graph.AllOf:
		countRule = SumNarrowed
	}
	if countRule != nil && c.verdictOnly {
		return false
	}
	m := matching{comparer: c, writer: w.Branches, reader: r.Branches}
	complete := m.run()
	if complete && countRule == nil || c.verdictOnly {
		return complete
	}
	f := Finding{Writer: w, Reader: r}
	var causes []Finding
	if c.Causes {
		f.Unmatched.Writer, f.Unmatched.Reader = m.unmatched()
		causes = c.unionCauses(&f)
	}
	if countRule != nil {
		f.Rule = countRule
		c.report(f)
	}
	if !complete {
		f.Rule = BranchesChanged
		f.Causes = causes
		c.report(f)
	}
	return false
}

// widens reports whether Confluent allows a change of operator, as it does where the
// reader's operator accepts at least what the writer's does.
func widens(w, r *graph.Node) bool {
	fromSingle := w.Single && (r.Single || r.Operator == graph.OneOf)
	allOfToSingle := w.Operator == graph.AllOf && r.Single
	return r.Operator == graph.AnyOf || fromSingle || allOfToSingle
}

// matching is a bipartite matching that gives each writer branch a reader branch of
// its own. It compares pairs only when it needs them, so branches that kept their
// order or their text take linear time. Its methods take branches by index.
type matching struct {
	*comparer
	writer, reader []*graph.Node
	// owner holds, for each reader branch, the index of its writer branch plus one, or 0
	// if it is free.
	owner []int
	tried map[[2]int]bool
	// byFingerprint finds a reader branch by its fingerprint. Only a long union has it.
	byFingerprint map[uint64]int
}

// run matches greedily first, and then looks for augmenting paths. It reports whether
// every branch of the shorter side has a partner.
func (m *matching) run() bool {
	m.owner = make([]int, len(m.reader))
	var waiting []int
	next := 0
	for w := range m.writer {
		if r := m.free(w, m.identicalBranch(w, next)); r >= 0 {
			m.owner[r] = w + 1
			next = r + 1
		} else {
			waiting = append(waiting, w)
		}
	}
	// missing is how many more pairs the shorter side needs.
	missing := min(len(m.writer), len(m.reader)) - len(m.writer) + len(waiting)
	var visited []bool
	for _, w := range waiting {
		if missing == 0 {
			break
		}
		if visited == nil { // What a failed search has visited stays a dead end.
			visited = make([]bool, len(m.reader))
		}
		if m.augment(w, visited) {
			missing--
			visited = nil
		}
	}
	return missing == 0
}

// identicalBranch returns the reader branch that is written like a writer branch, or
// else the given guess. It is the best place to start looking for a partner.
func (m *matching) identicalBranch(w, guess int) int {
	const short = 8
	if len(m.reader) > short && m.byFingerprint == nil && m.spend(len(m.reader)/2) {
		m.byFingerprint = make(map[uint64]int, len(m.reader))
		for r, branch := range m.reader {
			m.byFingerprint[branch.Fingerprint()] = r
		}
	}
	if r, ok := m.byFingerprint[m.writer[w].Fingerprint()]; ok {
		return r
	}
	return guess
}

// free returns a free reader branch that fits a writer branch, or -1. It starts at
// from and wraps around.
func (m *matching) free(w, from int) int {
	for i := range m.reader {
		if i%32 == 31 && !m.spend(1) {
			break
		}
		if r := (from + i) % len(m.reader); m.owner[r] == 0 && m.fits(w, r, false) {
			return r
		}
	}
	return -1
}

// augment looks for an augmenting path: it finds a writer branch a partner by moving
// other writer branches to other partners.
func (m *matching) augment(w int, visited []bool) bool {
	for r := range m.reader {
		if r%32 == 31 && !m.spend(1) {
			break
		}
		if visited[r] || m.owner[r] == w+1 || !m.fits(w, r, true) {
			continue
		}
		visited[r] = true
		if m.owner[r] == 0 || m.augment(m.owner[r]-1, visited) {
			m.owner[r] = w + 1
			return true
		}
	}
	return false
}

// fits compares two branches. It remembers a costly failure, and with keepFit a costly
// fit too, so that nested unions are not compared twice on each level.
func (m *matching) fits(w, r int, keepFit bool) bool {
	if fits, ok := m.tried[[2]int{w, r}]; ok {
		m.spend(1)
		return fits
	}
	before := m.steps
	fits := m.try(m.writer[w], Step{Way: Branch, Writer: m.writer[w], Reader: m.reader[r]})
	// A cheap verdict is quicker to repeat than to remember.
	if m.steps-before > 4 && (keepFit || !fits) {
		if m.tried == nil {
			m.tried = map[[2]int]bool{}
		}
		m.tried[[2]int{w, r}] = fits
	}
	return fits
}

// unmatched lists the branches of each side that have no partner.
func (m *matching) unmatched() (writer, reader []*graph.Node) {
	matched := make([]bool, len(m.writer)+1)
	for r, owner := range m.owner {
		matched[owner] = true
		if owner == 0 {
			reader = append(reader, m.reader[r])
		}
	}
	for w, branch := range m.writer {
		if !matched[w+1] {
			writer = append(writer, branch)
		}
	}
	return writer, reader
}
