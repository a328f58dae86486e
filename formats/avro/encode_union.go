package avro

import (
	"slices"

	"github.com/schemaregistry/schema-registry/formats/internal/jsonrecord"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// trial is a JSON value and the union that it is fitted to.
type trial struct {
	union *node
	value jsontree.Value
}

// fitted is the outcome of a trial.
type fitted struct {
	value   datum
	refusal *jsonrecord.Refusal
}

// union fits JSON to a union: to the branch that the caller chose, or else to the one that
// suits it best.
func (f *fitter) union(n *node, v jsontree.Value, at *jsonrecord.Path) (datum, *jsonrecord.Refusal) {
	if name := f.choices.At(at); name != "" {
		i := n.branchCalled(name)
		if i < 0 {
			return datum{}, at.Refuse("the union has no single branch called %.120q; it has %s", name, listed(branchNames(n.inner)))
		}
		return f.branch(n, i, v, at)
	}
	if v.Kind() != jsontree.Object {
		return f.bestBranch(n, v, at)
	}
	key := trial{union: n, value: v}
	outcome, known := f.tried[key]
	if !known {
		outcome.value, outcome.refusal = f.objectBranch(n, v, at)
		f.tried[key] = outcome
	}
	return outcome.value, outcome.refusal
}

// branch fits JSON to the branch of a union that has the index i.
func (f *fitter) branch(n *node, i int, v jsontree.Value, at *jsonrecord.Path) (datum, *jsonrecord.Refusal) {
	value, refusal := f.value(n.inner[i].node, v, at)
	return inBranch(n, i, value), refusal
}

// objectBranch fits an object to a union. One that fits no branch as it is may name its
// branch as Avro's JSON encoding does, as in {"acct.Closed": {"id": 7}}.
func (f *fitter) objectBranch(n *node, v jsontree.Value, at *jsonrecord.Path) (datum, *jsonrecord.Refusal) {
	value, refusal := f.bestBranch(n, v, at)
	if refusal == nil || v.Len() != 1 {
		return value, refusal
	}
	wrapper := v.Sorted()[0]
	i := n.branchCalled(wrapper.Key)
	if i < 0 {
		return value, refusal
	}
	return f.branch(n, i, wrapper.Value, at.Member(wrapper.Key))
}

// bestBranch tries every branch. Of those that fit, it prefers the ones that are decoded to
// the same JSON. It does not guess between named types, or between a record and a map.
func (f *fitter) bestBranch(n *node, v jsontree.Value, at *jsonrecord.Path) (datum, *jsonrecord.Refusal) {
	var natural, converted []datum
	var refusals []*jsonrecord.Refusal
	f.left.take(len(n.inner) / 8)
	for i, branch := range n.inner {
		if !branch.mayTake(v) {
			continue
		}
		switch value, refusal := f.branch(n, i, v, at); {
		case refusal != nil:
			refusals = append(refusals, refusal)
		case branch.isNatural(v):
			natural = append(natural, value)
		default:
			converted = append(converted, value)
		}
	}
	best := natural
	if len(best) == 0 {
		best = converted
	}
	if len(best) == 0 {
		return datum{}, noBranch(n, v, at, refusals)
	}
	var rivals []use
	for _, value := range best {
		if branch := n.inner[value.number]; branch.kind.named() || branch.kind == kindMap {
			rivals = append(rivals, branch)
		}
	}
	if len(rivals) > 1 {
		names := branchNames(rivals)
		return datum{}, at.Refuse(`the value fits several branches (%s); name one, as in {%q: ...}`, listed(names), clip(names[0]))
	}
	return best[0], nil
}

// noBranch explains why a value fits no branch. It passes on the refusal of the only branch
// that was tried, or of the one that got further into the value than all others.
func noBranch(n *node, v jsontree.Value, at *jsonrecord.Path, refusals []*jsonrecord.Refusal) *jsonrecord.Refusal {
	if len(refusals) == 0 {
		return at.Mismatch("one of "+n.label(), v)
	}
	slices.SortStableFunc(refusals, func(a, b *jsonrecord.Refusal) int { return b.Path.Depth() - a.Path.Depth() })
	if len(refusals) == 1 || refusals[0].Path.Depth() > refusals[1].Path.Depth() {
		return refusals[0]
	}
	first, second := refusals[0], refusals[1]
	if first.Path.String() == second.Path.String() && first.Reason != second.Reason {
		return first.Path.Refuse("no branch of %s fits: %.300s; %.300s", n.label(), first.Reason, second.Reason)
	}
	return first
}

// mayTake reports whether JSON of this kind can be a value of the type at all.
func (n *node) mayTake(v jsontree.Value) bool {
	switch v.Kind() {
	case jsontree.Null:
		return n.kind == kindNull
	case jsontree.Bool:
		return n.kind == kindBoolean
	case jsontree.Number:
		return kindInt <= n.kind && n.kind <= kindDouble || n.logical().name == "decimal"
	case jsontree.Array:
		return n.kind == kindArray
	case jsontree.Object:
		return n.kind == kindRecord || n.kind == kindMap || n.logical().name == "duration"
	default:
		return kindInt <= n.kind && n.kind <= kindString || n.kind == kindEnum || n.kind == kindFixed
	}
}

// isNatural reports whether JSON that fits the type is written as the type's values are. It is
// not if an integer stands for a float or a time, text for bytes, or if defaults are needed.
func (n *node) isNatural(v jsontree.Value) bool {
	switch n.kind {
	case kindInt, kindLong:
		isTime := n.logical().name != ""
		return v.IsInteger() != isTime
	case kindFloat:
		return !v.IsInteger() && float64(float32(v.Float())) == v.Float()
	case kindDouble:
		return !v.IsInteger()
	case kindBytes, kindFixed:
		return n.logical().name != ""
	case kindRecord:
		return v.Len() == len(n.fields)
	default:
		return true
	}
}

// isCalled reports whether a name is the type's name in a union, or its short name.
func (n *node) isCalled(name string) bool {
	return n.branchName() == name || n.kind.named() && n.name.short == name
}

// branchCalled finds a union's branch by its full name, or by a short name that no other
// branch has. It is -1 if there is none.
func (n *node) branchCalled(name string) int {
	if i := slices.IndexFunc(n.inner, func(b use) bool { return b.branchName() == name }); i >= 0 {
		return i
	}
	isCalled := func(b use) bool { return b.isCalled(name) }
	i := slices.IndexFunc(n.inner, isCalled)
	if slices.ContainsFunc(n.inner[i+1:], isCalled) {
		return -1
	}
	return i
}

func branchNames(branches []use) []string {
	names := make([]string, len(branches))
	for i, branch := range branches {
		names[i] = branch.branchName()
	}
	return names
}
