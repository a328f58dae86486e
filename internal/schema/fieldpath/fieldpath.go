// Package fieldpath finds and prints the paths that lead to the types of a shape, such as
// "lines[].price". A shape has cycles and can have far more paths than types, so the
// paths are bounded, but every type gets at least one.
package fieldpath

import (
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

const (
	// maxSteps is how many of its last steps a printed path keeps, and maxName how many
	// characters of each.
	maxSteps = 32
	maxName  = 200
	// maxSharedWork bounds the edges that are followed for paths other than a node's first.
	maxSharedWork = 500_000
)

// Step leads from a type to one inside it. The zero value stays at the same path.
type Step struct {
	text string
	// within names the branch that the step enters, if that is worth telling.
	within string
}

// Field is the step to a field.
func Field(name string) Step { return Step{text: "." + phrase.Clip(name, maxName)} }

// Element is the step to the items of a list or the values of a map.
func Element() Step { return Step{text: "[]"} }

// Into is the step to a part of a type.
func Into(part compat.Part) Step {
	if part.Inner {
		return Element().Within(part.String())
	}
	return Step{}.Within(part.String())
}

// Within returns the step with the name of the branch or part that it enters.
func (s Step) Within(name string) Step {
	s.within = phrase.Clip(name, maxName)
	return s
}

// Path is a list of steps, linked so that its text is built only on demand. Nil is the root.
type Path struct {
	parent *Path
	step   Step
}

// Then returns the path with one more step.
func (p *Path) Then(step Step) *Path {
	if step == (Step{}) {
		return p
	}
	return &Path{parent: p, step: step}
}

// String prints a path such as "lines[].price". It is empty for the root.
func (p *Path) String() string {
	steps, cut := p.last(func(s Step) string { return s.text })
	if cut {
		return "…" + strings.Join(steps, "")
	}
	return strings.TrimPrefix(strings.Join(steps, ""), ".")
}

// Within lists the branches that a path leads through, as in "oneOf 2, then".
func (p *Path) Within() string {
	names, _ := p.last(func(s Step) string { return s.within })
	return strings.Join(names, ", ")
}

// last lists the texts of the last steps that have one, and reports whether steps are left out.
func (p *Path) last(textOf func(Step) string) (texts []string, cut bool) {
	for visited := 0; p != nil && len(texts) < maxSteps && visited < 4*maxSteps; visited++ {
		if text := textOf(p.step); text != "" {
			texts = append(texts, text)
		}
		p = p.parent
	}
	slices.Reverse(texts)
	return texts, p != nil
}

// Edge is a step to a node.
type Edge[N comparable] struct {
	Step Step
	To   N
}

// Finder collects the paths through a graph, breadth first. A path does not pass through a
// node twice, so a recursive type is shown at its first level.
type Finder[N comparable] struct {
	edges func(N) []Edge[N]
	limit int
	// nodes lists the nodes in the order in which they were reached.
	nodes []N
	paths map[N][]*Path
	// more holds the nodes that have paths which are left out.
	more       map[N]bool
	sharedWork int
}

// NewFinder makes a finder that keeps up to limit paths to each node.
func NewFinder[N comparable](limit int, edges func(N) []Edge[N]) *Finder[N] {
	return &Finder[N]{edges: edges, limit: limit, paths: map[N][]*Path{}, more: map[N]bool{}}
}

// Nodes lists the nodes that have been reached.
func (f *Finder[N]) Nodes() []N { return f.nodes }

// Paths lists the paths to a node, the shortest first, and reports whether there are more.
func (f *Finder[N]) Paths(node N) (paths []*Path, more bool) { return f.paths[node], f.more[node] }

// arrival is one way to reach a node.
type arrival[N comparable] struct {
	node N
	path *Path
	from *arrival[N]
}

// passes reports whether the way leads through a node. Only the last steps are looked at,
// which keeps a long chain of types from taking quadratic time.
func (a *arrival[N]) passes(node N) bool {
	for steps := 0; a != nil && steps < 4*maxSteps; steps++ {
		if a.node == node {
			return true
		}
		a = a.from
	}
	return false
}

// Walk adds the paths that begin with one of the given edges.
func (f *Finder[N]) Walk(starts ...Edge[N]) {
	var queue []*arrival[N]
	follow := func(from *arrival[N], path *Path, edge Edge[N]) {
		known := len(f.paths[edge.To])
		switch {
		case known == 0:
			f.nodes = append(f.nodes, edge.To)
		case from.passes(edge.To):
			return
		case known == f.limit || f.sharedWork > maxSharedWork:
			f.markMore(edge.To)
			return
		default:
			f.sharedWork += 1 + len(f.edges(edge.To))
		}
		next := &arrival[N]{node: edge.To, path: path.Then(edge.Step), from: from}
		f.paths[edge.To] = append(f.paths[edge.To], next.path)
		queue = append(queue, next)
	}
	for _, start := range starts {
		follow(nil, nil, start)
	}
	for i := 0; i < len(queue); i++ {
		for _, edge := range f.edges(queue[i].node) {
			follow(queue[i], queue[i].path, edge)
		}
	}
}

// markMore notes that a path to a node is left out, and with it one to all that lies behind.
func (f *Finder[N]) markMore(start N) {
	for queue := []N{start}; len(queue) > 0; queue = queue[1:] {
		if node := queue[0]; !f.more[node] {
			f.more[node] = true
			for _, edge := range f.edges(node) {
				queue = append(queue, edge.To)
			}
		}
	}
}
