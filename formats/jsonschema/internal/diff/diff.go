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
	// MaxFindings is how many findings are listed in full. After that, only the first
	// finding of each rule is added.
	MaxFindings = 1000
	// maxTrails bounds the total length of the listed findings' trails, and so their
	// memory.
	maxTrails = 100_000
	// maxDepth bounds the stack.
	maxDepth = 20_000
)

// Options tunes a comparison.
type Options struct {
	// Lenient selects the LENIENT policy.
	Lenient bool
	// Causes asks for [Finding.Causes] and [Finding.Unmatched].
	Causes bool
	// Budget bounds the work, and ends the comparison if its caller gives up.
	Budget *compat.Budget
}

// Compare lists the findings of a reader against a writer. A schema that several $refs
// share is reported at its first use. An error means that the budget ran out.
func Compare(writer, reader *graph.Graph, o Options) ([]Finding, error) {
	c := comparer{Options: o, memory: memory{recursive: writer.Recursive || reader.Recursive}}
	c.trail = make([]Step, 0, 8)
	c.descend(Step{Writer: writer.Root, Reader: reader.Root})
	if c.err != nil {
		return nil, c.err
	}
	return c.findings, nil
}

// comparer walks two graphs together. Its methods take a writer node w and a reader
// node r, and report whether they fit, which means that r can read w. After an error
// everything fits, so that the walk ends quickly.
type comparer struct {
	Options
	memory
	// trail leads from the roots to the pair that is being compared.
	trail    []Step
	findings []Finding
	// listed counts the findings, and trails the steps in their trails. rules holds the
	// rules that have had their one finding beyond the limits.
	listed, trails int
	rules          []*Rule
	// verdictOnly is set while findings are not wanted, as when the branches of a union
	// are tried against each other.
	verdictOnly bool
	err         error
}

// spend charges steps to the budget, and reports whether the comparison may go on.
func (c *comparer) spend(steps int) bool {
	c.steps += steps
	if c.err == nil && !c.Budget.Spend(steps) {
		c.err = c.Budget.Err()
	}
	return c.err == nil
}

// report records a finding at the current trail. It always returns false, so that a
// caller can return its result as the verdict.
func (c *comparer) report(f Finding) bool {
	if c.verdictOnly {
		return false
	}
	if c.listed >= MaxFindings || c.trails >= maxTrails {
		if slices.Contains(c.rules, f.Rule) {
			return false
		}
		c.rules = append(c.rules, f.Rule)
	}
	c.listed++
	c.trails += len(c.trail)
	f.Trail = slices.Clone(c.trail)
	c.findings = append(c.findings, f)
	return false
}

// reportUnlessLifted is like report, but returns true without a finding if the LENIENT policy
// lifts the rule.
func (c *comparer) reportUnlessLifted(f Finding) bool {
	if c.Lenient && f.Rule.Lenient {
		return true
	}
	return c.report(f)
}

// canStop reports whether the rest of a node can be skipped.
func (c *comparer) canStop(fits bool) bool { return !fits && c.verdictOnly || c.err != nil }

// descend compares the pair that a step leads to.
func (c *comparer) descend(step Step) bool { return c.descendAs(step.Writer, step) }

// descendAs is like descend, but is told which node identifies the writer in the check
// for recursion. See [graph.Node.Distinct].
func (c *comparer) descendAs(self *graph.Node, step Step) bool {
	if len(c.trail) == maxDepth && c.err == nil {
		c.err = fmt.Errorf("%w: the schemas' $refs nest more than %d levels deep", compat.ErrBudget, maxDepth)
	}
	if !c.spend(1) {
		return true
	}
	// Confluent follows one $ref only, so nothing behind two in a row is compared.
	w, r := step.Writer.Target(), step.Reader.Target()
	if step.Writer.Kind == graph.Ref {
		self = w
		if step.Writer.Distinct {
			self = step.Writer
		}
	}
	c.trail = append(c.trail, step)
	var fits bool
	if step.Writer.Kind == graph.Ref || step.Reader.Kind == graph.Ref {
		fits = c.compareCached(self, w, r)
	} else {
		fits = c.compare(self, w, r)
	}
	c.trail = c.trail[:len(c.trail)-1]
	return fits
}

// try compares a pair for its verdict, and records no findings.
func (c *comparer) try(self *graph.Node, step Step) bool {
	verdictOnly := c.verdictOnly
	c.verdictOnly = true
	fits := c.descendAs(self, step)
	c.verdictOnly = verdictOnly
	return fits
}

// compare applies the rules for the kind of two nodes, whose $refs have been followed.
func (c *comparer) compare(self, w, r *graph.Node) bool {
	if w.Kind != r.Kind {
		if c.unwrap(self, w, r) {
			return true
		}
		writesNothing := w.Kind == graph.False
		bothBytes := w.Bytes && r.Bytes
		if writesNothing || bothBytes || r.AllowsAll() {
			return true
		}
		return c.changedKind(self, w, r)
	}
	switch w.Kind {
	case graph.String:
		return c.strings(w, r)
	case graph.Number:
		return c.numbers(w, r)
	case graph.Enum, graph.Const:
		return c.values(w, r)
	case graph.Object:
		return c.guardRecursion(self, w, r, (*comparer).objects)
	case graph.Array:
		return c.guardRecursion(self, w, r, (*comparer).arrays)
	case graph.Combined:
		return c.guardRecursion(self, w, r, (*comparer).combinations)
	case graph.Not:
		return c.guardRecursion(self, w, r, (*comparer).negations)
	}
	return true
}

// negations compares two "not" schemas. The reader may exclude only what the writer
// excludes too, so the inner schemas swap roles.
func (c *comparer) negations(w, r *graph.Node) bool {
	return c.try(r.Inner, Step{Way: Negated, Writer: r.Inner, Reader: w.Inner}) ||
		c.report(Finding{Rule: NotExtended, Writer: w, Reader: r})
}
