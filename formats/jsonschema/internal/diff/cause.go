package diff

import (
	"slices"

	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
)

// maxPairs bounds the branches of one union whose findings are looked into.
const maxPairs = 16

// unionCauses finds the causes of a finding about a union. It pairs each unmatched writer
// branch with the most similar reader branch, taking one for an edit of the other, and
// returns the findings between them. Branches without any partner stay in f.Unmatched.
func (c *comparer) unionCauses(f *Finding) (causes []Finding) {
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
		causes = append(causes, c.findingsBetween(w, w, readers[r])...)
		readers = slices.Delete(readers, r, r+1)
	}
	// If one branch is left on each side, one replaced the other, however unlike they are.
	if len(alone) == 1 && len(readers) == 1 {
		causes = append(causes, c.findingsBetween(alone[0], alone[0], readers[0])...)
		alone, readers = nil, nil
	}
	f.Unmatched.Writer, f.Unmatched.Reader = alone, readers
	return causes
}

// findingsBetween returns the findings between two branches without adding them to the
// comparison's own.
func (c *comparer) findingsBetween(self, w, r *graph.Node) []Finding {
	outer := c.findings
	c.findings = nil
	c.descendAs(self, Step{Way: Branch, Writer: w, Reader: r})
	inner := c.findings
	c.findings = outer
	return inner
}

// closest finds the candidate most like a node, or gives -1 if none is of its kind.
func (c *comparer) closest(n *graph.Node, candidates []*graph.Node) int {
	best, bestScore := -1, 0
	for i, candidate := range candidates {
		if score := c.similarity(n, candidate, 2); score > bestScore {
			best, bestScore = i, score
		}
	}
	return best
}

// similarity scores how probably one node is an edit of the other, looking depth levels
// down. The same kind scores 4, each shared property adds to that, and a shared first
// value scores 40 because it is often a discriminator.
func (c *comparer) similarity(a, b *graph.Node, depth int) int {
	a, b = a.Target(), b.Target()
	if a.Kind != graph.Combined && b.Kind == graph.Combined {
		a, b = b, a
	}
	score := 0
	switch {
	case !c.spend(1) || depth < 0:
	case a.Kind == graph.Combined:
		for _, branch := range a.Branches[:min(len(a.Branches), maxPairs)] {
			score = max(score, c.similarity(branch, b, depth-1)-1)
		}
	case a.Kind != b.Kind:
	case a.Kind == graph.Object && c.spend(len(a.Members)/8):
		score = 4
		for x, y := range byName(a.Members, b.Members) {
			if x != nil && y != nil {
				score += 1 + c.similarity(x.Schema, y.Schema, depth-1)
			}
		}
	case len(a.Values) > 0 && len(b.Values) > 0 && a.Values[0] == b.Values[0]:
		score = 40
	default:
		score = 4
	}
	return score
}
