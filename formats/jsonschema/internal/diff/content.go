package diff

import (
	"iter"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/javare"
)

func (c *comparer) objects(w, r *graph.Node) bool {
	c.spend((len(w.Members) + len(r.Members)) / 8)
	fits := true
	for wrote, reads := range byName(w.Members, r.Members) {
		if wrote != nil && reads != nil && reads.Required && !wrote.Required && !reads.Schema.HasDefault {
			fits = c.report(memberFault(RequiredAdded, w, r, reads))
		}
	}
	for wrote, reads := range byName(w.Members, r.Members) {
		if c.settled(fits) {
			return fits
		}
		fits = c.member(w, r, wrote, reads) && fits
	}
	fits = c.dependencies(w, r) && fits
	fits = c.undeclared(w, r, "additionalProperties", "unevaluatedProperties") && fits
	return c.bounds(w, r, graph.MaxProperties, graph.MinProperties) && fits
}

// byName pairs the properties of two objects. One of a pair may be nil.
func byName(w, r []graph.Member) iter.Seq2[*graph.Member, *graph.Member] {
	return func(yield func(wrote, reads *graph.Member) bool) {
		for len(w) > 0 || len(r) > 0 {
			var wrote, reads *graph.Member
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

func (c *comparer) arrays(w, r *graph.Node) bool {
	fits := true
	switch {
	case r.Inner == nil:
	case w.Inner == nil:
		fits = c.report(Fault{Rule: ItemsAdded, Writer: w, Reader: r})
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
	for i := 0; i < positions && !c.settled(fits); i++ {
		fits = c.member(w, r, position(w, i), position(r, i)) && fits
	}
	fits = c.undeclared(w, r, "additionalItems", "unevaluatedItems") && fits
	fits = c.bounds(w, r, graph.MaxItems, graph.MinItems) && fits
	if r.Unique && !w.Unique {
		fits = c.report(Fault{Rule: UniqueAdded, Writer: w, Reader: r})
	}
	return c.bounds(w, r, graph.MaxContains, graph.MinContains) && fits
}

func memberFault(rule *Rule, w, r *graph.Node, member *graph.Member) Fault {
	return Fault{Rule: rule, Writer: w, Reader: r, Name: member.Name, Member: true}
}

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
	if cover := c.cover(r, wrote.Name); cover != nil {
		return c.covered(Step{Way: way, Name: wrote.Name, Writer: wrote.Schema, Reader: cover}, memberFault(rules.RemovedNotCovered, w, r, wrote))
	}
	return wrote.Schema.Kind == graph.False || c.breach(memberFault(rules.RemovedFromClosed, w, r, wrote))
}

func (c *comparer) added(w, r *graph.Node, reads *graph.Member) bool {
	if IsOpen(w) {
		return reads.Schema.AllowsAll() || c.breach(memberFault(addedToOpen(r, reads), w, r, reads))
	}
	fits := true
	if cover := c.cover(w, reads.Name); cover != nil {
		rules, way := rulesOf(w)
		fits = c.covered(Step{Way: way, Name: reads.Name, Writer: cover, Reader: reads.Schema}, memberFault(rules.AddedNotCovered, w, r, reads))
	}
	if reads.Required && !reads.Schema.HasDefault {
		return c.report(memberFault(RequiredAddedToUnopen, w, r, reads))
	}
	return fits
}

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

// covered compares a member with the other side's cover, and adds a summary to
// the faults. LENIENT lifts only the summary.
func (c *comparer) covered(step Step, summary Fault) bool {
	if c.descend(step) {
		return true
	}
	c.breach(summary)
	return false
}

// IsOpen reports whether an Object or an Array lets undeclared members hold anything.
func IsOpen(n *graph.Node) bool {
	return n.Rest == nil && len(n.Patterns) == 0 && (n.Unevaluated == nil || n.Unevaluated.AllowsAll())
}

// Cover is the schema for an undeclared member of a node that is not open, or nil.
func Cover(n *graph.Node, name string) *graph.Node { return new(comparer).cover(n, name) }

// cover is [Cover] within the budget. Without one the node counts as
// closed, even if all that it has is a pattern that does not match.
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

func isFalse(n *graph.Node) bool { return n != nil && n.Kind == graph.False }

func (c *comparer) undeclared(w, r *graph.Node, restKeyword, unevaluatedKeyword string) bool {
	rules, _ := rulesOf(w)
	rest := func(keyword string, rules RestRules, wrote, reads *graph.Node, narrowed bool) bool {
		switch {
		case reads == nil || isFalse(wrote):
			return true
		case isFalse(reads):
			return c.breach(Fault{Rule: rules.Removed, Writer: w, Reader: r})
		case wrote == nil || narrowed:
			return c.breach(Fault{Rule: rules.Narrowed, Writer: w, Reader: r})
		}
		return c.descend(Step{Way: Other, Name: keyword, Writer: wrote, Reader: reads})
	}
	wrote, reads := w.Unevaluated, r.Unevaluated
	narrowed := wrote != nil && reads != nil && wrote.AllowsAll() && !reads.AllowsAll()
	fits := rest(restKeyword, rules.Rest, w.Rest, r.Rest, false)
	return rest(unevaluatedKeyword, rules.Unevaluated, wrote, reads, narrowed) && fits
}

func (c *comparer) dependencies(w, r *graph.Node) bool {
	fits := true
	for _, reads := range r.Dependencies {
		var wrote graph.Dependency
		i, found := slices.BinarySearchFunc(w.Dependencies, reads, graph.CompareDependencies)
		if found {
			wrote = w.Dependencies[i]
		}
		f := Fault{Rule: DependencyChanged, Writer: w, Reader: r, Name: reads.Name, Member: true}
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
