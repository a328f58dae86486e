package check

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

// maxPath is the most characters of a field's path in a warning.
const maxPath = 300

// member is a field in one version of a schema. A top-level type counts as one too.
type member struct {
	*compat.Field
	// owner is the record that has the field, or nil for a top-level type.
	owner *compat.Type
	place
}

// place locates a field by the name of its top-level type and the way down, such as ".lines[].sku".
type place struct{ root, fromRoot string }

// below is the place that is one step further down.
func (p place) below(step string) place {
	return place{root: p.root, fromRoot: phrase.Clip(p.fromRoot+step, maxPath)}
}

// path is the place in a warning, such as "Order.lines[].sku".
func (p place) path() string {
	return cmp.Or(strings.TrimPrefix(phrase.Clip(p.root, maxPath)+p.fromRoot, "."), "(root)")
}

// fieldPair is a field in an old version and in the new one. A side that lacks it has a nil Field.
type fieldPair struct{ before, after member }

// pairing pairs the fields of two shapes, breadth first.
type pairing struct {
	pairs []fieldPair
	// enteredBefore and enteredAfter hold the types that have been entered on each side. A pair
	// is entered only if one of its types is new, which keeps the work linear.
	enteredBefore, enteredAfter map[*compat.Type]bool
}

func shapeOf(schema compat.Schema) []*compat.Type {
	if shaper, ok := schema.(compat.Shaper); ok {
		return shaper.Shape()
	}
	return nil
}

// pairFields pairs fields by name, then by number, then by alias. It leaves out those inside
// a field that only one side has. A type that is used twice is listed at its shortest path.
func pairFields(before, after []*compat.Type, budget *compat.Budget) []fieldPair {
	p := pairing{enteredBefore: map[*compat.Type]bool{}, enteredAfter: map[*compat.Type]bool{}}
	rules := []diff.MatchRule[*compat.Type]{sameKey(func(t *compat.Type) string { return t.Name }), sameKey(shortName)}
	if len(before) == 1 && len(after) == 1 {
		rules = append(rules, sameKey(kindOf))
	}
	top := func(t *compat.Type) member {
		return member{Field: &compat.Field{Type: t}, place: place{root: shortName(t)}}
	}
	for b, a := range diff.Match(before, after, rules...) {
		if b != nil && a != nil {
			p.pairs = append(p.pairs, fieldPair{before: top(*b), after: top(*a)})
		}
	}
	for i := 0; i < len(p.pairs) && budget.Spend(2); i++ {
		if pair := p.pairs[i]; pair.before.Field != nil && pair.after.Field != nil {
			p.enter(pair.before.Type, pair.after.Type, pair.before.place, pair.after.place)
		}
	}
	return p.pairs
}

// enter pairs the fields of the records in two types.
func (p *pairing) enter(before, after *compat.Type, beforeAt, afterAt place) {
	if p.enteredBefore[before] && p.enteredAfter[after] {
		return
	}
	p.enteredBefore[before] = true
	p.enteredAfter[after] = true
	switch {
	case before.Kind == compat.KindUnion || after.Kind == compat.KindUnion:
		for b, a := range diff.Match(branchesOf(before), branchesOf(after), sameKey(shortName), sameKey(kindOf)) {
			if b != nil && a != nil {
				p.enter(*b, *a, beforeAt, afterAt)
			}
		}
	case before.Element != nil && after.Element != nil:
		p.enter(before.Element, after.Element, beforeAt.below("[]"), afterAt.below("[]"))
	default:
		for b, a := range diff.Match(before.Fields, after.Fields, fieldRules...) {
			p.pairs = append(p.pairs, fieldPair{before: memberOf(b, before, beforeAt), after: memberOf(a, after, afterAt)})
		}
	}
}

func memberOf(field *compat.Field, owner *compat.Type, ownerAt place) member {
	if field == nil {
		return member{}
	}
	return member{Field: field, owner: owner, place: ownerAt.below("." + field.Name)}
}

var fieldRules = []diff.MatchRule[compat.Field]{
	sameKey(func(f compat.Field) string { return f.Name }),
	sameKey(func(f compat.Field) string {
		if f.Number == 0 {
			return ""
		}
		return strconv.Itoa(f.Number)
	}),
	{
		Before: func(f compat.Field) string { return f.Name },
		After:  func(f compat.Field) []string { return f.Aliases },
	},
}

func sameKey[T any](key func(T) string) diff.MatchRule[T] {
	return diff.MatchRule[T]{Before: key, After: func(item T) []string { return []string{key(item)} }}
}

func shortName(t *compat.Type) string { return t.Name[strings.LastIndexByte(t.Name, '.')+1:] }

func kindOf(t *compat.Type) string { return string(t.Kind) }

// branchesOf treats any other type as a union with one branch.
func branchesOf(t *compat.Type) []*compat.Type {
	if t.Kind == compat.KindUnion {
		return t.Branches
	}
	return []*compat.Type{t}
}
