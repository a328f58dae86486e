package diff

import (
	"cmp"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/fieldpath"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

// maxRootName is the most characters of a root's name in a path.
const maxRootName = 200

// Member is a field in one version of a schema.
type Member struct {
	// Field is nil if that version lacks the field.
	*compat.Field
	// Owner is the record that has the field. It is nil for a root or a declaration, which
	// counts as a field without a name.
	Owner *compat.Type
}

// FieldPair is one field in an earlier and a later version.
type FieldPair struct {
	Before, After Member
	// At is the shortest path to the field. root is the name that At leaves out, if any.
	At   *fieldpath.Path
	root string
}

// Path names the field as warnings do, such as "Order.lines[].sku".
func (p FieldPair) Path() string {
	return cmp.Or(strings.Trim(p.root+"."+p.At.String(), "."), "(root)")
}

// Fields pairs the fields of two descriptions as [Schemas] does. It leaves out those inside a
// field that only one side has. complete is false if the schemas are too large to pair in full.
func Fields(before, after compat.Description, budget *compat.Budget) (pairs []FieldPair, complete bool) {
	w := newWalk(nil)
	w.silent = true
	w.descriptions(before, after)
	if !budget.Spend(w.steps) || w.steps > maxSteps {
		return nil, false
	}
	root := ""
	if len(before.Roots) == 1 && len(after.Roots) == 1 {
		root = phrase.Clip(shortName(after.Roots[0]), maxRootName)
	}
	finder := fieldpath.NewFinder(1, func(p *pair) []edge { return p.edges })
	pairs = fieldsBelow(finder, w.top[:w.rootCount], root)
	pairs = append(pairs, fieldsBelow(finder, w.top[w.rootCount:], "")...)
	return pairs, !before.Incomplete && !after.Incomplete
}

// fieldsBelow lists some top-level types, and the fields below them that the finder has not reached yet.
func fieldsBelow(finder *fieldpath.Finder[*pair], top []edge, root string) []FieldPair {
	var pairs []FieldPair
	for _, e := range top {
		var at *fieldpath.Path
		before := Member{Field: &compat.Field{Type: e.To.before}}
		after := Member{Field: &compat.Field{Type: e.To.after}}
		pairs = append(pairs, FieldPair{Before: before, After: after, At: at.Then(e.Step), root: root})
	}
	known := len(finder.Nodes())
	finder.Walk(top...)
	for _, p := range finder.Nodes()[known:] {
		if p.before.Kind != p.after.Kind {
			continue
		}
		paths, _ := finder.Paths(p)
		for b, a := range matchFields(p.before.Fields, p.after.Fields, nil) {
			pairs = append(pairs, FieldPair{
				Before: Member{Field: b, Owner: p.before},
				After:  Member{Field: a, Owner: p.after},
				At:     paths[0].Then(fieldpath.Field(cmp.Or(a, b).Name)),
				root:   root,
			})
		}
	}
	return pairs
}
