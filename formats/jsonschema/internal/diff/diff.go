// Package diff compares two graphs by Confluent's rules: can the reader read
// what the writer wrote?
//
// The rules are structural. They refuse some changes that harm nobody and accept
// some that break records, and both are kept, because histories that Confluent
// built depend on them. Where Confluent crashes, the rule that it was applying
// gives the verdict. Only differences that break are reported.
package diff

import (
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
)

const (
	// MaxFaults is where a comparison stops listing all but new kinds of fault.
	MaxFaults = 1000
	// maxTrails bounds the steps that the listed faults hold together.
	maxTrails = 100_000
	// maxDepth bounds the stack.
	maxDepth = 20_000
)

// Options tunes a comparison.
type Options struct {
	// Lenient selects the LENIENT policy.
	Lenient bool
	// Causes asks for [Fault.Causes] and [Fault.Unmatched].
	Causes bool
	Budget *compat.Budget
}

// Compare lists what breaks. A type that is shared is reported at its first use.
// The error is the budget's.
func Compare(writer, reader *graph.Graph, o Options) ([]Fault, error) {
	c := comparer{Options: o, memory: memory{recursive: writer.Recursive || reader.Recursive}}
	c.trail = make([]Step, 0, 8)
	if c.descend(Step{Writer: writer.Root, Reader: reader.Root}); c.err != nil {
		return nil, c.err
	}
	return c.faults, nil
}

// comparer's methods report whether the reader fits the writer. After an error
// everything fits, which unwinds the walk.
type comparer struct {
	Options
	memory
	trail  []Step
	faults []Fault
	// listed counts the faults, and trails their steps; rules has those that were
	// listed past the limits.
	listed, trails int
	rules          []*Rule
	// trial is set while only the verdict is wanted.
	trial bool
	err   error
}

func (c *comparer) spend(steps int) bool {
	if c.steps += steps; c.err == nil && !c.Budget.Spend(steps) {
		c.err = c.Budget.Err()
	}
	return c.err == nil
}

// report records a fault at the current pair, and returns false for a verdict.
func (c *comparer) report(f Fault) bool {
	if c.trial {
		return false
	}
	if c.listed >= MaxFaults || c.trails >= maxTrails {
		if slices.Contains(c.rules, f.Rule) {
			return false
		}
		c.rules = append(c.rules, f.Rule)
	}
	c.listed, c.trails = c.listed+1, c.trails+len(c.trail)
	f.Trail = slices.Clone(c.trail)
	c.faults = append(c.faults, f)
	return false
}

// breach is report for a rule that the policy may lift.
func (c *comparer) breach(f Fault) bool {
	return c.Lenient && f.Rule.Lenient || c.report(f)
}

// settled reports whether the rest of a node can be skipped.
func (c *comparer) settled(fits bool) bool { return !fits && c.trial || c.err != nil }

// descend compares the pair that a step leads to.
func (c *comparer) descend(step Step) bool { return c.descendAs(step.Writer, step) }

// descendAs is descend for a writer node that has the given identity.
func (c *comparer) descendAs(self *graph.Node, step Step) bool {
	if len(c.trail) == maxDepth && c.err == nil {
		c.err = fmt.Errorf("%w: the schemas' $refs nest more than %d levels deep", compat.ErrBudget, maxDepth)
	}
	if !c.spend(1) {
		return true
	}
	// A Ref is followed once only, so nothing behind two in a row is compared.
	w, r := step.Writer.Target(), step.Reader.Target()
	if step.Writer.Kind == graph.Ref {
		if self = w; step.Writer.Distinct {
			self = step.Writer
		}
	}
	c.trail = append(c.trail, step)
	var fits bool
	if step.Writer.Kind == graph.Ref || step.Reader.Kind == graph.Ref {
		fits = c.remembered(self, w, r)
	} else {
		fits = c.compare(self, w, r)
	}
	c.trail = c.trail[:len(c.trail)-1]
	return fits
}

// try is descendAs for the verdict alone.
func (c *comparer) try(self *graph.Node, step Step) bool {
	trial := c.trial
	c.trial = true
	fits := c.descendAs(self, step)
	c.trial = trial
	return fits
}

func (c *comparer) compare(self, w, r *graph.Node) bool {
	if w.Kind != r.Kind {
		return c.unwrap(self, w, r) || w.Kind == graph.False || r.AllowsAll() || w.Bytes && r.Bytes || c.changedKind(self, w, r)
	}
	switch w.Kind {
	case graph.String:
		return c.strings(w, r)
	case graph.Number:
		return c.numbers(w, r)
	case graph.Enum, graph.Const:
		return c.values(w, r)
	case graph.Object:
		return c.once(self, w, r, (*comparer).objects)
	case graph.Array:
		return c.once(self, w, r, (*comparer).arrays)
	case graph.Combined:
		return c.once(self, w, r, (*comparer).combinations)
	case graph.Not:
		return c.once(self, w, r, (*comparer).negations)
	}
	return true
}

func (c *comparer) negations(w, r *graph.Node) bool {
	return c.try(r.Inner, Step{Way: Negated, Writer: r.Inner, Reader: w.Inner}) ||
		c.report(Fault{Rule: NotExtended, Writer: w, Reader: r})
}
