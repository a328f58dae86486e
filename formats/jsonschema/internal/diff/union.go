package diff

import (
	"slices"

	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
)

// unwrap tries the branches of the one side that is Combined.
func (c *comparer) unwrap(self, w, r *graph.Node) bool {
	switch {
	case opensAsReader(r):
		return slices.ContainsFunc(r.Branches, func(branch *graph.Node) bool {
			return c.try(self, Step{Way: Branch, Writer: w, Reader: branch})
		})
	case opensAsWriter(w):
		return slices.ContainsFunc(w.Branches, func(branch *graph.Node) bool {
			return c.try(branch, Step{Way: Branch, Writer: branch, Reader: r})
		})
	}
	return false
}

func opensAsReader(r *graph.Node) bool {
	return r.Kind == graph.Combined && (r.Single || r.Operator != graph.AllOf)
}

func opensAsWriter(w *graph.Node) bool {
	return w.Kind == graph.Combined && (w.Single || w.Operator == graph.AllOf)
}

func (c *comparer) changedKind(self, w, r *graph.Node) bool {
	if c.trial {
		return false
	}
	f := Fault{Rule: TypeChanged, Writer: w, Reader: r, wrote: describe(w), reads: describe(r)}
	switch {
	case !c.Causes:
	case opensAsReader(r):
		if i := c.closest(w, r.Branches); i >= 0 {
			f.Causes = c.within(self, w, r.Branches[i])
		}
	case opensAsWriter(w):
		if i := c.closest(r, w.Branches); i >= 0 {
			f.Causes = c.within(w.Branches[i], w.Branches[i], r)
		}
	}
	return c.report(f)
}

func (c *comparer) combinations(w, r *graph.Node) bool {
	if w.Operator != r.Operator && !widens(w, r) {
		return !c.trial && c.report(Fault{Rule: CombinedChanged, Writer: w, Reader: r, wrote: describe(w), reads: describe(r)})
	}
	var counted *Rule
	switch more := len(r.Branches) - len(w.Branches); {
	case more > 0 && r.Operator == graph.AllOf:
		counted = ProductExtended
	case more < 0 && w.Operator != graph.AllOf:
		counted = SumNarrowed
	}
	if counted != nil && c.trial {
		return false
	}
	m := matching{comparer: c, writer: w.Branches, reader: r.Branches}
	complete := m.run()
	if complete && counted == nil || c.trial {
		return complete
	}
	f := Fault{Writer: w, Reader: r}
	var causes []Fault
	if c.Causes {
		f.Unmatched.Writer, f.Unmatched.Reader = m.unmatched()
		causes = c.pairUp(&f)
	}
	if f.Rule = counted; counted != nil {
		c.report(f)
	}
	if f.Rule, f.Causes = BranchesChanged, causes; !complete {
		c.report(f)
	}
	return false
}

// widens reports whether a change of operator is allowed.
func widens(w, r *graph.Node) bool {
	return r.Operator == graph.AnyOf || w.Single && (r.Single || r.Operator == graph.OneOf) || r.Single && w.Operator == graph.AllOf
}

// matching gives writer branches a reader branch each. It tries pairs only as it
// needs them, so that branches which kept their order or their text take linear time.
type matching struct {
	*comparer
	writer, reader []*graph.Node
	// owner holds, for each reader branch, its writer branch plus one.
	owner []int
	tried map[[2]int]bool
	// twins finds a reader branch by its digest, in a long union.
	twins map[uint64]int
}

// run reports whether every branch of the shorter side has found a partner.
func (m *matching) run() bool {
	m.owner = make([]int, len(m.reader))
	var waiting []int
	next := 0
	for w := range m.writer {
		if r := m.free(w, m.twin(w, next)); r >= 0 {
			m.owner[r], next = w+1, r+1
		} else {
			waiting = append(waiting, w)
		}
	}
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
			missing, visited = missing-1, nil
		}
	}
	return missing == 0
}

// twin is the reader branch that is written like a writer branch, or else the
// given guess.
func (m *matching) twin(w, guess int) int {
	const short = 8
	if len(m.reader) > short && m.twins == nil && m.spend(len(m.reader)/2) {
		m.twins = make(map[uint64]int, len(m.reader))
		for r, branch := range m.reader {
			m.twins[branch.Digest()] = r
		}
	}
	if r, ok := m.twins[m.writer[w].Digest()]; ok {
		return r
	}
	return guess
}

// free finds an unowned reader branch that fits, looking from a given one on.
func (m *matching) free(w, from int) int {
	for i := 0; i < len(m.reader) && (i%32 < 31 || m.spend(1)); i++ {
		if r := (from + i) % len(m.reader); m.owner[r] == 0 && m.fits(w, r, false) {
			return r
		}
	}
	return -1
}

// augment makes room for a writer branch by moving others along.
func (m *matching) augment(w int, visited []bool) bool {
	for r := 0; r < len(m.reader) && (r%32 < 31 || m.spend(1)); r++ {
		if visited[r] || m.owner[r] == w+1 || !m.fits(w, r, true) {
			continue
		}
		if visited[r] = true; m.owner[r] == 0 || m.augment(m.owner[r]-1, visited) {
			m.owner[r] = w + 1
			return true
		}
	}
	return false
}

// fits remembers the verdicts that took more than a step, so that nested unions
// are not tried twice on each level.
func (m *matching) fits(w, r int, keepFit bool) bool {
	if fits, ok := m.tried[[2]int{w, r}]; ok {
		m.spend(1)
		return fits
	}
	before := m.steps
	fits := m.try(m.writer[w], Step{Way: Branch, Writer: m.writer[w], Reader: m.reader[r]})
	if m.steps-before > 4 && (keepFit || !fits) {
		if m.tried == nil {
			m.tried = map[[2]int]bool{}
		}
		m.tried[[2]int{w, r}] = fits
	}
	return fits
}

func (m *matching) unmatched() (writer, reader []*graph.Node) {
	matched := make([]bool, len(m.writer)+1)
	for r, owner := range m.owner {
		if matched[owner] = true; owner == 0 {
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
