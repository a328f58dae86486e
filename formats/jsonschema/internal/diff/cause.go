package diff

import (
	"slices"

	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
)

// maxPairs bounds the branches of one union whose faults are looked into.
const maxPairs = 16

// pairUp takes each unmatched writer branch for an earlier or later form of the
// reader branch that is most like it, and lists the faults between the two. The
// branches that remain in the fault have no counterpart at all.
func (c *comparer) pairUp(f *Fault) (causes []Fault) {
	var alone []*graph.Node
	readers := f.Unmatched.Reader
	for i, w := range f.Unmatched.Writer {
		r := -1
		if i < maxPairs {
			r = c.closest(w, readers)
		}
		if r < 0 {
			alone = append(alone, w)
			continue
		}
		causes = append(causes, c.within(w, w, readers[r])...)
		readers = slices.Delete(readers, r, r+1)
	}
	if len(alone) == 1 && len(readers) == 1 {
		causes = append(causes, c.within(alone[0], alone[0], readers[0])...)
		alone, readers = nil, nil
	}
	f.Unmatched.Writer, f.Unmatched.Reader = alone, readers
	return causes
}

// within lists the faults between two branches.
func (c *comparer) within(self, w, r *graph.Node) []Fault {
	outer := c.faults
	c.faults = nil
	c.descendAs(self, Step{Way: Branch, Writer: w, Reader: r})
	inner := c.faults
	c.faults = outer
	return inner
}

// closest finds the candidate most like a node, or gives -1 if none is of its kind.
func (c *comparer) closest(n *graph.Node, candidates []*graph.Node) int {
	best, bestScore := -1, 0
	for i, candidate := range candidates {
		if score := c.likeness(n, candidate, 2); score > bestScore {
			best, bestScore = i, score
		}
	}
	return best
}

// likeness counts shared properties, and far more a shared discriminator.
func (c *comparer) likeness(a, b *graph.Node, depth int) int {
	a, b = a.Target(), b.Target()
	if a.Kind != graph.Combined && b.Kind == graph.Combined {
		a, b = b, a
	}
	score := 0
	switch {
	case !c.spend(1) || depth < 0:
	case a.Kind == graph.Combined:
		for _, branch := range a.Branches[:min(len(a.Branches), maxPairs)] {
			score = max(score, c.likeness(branch, b, depth-1)-1)
		}
	case a.Kind != b.Kind:
	case a.Kind == graph.Object && c.spend(len(a.Members)/8):
		score = 4
		for x, y := range byName(a.Members, b.Members) {
			if x != nil && y != nil {
				score += 1 + c.likeness(x.Schema, y.Schema, depth-1)
			}
		}
	case len(a.Values) > 0 && len(b.Values) > 0 && a.Values[0] == b.Values[0]:
		score = 40
	default:
		score = 4
	}
	return score
}
