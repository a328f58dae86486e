package diff

import (
	"iter"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/javare"
)

// objects compares two objects. The order of the checks is the order of the findings.
func (c *comparer) objects(w, r *graph.Node) bool {
	c.spend((len(w.Members) + len(r.Members)) / 8)
	fits := true
	for wrote, reads := range byName(w.Members, r.Members) {
		newlyRequired := wrote != nil && reads != nil && reads.Required && !wrote.Required
		if newlyRequired && !reads.Schema.HasDefault {
			fits = c.report(memberFinding(RequiredAdded, w, r, reads))
		}
	}
	for wrote, reads := range byName(w.Members, r.Members) {
		if c.canStop(fits) {
			return fits
		}
		fits = c.member(w, r, wrote, reads) && fits
	}
	fits = c.dependencies(w, r) && fits
	fits = c.undeclared(w, r, "additionalProperties", "unevaluatedProperties") && fits
	return c.bounds(w, r, graph.MaxProperties, graph.MinProperties) && fits
}

// byName merges two sorted lists of properties into pairs of the same name. A property
// that only one side has is paired with nil.
func byName(w, r []graph.Member) iter.Seq2[*graph.Member, *graph.Member] {
	return func(yield func(wrote, reads *graph.Member) bool) {
		for len(w) > 0 || len(r) > 0 {
			var wrote, reads *graph.Member
			// Once one list is used up, this sign picks the other.
			order := len(r) - len(w)
			if len(w) > 0 && len(r) > 0 {
				order = strings.Compare(w[0].Name, r[0].Name)
			}
			if order <= 0 {
				wrote, w = &w[0], w[1:]
			}
			if order >= 0 {
				reads, r = &r[0], r[1:]
			}
			if !yield(wrote, reads) {
				return
			}
		}
	}
}

// arrays compares two arrays: their item schemas, their tuple positions and their
// bounds.
func (c *comparer) arrays(w, r *graph.Node) bool {
	fits := true
	switch {
	case r.Inner == nil:
	case w.Inner == nil:
		fits = c.report(Finding{Rule: ItemsAdded, Writer: w, Reader: r})
	default:
		fits = c.descend(Step{Way: Element, Writer: w.Inner, Reader: r.Inner})
	}
	position := func(n *graph.Node, i int) *graph.Member {
		if i >= len(n.Members) {
			return nil
		}
		return &n.Members[i]
	}
	positions := max(len(w.Members), len(r.Members))
	c.spend(positions / 8)
	for i := 0; i < positions && !c.canStop(fits); i++ {
		fits = c.member(w, r, position(w, i), position(r, i)) && fits
	}
	fits = c.undeclared(w, r, "additionalItems", "unevaluatedItems") && fits
	fits = c.bounds(w, r, graph.MaxItems, graph.MinItems) && fits
	if r.Unique && !w.Unique {
		fits = c.report(Finding{Rule: UniqueAdded, Writer: w, Reader: r})
	}
	return c.bounds(w, r, graph.MaxContains, graph.MinContains) && fits
}

// memberFinding makes a finding about one property or position of two nodes.
func memberFinding(rule *Rule, w, r *graph.Node, member *graph.Member) Finding {
	return Finding{Rule: rule, Writer: w, Reader: r, Name: member.Name, Member: true}
}

// rulesOf returns the rules for the members of an object or an array, and the way that
// leads to them.
func rulesOf(n *graph.Node) (*ContentRules, Way) {
	if n.Kind == graph.Array {
		return &Items, Item
	}
	return &Properties, Property
}

// member judges a property or a position that one side or both declare.
func (c *comparer) member(w, r *graph.Node, wrote, reads *graph.Member) bool {
	rules, way := rulesOf(w)
	switch {
	case wrote == nil:
		return c.added(w, r, reads)
	case reads != nil:
		return c.descend(Step{Way: way, Name: wrote.Name, Writer: wrote.Schema, Reader: reads.Schema})
	case IsOpen(r):
		return true
	}
	// Only the writer declares the member, and the reader limits undeclared ones.
	if cover := c.cover(r, wrote.Name); cover != nil {
		step := Step{Way: way, Name: wrote.Name, Writer: wrote.Schema, Reader: cover}
		return c.covered(step, memberFinding(rules.RemovedNotCovered, w, r, wrote))
	}
	return wrote.Schema.Kind == graph.False || c.reportUnlessLifted(memberFinding(rules.RemovedFromClosed, w, r, wrote))
}

