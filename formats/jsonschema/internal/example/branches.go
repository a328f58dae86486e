package example

import (
	"iter"
	"slices"

	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/meaning"
)

// conjunctions yields each combination of branches through the unions and conditions
// of some schemas, as the list of all schemas that then apply. The list's memory is
// reused for the next one.
func (s *Search) conjunctions(schemas []*meaning.Schema) iter.Seq[[]*meaning.Schema] {
	return func(yield func([]*meaning.Schema) bool) {
		var pending *choice
		for _, schema := range schemas {
			pending = pending.push(schema)
		}
		s.choose(pending, nil, meaning.Any, yield)
	}
}

// choice is a linked stack of open decisions. Each picks one of some schemas, where
// nil means no schema.
type choice struct {
	among []*meaning.Schema
	next  *choice
}

// push returns the stack with one more decision on top, unless there is nothing to
// pick.
func (c *choice) push(among ...*meaning.Schema) *choice {
	if len(among) == 0 || len(among) == 1 && among[0] == nil {
		return c
	}
	return &choice{among: among, next: c}
}

// choose makes the pending decisions in every possible way, and skips a schema that
// allows none of the remaining types. It returns false once yield does or the steps
// are spent.
func (s *Search) choose(pending *choice, chosen []*meaning.Schema, types meaning.Types, yield func([]*meaning.Schema) bool) bool {
	if pending == nil {
		return yield(chosen)
	}
	for _, schema := range pending.among {
		more := s.Spend(1 + len(chosen)/4)
		switch {
		case !more:
		case schema == nil || slices.Contains(chosen, schema):
			more = s.choose(pending.next, chosen, types, yield)
		case types&schema.Types != 0:
			more = s.choose(s.decisions(schema, pending.next), append(chosen, schema), types&schema.Types, yield)
		}
		if !more {
			return false
		}
	}
	return true
}

// decisions pushes the decisions that come with choosing a schema. The last one pushed
// is made first.
func (s *Search) decisions(schema *meaning.Schema, next *choice) *choice {
	if schema.If != nil {
		holds := meaning.New()
		holds.AllOf = []*meaning.Schema{schema.If, schema.Then}
		next = next.push(schema.Else, holds)
	}
	// A dependent schema is tried as if it applied, since its property may be there.
	for _, dependency := range schema.Dependencies[:min(len(schema.Dependencies), maxDependents)] {
		if dependency.Schema != nil {
			next = next.push(nil, dependency.Schema)
		}
	}
	next = next.push(schema.OneOf...).push(schema.AnyOf...).push(schema.Ref)
	s.Spend(len(schema.AllOf))
	for _, part := range slices.Backward(schema.AllOf) {
		next = next.push(part)
	}
	return next
}
