package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/fieldpath"
)

const (
	// maxSteps bounds the types and members that one walk compares. Two schemas can have
	// as many pairs of types as the product of their sizes.
	maxSteps = 1_000_000
	// maxPaths is how many paths one difference names.
	maxPaths = 8
)

// walk is a breadth-first comparison of two descriptions.
type walk struct {
	list
	// places[i] is where differences[i] was found. It is turned into paths once the walk is over.
	places   []place
	lineages []Lineage
	origins  origins
	// silent is set if only the pairs are wanted. The walk then does not end at a full list.
	silent bool

	// top has the edges to the pairs that the walk starts from, and the first rootCount of
	// them lead to the roots.
	top       []edge
	rootCount int
	pairs     map[[2]*compat.Type]*pair
	queue     []*pair
	steps     int

	signatures signatures
}

// pair is an earlier and a later type at the same path.
type pair struct {
	before, after *compat.Type
	// retyped is set once a change of type has been reported here or by an enclosing
	// list or union. The label "array<long>" already shows what its element became.
	retyped bool
	// edges lead to the pairs inside.
	edges []edge
}

type edge = fieldpath.Edge[*pair]

// place is a step from a pair, or from the top if in is nil.
type place struct {
	in   *pair
	step fieldpath.Step
}

func (p *pair) itself() place { return place{in: p} }

func (p *pair) member(name string) place { return place{in: p, step: fieldpath.Field(name)} }

func newWalk(known origins) *walk {
	return &walk{
		list:       list{differences: []Difference{}},
		origins:    known,
		pairs:      map[[2]*compat.Type]*pair{},
		signatures: signatures{},
	}
}

func (w *walk) report(at place, d Difference) {
	if !w.silent && w.add(d) {
		w.places = append(w.places, at)
	}
}

// compare reports a change if two values of an aspect differ.
func (w *walk) compare(at place, aspect, before, after string) {
	if before != after {
		w.report(at, Difference{Kind: Changed, Aspect: aspect, Before: before, After: after})
	}
}

func (w *walk) compareLists(at place, aspect string, before, after []string) {
	if !slices.Equal(before, after) {
		w.compare(at, aspect, strings.Join(before, ", "), strings.Join(after, ", "))
	}
}

// descriptions compares two schemas. A declared type is shown at the fields that use it, and
// under its own name only if no field has led to it.
func (w *walk) descriptions(before, after compat.Description) {
	w.attributes(place{}, before.Attributes, after.Attributes)
	if len(before.Roots) == 1 && len(after.Roots) == 1 {
		w.visit(place{}, before.Roots[0], after.Roots[0], false)
	} else {
		keyword := cmp.Or(after.RootKeyword, before.RootKeyword, "type")
		earlier, later := declared(before.Roots, keyword), declared(after.Roots, keyword)
		if before.Nameless && after.Nameless && lacksFirst(earlier, later) && lacksFirst(later, earlier) {
			earlier[0].Name = later[0].Name
		}
		w.declarations(earlier, later)
	}
	w.rootCount = len(w.top)
	w.enterQueued()
	w.declarations(before.Declarations, after.Declarations)
	w.enterQueued()
}

// declared names the top-level types of a schema that does not have just one, as a Protobuf file may.
func declared(roots []*compat.Type, keyword string) []compat.Declaration {
	var named []compat.Declaration
	for _, t := range roots {
		named = append(named, compat.Declaration{Keyword: keyword, Name: shortName(t), Type: t})
	}
	return named
}

// lacksFirst reports whether some roots have none with the name of the others' first.
func lacksFirst(roots, others []compat.Declaration) bool {
	return len(others) > 0 && !slices.ContainsFunc(roots, func(d compat.Declaration) bool { return d.Name == others[0].Name })
}

func (w *walk) declarations(before, after []compat.Declaration) {
	name := func(d compat.Declaration) string { return d.Keyword + " " + d.Name }
	for b, a := range Match(before, after, by(name)) {
		switch {
		case b == nil:
			w.report(place{step: fieldpath.Field(a.Name)}, Difference{Kind: Added, Aspect: a.Keyword})
		case a == nil:
			w.report(place{step: fieldpath.Field(b.Name)}, Difference{Kind: Removed, Aspect: b.Keyword})
		case w.pairs[[2]*compat.Type{b.Type, a.Type}] == nil:
			w.visit(place{step: fieldpath.Field(a.Name)}, b.Type, a.Type, false)
		}
	}
}

// visit compares the labels of two types, and queues the pair to be entered if it is new.
func (w *walk) visit(at place, before, after *compat.Type, retyped bool) {
	w.steps++
	if !retyped && label(before) != label(after) {
		w.compare(at, "type", label(before), label(after))
		retyped = true
	}
	key := [2]*compat.Type{before, after}
	p := w.pairs[key]
	if p == nil {
		p = &pair{before: before, after: after, retyped: retyped}
		w.pairs[key] = p
		w.queue = append(w.queue, p)
	}
	if at.in == nil {
		w.top = append(w.top, edge{Step: at.step, To: p})
	} else {
		at.in.edges = append(at.in.edges, edge{Step: at.step, To: p})
	}
}

func (w *walk) enterQueued() {
	for len(w.queue) > 0 && w.steps <= maxSteps && !w.full() {
		p := w.queue[0]
		w.queue = w.queue[1:]
		w.steps += size(p.before) + size(p.after)
		w.enter(p)
	}
}

// size counts the members of a type.
func size(t *compat.Type) int {
	return len(t.Fields) + len(t.Symbols) + len(t.Branches) + len(t.Parts) + len(t.Attributes)
}

// addPaths gives each difference the paths that lead to its place.
func (w *walk) addPaths() {
	if len(w.places) == 0 {
		return
	}
	finder := fieldpath.NewFinder(maxPaths, func(p *pair) []edge { return p.edges })
	// Declarations come last, so that they do not push out the paths through records.
	finder.Walk(w.top[:w.rootCount]...)
	finder.Walk(w.top[w.rootCount:]...)
	for i, at := range w.places {
		paths, more := finder.Paths(at.in)
		if at.in == nil {
			paths = []*fieldpath.Path{nil}
		}
		d := &w.differences[i]
		first := paths[0].Then(at.step)
		d.Path = first.String()
		d.Within = first.Within()
		d.MorePaths = more
		for _, path := range paths[1:] {
			if text := path.Then(at.step).String(); text != d.Path && !slices.Contains(d.AlsoAt, text) {
				d.AlsoAt = append(d.AlsoAt, text)
			}
		}
	}
}
