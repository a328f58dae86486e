package diff

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
)

// maxDifferences is where a list is cut off with a [Truncated] entry.
const maxDifferences = 1000

// walk is a breadth-first comparison of two shapes.
type walk struct {
	queue []pair
	// queued records on which sides of a pair each type has been queued. A type
	// can occur on both, since two schemas may share the types of a reference.
	queued      map[*compat.Type]side
	differences []Difference
	lineages    []Lineage
}

// pair is an earlier and a later type at the same path.
type pair struct {
	at            *path
	before, after *compat.Type
	// retyped is set once a change of type has been reported here or by an enclosing
	// list or union. The label "array<long>" already shows what its element became.
	retyped bool
}

// side is a set of the two sides of a pair.
type side uint8

const (
	asBefore side = 1 << iota
	asAfter
)

func walkSchemas(before, after compat.Schema) *walk {
	w := &walk{differences: []Difference{}, queued: map[*compat.Type]side{}}
	w.compare(nil, "format", before.Format().Name(), after.Format().Name())
	w.roots(shapeOf(before), shapeOf(after))
	for i := 0; i < len(w.queue) && !w.truncated(); i++ {
		w.enter(w.queue[i])
	}
	return w
}

func shapeOf(schema compat.Schema) []*compat.Type {
	if shaper, ok := schema.(compat.Shaper); ok {
		return shaper.Shape()
	}
	return nil
}

func (w *walk) truncated() bool { return len(w.differences) > maxDifferences }

// report adds a difference, or ends the list if it is full.
func (w *walk) report(kind Kind, at *path, aspect, before, after string) {
	switch {
	case len(w.differences) < maxDifferences:
		w.differences = append(w.differences, Difference{
			Kind:   kind,
			Path:   at.String(),
			Aspect: aspect,
			Before: clip(before),
			After:  clip(after),
		})
	case !w.truncated():
		w.differences = append(w.differences, Difference{Kind: Truncated})
	}
}

// compare reports a change if two values of an aspect differ.
func (w *walk) compare(at *path, aspect, before, after string) {
	if before != after {
		w.report(Changed, at, aspect, before, after)
	}
}

func (w *walk) compareLists(at *path, aspect string, before, after []string) {
	w.compare(at, aspect, strings.Join(before, ", "), strings.Join(after, ", "))
}

// roots pairs the top-level types. Where a schema has several, as a Protobuf file
// may, they are paired by name.
func (w *walk) roots(before, after []*compat.Type) {
	if len(before) == 1 && len(after) == 1 {
		w.visit(pair{before: before[0], after: after[0]})
		return
	}
	pathOf := func(t *compat.Type) *path { return &path{step: shortName(t)} }
	for b, a := range Match(before, after, by(shortName)) {
		switch {
		case b == nil:
			w.report(Added, pathOf(*a), "message", "", "")
		case a == nil:
			w.report(Removed, pathOf(*b), "message", "", "")
		default:
			w.visit(pair{at: pathOf(*a), before: *b, after: *a})
		}
	}
}

// visit compares the labels of two types, and queues the pair to be entered unless
// both types have been queued before.
func (w *walk) visit(p pair) {
	before, after := label(p.before), label(p.after)
	if before != after && !p.retyped {
		w.report(Changed, p.at, "type", before, after)
		p.retyped = true
	}
	beforeIsNew := w.queued[p.before]&asBefore == 0
	afterIsNew := w.queued[p.after]&asAfter == 0
	if beforeIsNew || afterIsNew {
		w.queued[p.before] |= asBefore
		w.queued[p.after] |= asAfter
		w.queue = append(w.queue, p)
	}
}

