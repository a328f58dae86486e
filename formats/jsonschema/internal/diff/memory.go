package diff

import "github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"

// exactSteps is how long a comparison of recursive schemas retraces Confluent's
// walk, which takes exponential time.
const exactSteps = 20_000

// memory ends recursion and spares repeated work.
//
// Confluent stops at a writer node that is already being compared further up,
// whatever the reader node is, and calls that a fit. A verdict therefore depends
// on the way to it. A fit stays true unless a comparison that it leaned on turns
// out to break, or was with another reader node; then it is forgotten. A break
// is reused only where there is no recursion, or after exactSteps.
type memory struct {
	recursive bool
	steps     int
	verdicts  map[pair]verdict
	// fitted lists the remembered fits, oldest first.
	fitted []pair
	// active holds the writer nodes that are being compared.
	active map[*graph.Node]frame
}

type pair struct{ writer, reader *graph.Node }

type verdict uint8

const (
	_ verdict = iota // The pair has not come up.
	// open is a comparison under way, and leanedOn one that was taken for a fit
	// meanwhile.
	open
	leanedOn
	fit
	// broken comes from a trial, and reported has had its faults listed.
	broken
	reported
)

type frame struct {
	reader *graph.Node
	// leanedOn is set by a stop at this frame, and loosely by one with another
	// reader node.
	leanedOn, loosely bool
}

// remembered is compare for a pair behind a Ref, which may come up again.
func (c *comparer) remembered(self, w, r *graph.Node) bool {
	if c.circles() {
		return false
	}
	key := pair{w, r}
	before := c.verdicts[key]
	switch exact := c.recursive && c.steps < exactSteps; {
	case before == fit:
		return true
	case before == open || before == leanedOn:
		if exact {
			return c.compare(self, w, r)
		}
		c.verdicts[key] = leanedOn
		return true
	case !exact && (before == reported || before == broken && c.trial):
		return false
	}
	if c.verdicts == nil {
		c.verdicts = map[pair]verdict{}
	}
	c.verdicts[key] = open
	mark := len(c.fitted)
	if c.compare(self, w, r) {
		c.verdicts[key], c.fitted = fit, append(c.fitted, key)
		return true
	}
	if c.verdicts[key] == leanedOn {
		c.forget(mark)
	}
	if c.verdicts[key] = reported; c.trial {
		c.verdicts[key] = max(before, broken)
	}
	return false
}

// circles reports whether a union has led back to itself while the other side
// stood still. Such a branch adds no values.
func (c *comparer) circles() bool {
	last := c.trail[len(c.trail)-1]
	w, r := last.Writer.Target(), last.Reader.Target()
	if !c.recursive || w.Kind == r.Kind {
		return false
	}
	for i := len(c.trail) - 1; c.trail[i].Way == Branch && (i%16 > 0 || c.spend(1)); i-- {
		if above := c.trail[i-1]; above.Writer.Target() == w && above.Reader.Target() == r {
			return true
		}
	}
	return false
}

// once applies a rule unless the writer node is already being compared.
func (c *comparer) once(self, w, r *graph.Node, rule func(c *comparer, w, r *graph.Node) bool) bool {
	if !c.recursive {
		return rule(c, w, r)
	}
	if above, ok := c.active[self]; ok {
		c.active[self] = frame{above.reader, true, above.loosely || above.reader != r}
		return true
	}
	if c.active == nil {
		c.active = map[*graph.Node]frame{}
	}
	c.active[self] = frame{reader: r}
	mark := len(c.fitted)
	fits := rule(c, w, r)
	if own := c.active[self]; own.loosely || own.leanedOn && !fits {
		c.forget(mark)
	}
	delete(c.active, self)
	return fits
}

// forget drops the fits that were found since a mark.
func (m *memory) forget(mark int) {
	for _, key := range m.fitted[mark:] {
		delete(m.verdicts, key)
	}
	m.fitted = m.fitted[:mark]
}
