package diff

import "github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"

// exactSteps is how long a comparison of recursive schemas retraces Confluent's
// walk, which takes exponential time.
const exactSteps = 20_000

// memory ends recursion and avoids comparing a pair of nodes twice.
//
// When Confluent meets a writer node that is already being compared further up, it
// assumes that the pair fits, whatever the reader node is. A verdict therefore depends
// on the path that led to it. A remembered fit is forgotten if it rests on an
// assumption that proves wrong, or that was made with another reader node. A
// remembered failure is reused only without recursion, or after exactSteps.
type memory struct {
	// recursive is set if either schema is recursive, and steps is the work done so far.
	recursive bool
	steps     int
	verdicts  map[pair]verdict
	// fitted lists the remembered fits, oldest first.
	fitted []pair
	// active holds the writer nodes that are being compared.
	active map[*graph.Node]frame
}

// pair is the key of a remembered verdict.
type pair struct{ writer, reader *graph.Node }

// verdict is what is known about a pair of nodes.
type verdict uint8

const (
	_ verdict = iota // The pair has not come up.
	// open is a comparison under way. It becomes assumed when recursion meets the pair
	// again and takes it for a fit.
	open
	assumed
	fit
	// broken is a failure whose findings were not wanted, and reported is one whose
	// findings have been listed.
	broken
	reported
)

// frame is a comparison under way, from the view of its writer node.
type frame struct {
	reader *graph.Node
	// assumed is set once recursion has met the writer node again and taken it for a fit.
	// withOtherReader is set if the reader node was another one then.
	assumed, withOtherReader bool
}

// compareCached compares a pair behind a $ref. Such a pair may come up again, so its
// verdict is kept.
func (c *comparer) compareCached(self, w, r *graph.Node) bool {
	if c.loopsInPlace() {
		return false
	}
	key := pair{writer: w, reader: r}
	before := c.verdicts[key]
	exact := c.recursive && c.steps < exactSteps
	knownToFail := before == reported || before == broken && c.verdictOnly
	switch {
	case before == fit:
		return true
	case before == open || before == assumed:
		// Recursion has come back to this pair. Confluent goes on until it meets an active
		// writer node. Past exactSteps, the pair itself is assumed to fit.
		if exact {
			return c.compare(self, w, r)
		}
		c.verdicts[key] = assumed
		return true
	case knownToFail && !exact:
		return false
	}
	if c.verdicts == nil {
		c.verdicts = map[pair]verdict{}
	}
	c.verdicts[key] = open
	mark := len(c.fitted)
	if c.compare(self, w, r) {
		c.verdicts[key] = fit
		c.fitted = append(c.fitted, key)
		return true
	}
	// The pair does not fit, so the fits that assumed it did are void.
	if c.verdicts[key] == assumed {
		c.forget(mark)
	}
	if c.verdictOnly {
		c.verdicts[key] = max(before, broken)
	} else {
		c.verdicts[key] = reported
	}
	return false
}

// loopsInPlace reports whether the branches of a union have led back to the same pair of
// nodes without moving into a property or an item. Such a branch adds no values.
func (c *comparer) loopsInPlace() bool {
	last := c.trail[len(c.trail)-1]
	w, r := last.Writer.Target(), last.Reader.Target()
	if !c.recursive || w.Kind == r.Kind {
		return false
	}
	for i := len(c.trail) - 1; c.trail[i].Way == Branch; i-- {
		if i%16 == 0 && !c.spend(1) {
			break
		}
		if above := c.trail[i-1]; above.Writer.Target() == w && above.Reader.Target() == r {
			return true
		}
	}
	return false
}

// guardRecursion applies a rule to a pair. If the writer node is already being compared further
// up, it assumes a fit instead, as Confluent does.
func (c *comparer) guardRecursion(self, w, r *graph.Node, rule func(c *comparer, w, r *graph.Node) bool) bool {
	if !c.recursive {
		return rule(c, w, r)
	}
	if above, ok := c.active[self]; ok {
		above.assumed = true
		above.withOtherReader = above.withOtherReader || above.reader != r
		c.active[self] = above
		return true
	}
	if c.active == nil {
		c.active = map[*graph.Node]frame{}
	}
	c.active[self] = frame{reader: r}
	mark := len(c.fitted)
	fits := rule(c, w, r)
	if own := c.active[self]; own.withOtherReader || own.assumed && !fits {
		c.forget(mark)
	}
	delete(c.active, self)
	return fits
}

// forget drops the fits that were remembered since fitted had the length mark.
func (m *memory) forget(mark int) {
	for _, key := range m.fitted[mark:] {
		delete(m.verdicts, key)
	}
	m.fitted = m.fitted[:mark]
}
