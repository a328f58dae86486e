// Package meaning models what a schema allows by the draft that it declares,
// which often differs from what package graph makes of it.
//
// A [Checker] validates records quickly and within a bound, for searching. It
// says when it is unsure: where a keyword is malformed, or where validators are
// known to disagree. [Checker.Prove] has the last word, and asks jsonschema/v5.
package meaning

import (
	"math"
	"slices"

	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/javare"
)

// Schema is a schema in terms that all drafts share. Schemas form a graph with
// cycles. A nil *Schema allows everything.
type Schema struct {
	// Site is where the schema was written. It is the zero Site for a schema from [New].
	Site document.Site
	// Unsure is set if a keyword could not be modelled.
	Unsure bool
	// Types is the set of types that a value may have. It is empty for the schema false.
	Types Types
	// Enum is nil without an enum or a const. With both, it is what they share.
	Enum []Value
	// enumKeys holds the [Value.Key] of each value in Enum.
	enumKeys map[string]bool

	// These subschemas apply to the same value as the schema itself.
	Ref                 *Schema
	AllOf, AnyOf, OneOf []*Schema
	Not, If, Then, Else *Schema

	// The constraints on numbers.
	Bounds []Bound

	// The constraints on strings. Length counts Unicode code points.
	Length  Range
	Pattern *javare.Regexp
	Format  string

	// The constraints on arrays. ContainsCount matters only with Contains.
	ItemCount, ContainsCount Range
	Unique                   bool
	// Prefix holds the positions of a tuple, and Items applies to all items after them.
	Prefix                            []*Schema
	Items, Contains, UnevaluatedItems *Schema

	// The constraints on objects.
	PropertyCount Range
	Required      []string
	// Names has the keys of Properties in schema order.
	Names                                            []string
	Properties                                       map[string]*Schema
	Patterns                                         []Pattern
	Additional, PropertyNames, UnevaluatedProperties *Schema
	Dependencies                                     []Dependency

	// fingerprint covers the schema's own constraints, and children lists its subschemas.
	// [Equivalence] compares the two.
	fingerprint uint64
	children    []*Schema
}

// New returns a schema that allows everything.
func New() *Schema {
	all := Range{Max: Unbounded}
	return &Schema{
		Types:         Any,
		Length:        all,
		ItemCount:     all,
		PropertyCount: all,
		ContainsCount: Range{Min: 1, Max: Unbounded},
	}
}

// Unbounded is the Max of a [Range] that has none.
const Unbounded = math.MaxInt32

// Range bounds a count.
type Range struct{ Min, Max int }

// Bound is a constraint on numbers: minimum, maximum, their exclusive forms with the
// meaning of draft 6, or multipleOf.
type Bound struct {
	Keyword string
	Value   Value
}

// Pattern is an entry of patternProperties.
type Pattern struct {
	Regexp *javare.Regexp
	Schema *Schema
}

// Dependency is what an object must satisfy if it has the named property: either it
// has the Required properties too, or it is valid under Schema.
type Dependency struct {
	Name     string
	Required []string
	Schema   *Schema
}

// InPlace lists the schemas that may apply to the same value as this one.
func (s *Schema) InPlace() []*Schema {
	all := slices.Concat([]*Schema{s.Ref, s.Not, s.If, s.Then, s.Else}, s.AllOf, s.AnyOf, s.OneOf)
	for _, dependency := range s.Dependencies {
		all = append(all, dependency.Schema)
	}
	return slices.DeleteFunc(all, func(s *Schema) bool { return s == nil })
}

// Item is the schema for a position of an array, or nil.
func (s *Schema) Item(i int) *Schema {
	if i < len(s.Prefix) {
		return s.Prefix[i]
	}
	return s.Items
}

// Lists reports whether a value is in the schema's enum, or is its const.
func (s *Schema) Lists(v Value) bool { return s.enumKeys[v.Key()] }
