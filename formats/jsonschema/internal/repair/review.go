package repair

import (
	"cmp"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/meaning"
)

// nullSteps bounds the work of asking whether one schema allows null.
const nullSteps = 10_000

// review answers one question about a finished fix, by walking the schema as it was
// written beside the fixed one. An edit to a definition acts wherever that is used, so
// the edits alone cannot tell. Once the budget has run out, its answers mean nothing.
type review struct {
	budget *compat.Budget
	alike  meaning.Equivalence
	seen   map[[2]*meaning.Schema]bool
}

func newReview(budget *compat.Budget) *review {
	return &review{budget: budget, alike: meaning.Equivalence{}, seen: map[[2]*meaning.Schema]bool{}}
}

// same reports whether two schemas have the same constraints. It accepts nil.
func (r *review) same(a, b *meaning.Schema) bool {
	if a == nil || b == nil {
		return a == b
	}
	return r.alike.Same(a, b)
}

// skips reports whether a pair needs no look, because it is unchanged or has had one.
func (r *review) skips(written, fixed *meaning.Schema) bool {
	pair := [2]*meaning.Schema{written, fixed}
	seen := r.seen[pair]
	r.seen[pair] = true
	return seen || !r.budget.Spend(4) || r.same(written, fixed)
}

// losesWork reports whether a fix leaves a property without any of its constraints, or
// forbids a null that the author spelled out.
func (r *review) losesWork(written, fixed *meaning.Schema) bool {
	if r.skips(written, fixed) {
		return false
	}
	before, after := r.parts(written), r.parts(fixed)
	if slices.ContainsFunc(before, namesNull) && r.allowsNull(written) && !r.allowsNull(fixed) {
		return true
	}
	kept := membersOf(after)
	for key, members := range membersOf(before) {
		// Members that several branches declare are paired by their order, if it still holds.
		if len(members) != len(kept[key]) {
			continue
		}
		for i, member := range members {
			stripped := !key.isItem && !member.Unconstrained() && kept[key][i].Unconstrained()
			if stripped || r.losesWork(member, kept[key][i]) {
				return true
			}
		}
	}
	return false
}

// parts lists a schema with its $ref's target and its branches, and theirs in turn.
func (r *review) parts(s *meaning.Schema) []*meaning.Schema {
	all := []*meaning.Schema{s}
	listed := map[*meaning.Schema]bool{s: true, nil: true}
	for i := 0; i < len(all) && r.budget.Spend(1+len(all[i].Names)); i++ {
		for _, part := range slices.Concat([]*meaning.Schema{all[i].Ref}, all[i].AllOf, all[i].AnyOf, all[i].OneOf) {
			if !listed[part] {
				listed[part] = true
				all = append(all, part)
			}
		}
	}
	return all
}

// memberKey is a property's name, or a position of a tuple. The position -1 stands for an
// array's other items, and -2 for the values of a map.
type memberKey struct {
	name     string
	isItem   bool
	position int
}

// membersOf collects the schemas that some parts give to the members of a value.
func membersOf(parts []*meaning.Schema) map[memberKey][]*meaning.Schema {
	members := map[memberKey][]*meaning.Schema{}
	add := func(key memberKey, s *meaning.Schema) {
		if s != nil {
			members[key] = append(members[key], s)
		}
	}
	for _, part := range parts {
		for name, property := range part.Properties {
			add(memberKey{name: name}, property)
		}
		for i, item := range part.Prefix {
			add(memberKey{isItem: true, position: i}, item)
		}
		add(memberKey{isItem: true, position: -1}, part.Items)
		add(memberKey{isItem: true, position: -2}, part.Additional)
	}
	return members
}

// namesNull reports whether a schema lists null among its types or its values.
func namesNull(s *meaning.Schema) bool {
	inTypes := s.Types != meaning.Any && s.Types&meaning.Null != 0
	return inTypes || slices.ContainsFunc(s.Enum, func(v meaning.Value) bool { return v.Kind == jsontree.Null })
}

func (r *review) allowsNull(s *meaning.Schema) bool {
	checker := meaning.Checker{Steps: nullSteps}
	allows := checker.Allows(s, meaning.Value{Kind: jsontree.Null, Text: "null"})
	r.budget.Spend(nullSteps - checker.Steps)
	return allows
}

// keepsRecords reports whether every record of the written schema is surely one of the
// fixed schema, given that the fix only added values to enums and properties to objects.
// That fails where a wider subschema makes the whole narrower, as under a "not".
func (r *review) keepsRecords(written, fixed *meaning.Schema) bool {
	if r.skips(written, fixed) {
		return true
	}
	if written == nil || fixed == nil || written.Unsure || fixed.Unsure {
		return false
	}
	sameConditions := r.same(written.Not, fixed.Not) && r.same(written.If, fixed.If) && r.same(written.Contains, fixed.Contains)
	mayOverlap := !slices.EqualFunc(written.OneOf, fixed.OneOf, r.same) && !r.disjoint(fixed.OneOf)
	if !sameConditions || mayOverlap {
		return false
	}
	closed := written.Additional != nil && written.Additional.Types == 0
	if len(fixed.Names) > len(written.Names) && !closed {
		return false
	}
	return slices.EqualFunc(subschemas(written, written.Names), subschemas(fixed, written.Names), r.keepsRecords)
}

// subschemas lists the subschemas that let more records through when they get wider, with
// the named properties only. Those that the schema lacks are nil.
func subschemas(s *meaning.Schema, properties []string) []*meaning.Schema {
	all := []*meaning.Schema{s.Ref, s.Then, s.Else, s.Items, s.UnevaluatedItems, s.Additional, s.UnevaluatedProperties, s.PropertyNames}
	all = slices.Concat(all, s.AllOf, s.AnyOf, s.OneOf, s.Prefix)
	for _, name := range properties {
		all = append(all, s.Properties[name])
	}
	for _, pattern := range s.Patterns {
		all = append(all, pattern.Schema)
	}
	for _, dependency := range s.Dependencies {
		all = append(all, dependency.Schema)
	}
	return all
}

// disjoint reports whether no value can match two of a oneOf's branches.
func (r *review) disjoint(branches []*meaning.Schema) bool {
	for i, a := range branches {
		for _, b := range branches[:i] {
			if !r.apart(a, b, 1) {
				return false
			}
		}
	}
	return true
}

// apart reports whether two schemas surely share no value: their types or their enums
// differ, or those of a property that both require, up to depth levels down.
func (r *review) apart(a, b *meaning.Schema, depth int) bool {
	if a == nil || b == nil {
		return false
	}
	// A value of a schema is one of its $ref's target too.
	a, b = cmp.Or(a.Ref, a), cmp.Or(b.Ref, b)
	shared := a.Types & b.Types
	if shared == 0 {
		return true
	}
	if !r.budget.Spend(1 + len(a.Enum) + len(b.Enum) + len(a.Required)*len(b.Required)) {
		return false
	}
	if a.Enum != nil && b.Enum != nil {
		return !slices.ContainsFunc(a.Enum, b.Lists)
	}
	if shared != meaning.Object || depth == 0 {
		return false
	}
	return slices.ContainsFunc(a.Required, func(name string) bool {
		return slices.Contains(b.Required, name) && r.apart(a.Properties[name], b.Properties[name], depth-1)
	})
}
