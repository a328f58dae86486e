package diff

import (
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/decimal"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
)

// bounds compares each keyword only with itself, and as floats.
func (c *comparer) bounds(w, r *graph.Node, keywords ...graph.Keyword) bool {
	if len(r.Limits) == 0 {
		return true
	}
	fits := true
	for _, keyword := range keywords {
		switch wrote, reads := w.Limit(keyword), r.Limit(keyword); {
		case reads == nil:
		case wrote == nil:
			fits = c.report(Fault{Rule: boundRules[keyword].added, Writer: w, Reader: r, reads: Clip(reads.Text, maxQuote)})
		case tightened(wrote, reads, r):
			fits = c.report(limitFault(boundRules[keyword].tightened, w, r, keyword))
		}
	}
	return fits
}

func limitFault(rule *Rule, w, r *graph.Node, keyword graph.Keyword) Fault {
	return Fault{Rule: rule, Writer: w, Reader: r, wrote: Clip(w.Limit(keyword).Text, maxQuote), reads: Clip(r.Limit(keyword).Text, maxQuote)}
}

func tightened(wrote, reads *graph.Limit, r *graph.Node) bool {
	if wrote.Text == reads.Text {
		return false
	}
	// Confluent holds an exclusiveMaximum that did not rise against the reader's
	// maximum, and crashes where there is none.
	if maximum := r.Limit(graph.Maximum); wrote.Keyword == graph.ExclusiveMaximum && maximum != nil {
		return wrote.Value >= reads.Value && wrote.Value > maximum.Value
	}
	if wrote.Keyword.Upper() {
		return reads.Value < wrote.Value
	}
	return reads.Value > wrote.Value
}

func (c *comparer) strings(w, r *graph.Node) bool {
	fits := c.bounds(w, r, graph.MaxLength, graph.MinLength)
	if len(r.Values) == 0 || c.spend(len(r.Values[0])/1024) && slices.Equal(w.Values, r.Values) {
		return fits
	}
	if c.trial {
		return false
	}
	f := Fault{Rule: PatternAdded, Writer: w, Reader: r, reads: fmt.Sprintf("%q", Clip(r.Values[0], maxQuote))}
	if len(w.Values) > 0 {
		f.Rule, f.wrote = PatternChanged, fmt.Sprintf("%q", Clip(w.Values[0], maxQuote))
	}
	return c.report(f)
}

func (c *comparer) numbers(w, r *graph.Node) bool {
	fits := c.bounds(w, r, graph.Maximum, graph.Minimum, graph.ExclusiveMaximum, graph.ExclusiveMinimum)
	switch wrote, reads := w.Limit(graph.MultipleOf), r.Limit(graph.MultipleOf); {
	case reads == nil:
	case wrote == nil:
		fits = c.report(Fault{Rule: MultipleOfAdded, Writer: w, Reader: r, reads: Clip(reads.Text, maxQuote)})
	case wrote.Text != reads.Text && c.spend(10+len(wrote.Text)+len(reads.Text)):
		if rule := stepRule(decimal.Parse(wrote.Text), decimal.Parse(reads.Text)); rule != nil {
			fits = c.report(limitFault(rule, w, r, graph.MultipleOf))
		}
	}
	if r.Integer && !w.Integer {
		fits = c.report(Fault{Rule: TypeNarrowed, Writer: w, Reader: r})
	}
	return fits
}

// stepRule judges two spellings of multipleOf. Confluent drops their fractions,
// and crashes if that leaves the writer's at zero; only then are they exact here.
func stepRule(wrote, reads decimal.Number) *Rule {
	if !wrote.Truncated().IsZero() {
		wrote, reads = wrote.Truncated(), reads.Truncated()
	}
	switch {
	case wrote.Divides(reads):
		return MultipleOfExpanded
	case reads.Divides(wrote):
		return nil
	}
	return MultipleOfChanged
}

// values compares two Enums or two Consts.
func (c *comparer) values(w, r *graph.Node) bool {
	if !c.spend((len(w.Values)+len(r.Values))/8) || subset(w.Values, r.Values) {
		return true
	}
	if c.trial {
		return false
	}
	f := Fault{Rule: EnumNarrowed, Writer: w, Reader: r, wrote: listValues(Without(w.Values, r.Values))}
	if added := Without(r.Values, w.Values); len(added) > 0 {
		f.Rule, f.reads = EnumChanged, listValues(added)
	}
	return c.report(f)
}

// subset takes two sorted sets.
func subset(part, whole []string) bool {
	for _, value := range whole {
		if len(part) > 0 && part[0] == value {
			part = part[1:]
		}
	}
	return len(part) == 0
}

// Without lists the values that a sorted set lacks.
func Without(values, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool {
		_, found := slices.BinarySearch(sorted, value)
		return found
	})
}
