package meaning

import (
	"slices"
	"strconv"
)

// Declarations lists the subschemas that describe the member of a value that a hop moves
// to, given the schemas that allow the value. A branch of a union counts only if the value
// matches it, and additionalProperties only if it constrains something.
func (c *Checker) Declarations(schemas []*Schema, value Value, hop Hop) []*Schema {
	var found []*Schema
	for _, s := range c.matching(schemas, value) {
		if hop.InArray {
			position, _ := strconv.Atoi(hop.Member)
			found = append(found, s.Item(position))
			continue
		}
		found = append(found, s.Properties[hop.Member])
		declared := s.Properties[hop.Member] != nil
		for _, pattern := range s.Patterns {
			if c.Finds(pattern.Regexp, hop.Member) {
				found = append(found, pattern.Schema)
				declared = true
			}
		}
		if !declared && s.Additional != nil && !s.Additional.Unconstrained() {
			found = append(found, s.Additional)
		}
	}
	return slices.DeleteFunc(found, func(s *Schema) bool { return s == nil })
}

// matching lists those of the given schemas, and of all that apply in their place, that
// allow a value.
func (c *Checker) matching(schemas []*Schema, value Value) []*Schema {
	var all []*Schema
	seen := map[*Schema]bool{}
	for queue := slices.Clone(schemas); len(queue) > 0 && c.Spend(1); queue = queue[1:] {
		s := queue[0]
		if !seen[s] && c.Allows(s, value) {
			all = append(all, s)
			queue = append(queue, s.InPlace()...)
		}
		seen[s] = true
	}
	return all
}
