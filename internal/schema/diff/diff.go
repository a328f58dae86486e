// Package diff lists how two schemas differ, field by field and in any format.
// It describes and never judges: whether a difference breaks anyone is the
// business of compat.
//
// Shapes are graphs, with cycles and far more paths than nodes. So the walk is
// breadth first and enters a pair of types only if one of them is new to it: a
// shared type is reported once, at its shortest path, and the work is linear.
//
// What a shape leaves out (JSON Schema's bounds, Protobuf's options) gives no
// difference, so an empty list does not mean that two texts are equal.
package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
)

const (
	maxDifferences = 1000
	maxPathSteps   = 32
	maxQuoted      = 200
)

// Schemas lists how the fields of two schemas differ.
func Schemas(before, after compat.Schema) []Difference { return walkBoth(before, after).found }

// Lineage is a field of the later schema, and what it was in the earlier one.
type Lineage struct {
	// Before is nil for a new field.
	Before, After *compat.Field
}

// Lineages traces the later schema's fields, short of those inside a new one.
func Lineages(before, after compat.Schema) []Lineage { return walkBoth(before, after).lineages }

func walkBoth(before, after compat.Schema) *walk {
	w := &walk{found: []Difference{}, entered: map[*compat.Type]side{}}
	w.compare(nil, "format", before.Format().Name(), after.Format().Name())
	w.roots(shapeOf(before), shapeOf(after))
	for i := 0; i < len(w.queue) && !w.full(); i++ {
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

// place is a path, which is spelt only if something differs there. Nil is the root.
type place struct {
	parent *place
	step   string
}

func (p *place) field(name string) *place { return &place{p, "." + name} }

func (p *place) String() string {
	var steps []string
	for ; p != nil && len(steps) < maxPathSteps; p = p.parent {
		steps = append(steps, clip(p.step))
	}
	if p != nil {
		steps = append(steps, "…")
	}
	slices.Reverse(steps)
	return strings.TrimPrefix(strings.Join(steps, ""), ".")
}

// pair is two types that stand in the same place.
type pair struct {
	at            *place
	before, after *compat.Type
	// retyped is set once a label has shown the change, as "array<long>" does
	// for its element.
	retyped bool
}

type side uint8

const (
	asBefore side = 1 << iota
	asAfter
)

type walk struct {
	queue    []pair
	entered  map[*compat.Type]side
	found    []Difference
	lineages []Lineage
}

func (w *walk) full() bool { return len(w.found) > maxDifferences }

func (w *walk) note(kind Kind, at *place, aspect, before, after string) {
	switch {
	case len(w.found) < maxDifferences:
		w.found = append(w.found, Difference{Kind: kind, Path: at.String(), Aspect: aspect, Before: clip(before), After: clip(after)})
	case !w.full():
		w.found = append(w.found, Difference{Kind: Truncated})
	}
}

func (w *walk) compare(at *place, aspect, before, after string) {
	if before != after {
		w.note(Changed, at, aspect, before, after)
	}
}

// roots pairs Protobuf's top-level messages by name.
func (w *walk) roots(before, after []*compat.Type) {
	if len(before) == 1 && len(after) == 1 {
		w.meet(pair{before: before[0], after: after[0]})
		return
	}
	at := func(t *compat.Type) *place { return &place{step: shortName(t)} }
	for b, a := range match(before, after, by(shortName)) {
		switch {
		case b == nil:
			w.note(Added, at(*a), "message", "", "")
		case a == nil:
			w.note(Removed, at(*b), "message", "", "")
		default:
			w.meet(pair{at: at(*a), before: *b, after: *a})
		}
	}
}

// meet compares two types' labels, and queues their insides.
func (w *walk) meet(p pair) {
	if before, after := label(p.before), label(p.after); before != after && !p.retyped {
		w.note(Changed, p.at, "type", before, after)
		p.retyped = true
	}
	if w.entered[p.before]&asBefore == 0 || w.entered[p.after]&asAfter == 0 {
		w.entered[p.before] |= asBefore
		w.entered[p.after] |= asAfter
		w.queue = append(w.queue, p)
	}
}

func (w *walk) enter(p pair) {
	before, after := p.before, p.after
	if before.Kind == compat.KindUnion || after.Kind == compat.KindUnion {
		w.branches(p)
		return
	}
	if before.Kind != after.Kind {
		return
	}
	if label(before) == label(after) && before.Name != "" && after.Name != "" {
		w.compare(p.at, "name", before.Name, after.Name)
	}
	w.compare(p.at, "doc", before.Doc, after.Doc)
	w.compare(p.at, "tags", strings.Join(before.Tags, ", "), strings.Join(after.Tags, ", "))
	w.compare(p.at, "open", strconv.FormatBool(before.Open), strconv.FormatBool(after.Open))
	w.symbols(p)
	w.fields(p)
	if before.Element != nil && after.Element != nil {
		w.meet(pair{&place{p.at, "[]"}, before.Element, after.Element, p.retyped})
	}
}

func (w *walk) symbols(p pair) {
	for b, a := range match(p.before.Symbols, p.after.Symbols, by(func(symbol string) string { return symbol })) {
		if b == nil {
			w.note(Added, p.at, "symbol", "", *a)
		} else if a == nil {
			w.note(Removed, p.at, "symbol", *b, "")
		}
	}
}

// branches takes a type that is no union as a union of itself, so that making a
// record nullable does not hide what changed inside it.
func (w *walk) branches(p pair) {
	of := func(t *compat.Type) []*compat.Type {
		if t.Kind == compat.KindUnion {
			return t.Branches
		}
		return []*compat.Type{t}
	}
	kind := func(t *compat.Type) string { return string(t.Kind) }
	for b, a := range match(of(p.before), of(p.after), by(shortName), by(label), by(kind)) {
		switch {
		case b != nil && a != nil:
			w.meet(pair{p.at, *b, *a, p.retyped})
		case p.retyped:
		case b == nil:
			w.note(Added, p.at, "branch", "", label(*a))
		default:
			w.note(Removed, p.at, "branch", label(*b), "")
		}
	}
}

func (w *walk) fields(p pair) {
	name := func(f compat.Field) string { return f.Name }
	byAlias := rule[compat.Field]{before: name, after: func(f compat.Field) []string { return f.Aliases }}
	for b, a := range match(p.before.Fields, p.after.Fields, by(name), by(number), byAlias) {
		if a != nil {
			w.lineages = append(w.lineages, Lineage{b, a})
		}
		switch {
		case b == nil:
			w.note(Added, p.at.field(a.Name), "field", "", declaration(*a))
		case a == nil:
			w.note(Removed, p.at.field(b.Name), "field", declaration(*b), "")
		default:
			w.field(p.at.field(a.Name), *b, *a)
		}
	}
}

func (w *walk) field(at *place, before, after compat.Field) {
	w.compare(at, "name", before.Name, after.Name)
	w.meet(pair{at: at, before: before.Type, after: after.Type})
	w.compare(at, "number", number(before), number(after))
	w.compare(at, "optional", strconv.FormatBool(before.Optional), strconv.FormatBool(after.Optional))
	w.compare(at, "default", before.Default, after.Default)
	if before.Name == after.Name {
		w.compare(at, "aliases", strings.Join(before.Aliases, ", "), strings.Join(after.Aliases, ", "))
	}
	// In JSON Schema a field's doc and tags are those of its type.
	if before.Doc != before.Type.Doc || after.Doc != after.Type.Doc {
		w.compare(at, "doc", before.Doc, after.Doc)
	}
	if !slices.Equal(before.Tags, before.Type.Tags) || !slices.Equal(after.Tags, after.Type.Tags) {
		w.compare(at, "tags", strings.Join(before.Tags, ", "), strings.Join(after.Tags, ", "))
	}
}

func number(f compat.Field) string {
	if f.Number == 0 {
		return ""
	}
	return strconv.Itoa(f.Number)
}

func shortName(t *compat.Type) string { return t.Name[strings.LastIndex(t.Name, ".")+1:] }

// label is the format's word for a type, with the sizes that it may leave out.
func label(t *compat.Type) string {
	switch {
	case t.Kind == compat.KindFixed:
		return fmt.Sprintf("%s(%d)", t.Label, t.Size)
	case t.Kind == compat.KindDecimal && t.Scale != -1 && !strings.HasSuffix(t.Label, ")"):
		return fmt.Sprintf("%s(%d,%d)", t.Label, t.Precision, t.Scale)
	default:
		return cmp.Or(t.Label, string(t.Kind))
	}
}

func declaration(f compat.Field) string {
	text := label(f.Type)
	if f.Number != 0 {
		text += " = " + number(f)
	}
	if f.Optional {
		text += ", optional"
	}
	if f.Default != "" {
		text += ", default " + f.Default
	}
	return text
}

func clip(text string) string {
	if len(text) <= maxQuoted {
		return text
	}
	return strings.ToValidUTF8(text[:maxQuoted], "") + "…"
}