// enter compares what two types contain.
func (w *walk) enter(p pair) {
	before, after := p.before, p.after
	if before.Kind == compat.KindUnion || after.Kind == compat.KindUnion {
		w.branches(p)
		return
	}
	if before.Kind != after.Kind {
		return
	}
	// If the labels differ, visit has already shown the new name.
	if label(before) == label(after) && before.Name != "" && after.Name != "" {
		w.compare(p.at, "name", before.Name, after.Name)
	}
	w.compare(p.at, "doc", before.Doc, after.Doc)
	w.compareLists(p.at, "tags", before.Tags, after.Tags)
	w.compare(p.at, "open", strconv.FormatBool(before.Open), strconv.FormatBool(after.Open))
	w.symbols(p)
	w.fields(p)
	if before.Element != nil && after.Element != nil {
		w.visit(pair{at: p.at.element(), before: before.Element, after: after.Element, retyped: p.retyped})
	}
}

func (w *walk) symbols(p pair) {
	itself := func(symbol string) string { return symbol }
	for b, a := range Match(p.before.Symbols, p.after.Symbols, by(itself)) {
		switch {
		case b == nil:
			w.report(Added, p.at, "symbol", "", *a)
		case a == nil:
			w.report(Removed, p.at, "symbol", *b, "")
		}
	}
}

// branches compares two types of which at least one is a union.
func (w *walk) branches(p pair) {
	kind := func(t *compat.Type) string { return string(t.Kind) }
	for b, a := range Match(branchesOf(p.before), branchesOf(p.after), by(shortName), by(label), by(kind)) {
		switch {
		case b != nil && a != nil:
			w.visit(pair{at: p.at, before: *b, after: *a, retyped: p.retyped})
		case p.retyped:
			// The change of type that was reported covers this branch.
		case b == nil:
			w.report(Added, p.at, "branch", "", label(*a))
		default:
			w.report(Removed, p.at, "branch", label(*b), "")
		}
	}
}

// branchesOf treats any other type as a union with one branch, so that making a
// record nullable does not hide what changed inside it.
func branchesOf(t *compat.Type) []*compat.Type {
	if t.Kind == compat.KindUnion {
		return t.Branches
	}
	return []*compat.Type{t}
}

// matchFields pairs fields by name, then by number, then by alias. Names come
// first so that a renumbered field shows as such, and not as a rename.
func matchFields(before, after []compat.Field) iter.Seq2[*compat.Field, *compat.Field] {
	name := func(f compat.Field) string { return f.Name }
	byAlias := MatchRule[compat.Field]{
		Before: name,
		After:  func(f compat.Field) []string { return f.Aliases },
	}
	return Match(before, after, by(name), by(number), byAlias)
}

func (w *walk) fields(p pair) {
	for b, a := range matchFields(p.before.Fields, p.after.Fields) {
		if a != nil {
			w.lineages = append(w.lineages, Lineage{Before: b, After: a})
		}
		switch {
		case b == nil:
			w.report(Added, p.at.field(a.Name), "field", "", declaration(*a))
		case a == nil:
			w.report(Removed, p.at.field(b.Name), "field", declaration(*b), "")
		default:
			w.field(p.at.field(a.Name), *b, *a)
		}
	}
}

// field compares two versions of one field.
func (w *walk) field(at *path, before, after compat.Field) {
	w.compare(at, "name", before.Name, after.Name)
	w.visit(pair{at: at, before: before.Type, after: after.Type})
	w.compare(at, "number", number(before), number(after))
	w.compare(at, "optional", strconv.FormatBool(before.Optional), strconv.FormatBool(after.Optional))
	w.compare(at, "default", before.Default, after.Default)
	// The alias that comes with a rename is no change of its own.
	if before.Name == after.Name {
		w.compareLists(at, "aliases", before.Aliases, after.Aliases)
	}
	// A field may only repeat the doc and tags of its type, as in JSON Schema.
	// A change to those is reported once, for the type.
	hasOwnDoc := before.Doc != before.Type.Doc || after.Doc != after.Type.Doc
	if hasOwnDoc {
		w.compare(at, "doc", before.Doc, after.Doc)
	}
	hasOwnTags := !slices.Equal(before.Tags, before.Type.Tags) || !slices.Equal(after.Tags, after.Type.Tags)
	if hasOwnTags {
		w.compareLists(at, "tags", before.Tags, after.Tags)
	}
}
