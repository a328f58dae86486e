package diff

import (
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/decimal"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
)

// bounds compares the given limits of two nodes. Like Confluent, it compares each
// keyword only with the same keyword, and as floats.
func (c *comparer) bounds(w, r *graph.Node, keywords ...graph.Keyword) bool {
	if len(r.Limits) == 0 {
		return true
	}
	fits := true
	for _, keyword := range keywords {
		switch wrote, reads := w.Limit(keyword), r.Limit(keyword); {
		case reads == nil:
		case wrote == nil:
			fits = c.report(Finding{Rule: boundRules[keyword].added, Writer: w, Reader: r, reads: Clip(reads.Text, maxQuote)})
		case tightened(wrote, reads, r):
			fits = c.report(limitFinding(boundRules[keyword].tightened, w, r, keyword))
		}
	}
	return fits
}

// limitFinding makes a finding that quotes a limit of both nodes.
func limitFinding(rule *Rule, w, r *graph.Node, keyword graph.Keyword) Finding {
	return Finding{
		Rule:   rule,
		Writer: w,
		Reader: r,
		wrote:  Clip(w.Limit(keyword).Text, maxQuote),
		reads:  Clip(r.Limit(keyword).Text, maxQuote),
	}
}

// tightened reports whether the reader's limit allows less than the writer's.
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

// strings compares lengths and patterns. Patterns are compared as text.
func (c *comparer) strings(w, r *graph.Node) bool {
	fits := c.bounds(w, r, graph.MaxLength, graph.MinLength)
	if len(r.Values) == 0 || c.spend(len(r.Values[0])/1024) && slices.Equal(w.Values, r.Values) {
		return fits
	}
	if c.verdictOnly {
		return false
	}
	f := Finding{Rule: PatternAdded, Writer: w, Reader: r, reads: fmt.Sprintf("%q", Clip(r.Values[0], maxQuote))}
	if len(w.Values) > 0 {
		f.Rule, f.wrote = PatternChanged, fmt.Sprintf("%q", Clip(w.Values[0], maxQuote))
	}
	return c.report(f)
}

// numbers compares bounds, multipleOf, and integer against number.
func (c *comparer) numbers(w, r *graph.Node) bool {
	fits := c.bounds(w, r, graph.Maximum, graph.Minimum, graph.ExclusiveMaximum, graph.ExclusiveMinimum)
	switch wrote, reads := w.Limit(graph.MultipleOf), r.Limit(graph.MultipleOf); {
	case reads == nil:
	case wrote == nil:
		fits = c.report(Finding{Rule: MultipleOfAdded, Writer: w, Reader: r, reads: Clip(reads.Text, maxQuote)})
	case wrote.Text != reads.Text && c.spend(10+len(wrote.Text)+len(reads.Text)):
		if rule := multipleOfRule(decimal.Parse(wrote.Text), decimal.Parse(reads.Text)); rule != nil {
			fits = c.report(limitFinding(rule, w, r, graph.MultipleOf))
		}
	}
	if r.Integer && !w.Integer {
		fits = c.report(Finding{Rule: TypeNarrowed, Writer: w, Reader: r})
	}
	return fits
}

// multipleOfRule returns the rule that a changed multipleOf breaks, or nil. Confluent drops
// the fractions of both values. It crashes if that makes the writer's zero, and only
// in that case are the exact values compared here.
func multipleOfRule(wrote, reads decimal.Number) *Rule {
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
	if c.verdictOnly {
		return false
	}
	f := Finding{Rule: EnumNarrowed, Writer: w, Reader: r, wrote: listValues(Without(w.Values, r.Values))}
	if added := Without(r.Values, w.Values); len(added) > 0 {
		f.Rule, f.reads = EnumChanged, listValues(added)
	}
	return c.report(f)
}

// subset reports whether whole has every value of part. Both must be sorted.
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