// added judges a property or a position that only the reader declares.
func (c *comparer) added(w, r *graph.Node, reads *graph.Member) bool {
	if IsOpen(w) {
		return reads.Schema.AllowsAll() || c.reportUnlessLifted(memberFinding(addedToOpen(r, reads), w, r, reads))
	}
	fits := true
	if cover := c.cover(w, reads.Name); cover != nil {
		rules, way := rulesOf(w)
		step := Step{Way: way, Name: reads.Name, Writer: cover, Reader: reads.Schema}
		fits = c.covered(step, memberFinding(rules.AddedNotCovered, w, r, reads))
	}
	if reads.Required && !reads.Schema.HasDefault {
		return c.report(memberFinding(RequiredAddedToUnopen, w, r, reads))
	}
	return fits
}

// addedToOpen picks the rule for a member that is added where the writer allows
// anything.
func addedToOpen(r *graph.Node, reads *graph.Member) *Rule {
	switch {
	case r.Kind == graph.Array:
		return ItemAddedToOpen
	case !reads.Required:
		return OptionalAddedToOpen
	case reads.Schema.HasDefault:
		return DefaultedAddedToOpen
	}
	return RequiredAddedToOpen
}

// covered compares a member that one side declares with the other side's schema for
// undeclared members. A failure gets a summary finding after its own findings, and
// LENIENT lifts only that summary.
func (c *comparer) covered(step Step, summary Finding) bool {
	if c.descend(step) {
		return true
	}
	c.reportUnlessLifted(summary)
	return false
}

// IsOpen reports whether an Object or an Array lets undeclared members hold anything.
func IsOpen(n *graph.Node) bool {
	return n.Rest == nil && len(n.Patterns) == 0 && (n.Unevaluated == nil || n.Unevaluated.AllowsAll())
}

// Cover returns the schema that applies to an undeclared member of a node that is not
// open, or nil if there is none.
func Cover(n *graph.Node, name string) *graph.Node { return new(comparer).cover(n, name) }

// cover is [Cover], charged to the budget. If it returns nil, the node counts as
// closed, even if its only constraint is a pattern that does not match the name.
func (c *comparer) cover(n *graph.Node, name string) *graph.Node {
	for _, pattern := range n.Patterns {
		re, _ := javare.Compile(pattern.Regexp)
		result := re.Find(name)
		if !c.spend(4+len(pattern.Regexp)+result.Steps/4) || result.Found {
			return pattern.Schema
		}
	}
	cover := n.Rest
	if cover == nil && n.Unevaluated != nil && !n.Unevaluated.AllowsAll() {
		cover = n.Unevaluated
	}
	if isFalse(cover) {
		return nil
	}
	return cover
}

// isFalse reports whether a node is the schema false. It accepts nil.
func isFalse(n *graph.Node) bool { return n != nil && n.Kind == graph.False }

// undeclared compares what two nodes allow for undeclared members, under the
// additional keyword and under the unevaluated one.
func (c *comparer) undeclared(w, r *graph.Node, restKeyword, unevaluatedKeyword string) bool {
	rules, _ := rulesOf(w)
	rest := func(keyword string, rules RestRules, wrote, reads *graph.Node, narrowed bool) bool {
		switch {
		case reads == nil || isFalse(wrote): // The reader allows anything, or the writer wrote nothing.
			return true
		case isFalse(reads):
			return c.reportUnlessLifted(Finding{Rule: rules.Removed, Writer: w, Reader: r})
		case wrote == nil || narrowed:
			return c.reportUnlessLifted(Finding{Rule: rules.Narrowed, Writer: w, Reader: r})
		}
		return c.descend(Step{Way: Other, Name: keyword, Writer: wrote, Reader: reads})
	}
	wrote, reads := w.Unevaluated, r.Unevaluated
	narrowed := wrote != nil && reads != nil && wrote.AllowsAll() && !reads.AllowsAll()
	fits := rest(restKeyword, rules.Rest, w.Rest, r.Rest, false)
	return rest(unevaluatedKeyword, rules.Unevaluated, wrote, reads, narrowed) && fits
}

// dependencies checks that the reader asks no more than the writer when a property is
// present.
func (c *comparer) dependencies(w, r *graph.Node) bool {
	fits := true
	for _, reads := range r.Dependencies {
		var wrote graph.Dependency
		i, found := slices.BinarySearchFunc(w.Dependencies, reads, graph.CompareDependencies)
		if found {
			wrote = w.Dependencies[i]
		}
		f := Finding{Rule: DependencyChanged, Writer: w, Reader: r, Name: reads.Name, Member: true}
		switch {
		case !c.spend(1 + (len(wrote.Names)+len(reads.Names))/8):
			return true
		case found && reads.Schema != nil:
			fits = c.descend(Step{Way: Dependent, Name: reads.Name, Writer: wrote.Schema, Reader: reads.Schema}) && fits
			continue
		case reads.Schema != nil:
			f.Rule = DependencySchemaAdded
		case !found:
			f.Rule = DependencyAdded
		case subset(reads.Names, wrote.Names):
			continue
		case subset(wrote.Names, reads.Names):
			f.Rule = DependencyExtended
		}
		fits = c.report(f)
	}
	return fits
}
