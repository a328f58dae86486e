package diff

import (
	"slices"
	"strings"
)

// maxPathSteps is how many of its last steps a printed path keeps.
const maxPathSteps = 32

// path locates a type or a field. It is a linked list, so that its text is built
// only where something differs. A nil path is the root.
type path struct {
	parent *path
	step   string
}

func (p *path) field(name string) *path { return &path{parent: p, step: "." + name} }

func (p *path) element() *path { return &path{parent: p, step: "[]"} }

// String prints a path such as "lines[].price".
func (p *path) String() string {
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
