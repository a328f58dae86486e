package jsonschema

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontags"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/internal/taglist"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
)

// entity is a JSON object that a tag path can name. A property that is an object
// is two entities with one list of tags: the field object.a and the record
// object.a.object.
type entity struct {
	// path is only valid during a visit.
	path   []byte
	record bool
	value  jsontree.Value
}

// Tags lists the records and fields that have tags, each JSON object once.
func (s *schema) Tags() ([]compat.Tagged, error) {
	var list taglist.List
	seen := map[jsontree.Value]bool{}
	s.walkEntities(func(e entity) {
		if tags := jsontags.Of(e.value); len(tags) > 0 && !seen[e.value] {
			seen[e.value] = true
			list.Add(e.record, tags, func() string { return string(e.path) })
		}
	}, entityWalk.listed)
	return list.All()
}

// EditTags returns the source text with tags added and removed. Confluent lists tags by
// paths through the graph but edits them by paths through the text, so both kinds are
// taken. If a path names several entities, the first is edited. The listed paths go
// first, so that a tag which is listed and sent back stays on its entity.
func (s *schema) EditTags(add, remove []compat.Tagged) (string, error) {
	type name struct {
		path   string
		record bool
	}
	nameOf := func(edit compat.Tagged) name {
		return name{path: strings.TrimPrefix(edit.Path, "."), record: edit.Record}
	}
	targets, longest := map[name]jsontree.Value{}, 0
	for _, edit := range slices.Concat(add, remove) {
		targets[nameOf(edit)] = jsontree.Value{}
		longest = max(longest, len(edit.Path))
	}
	if len(targets) == 0 {
		return s.source.Text, nil
	}
	root := s.walkEntities(func(e entity) {
		if len(e.path) > longest {
			return
		}
		key := name{path: string(e.path), record: e.record}
		if first, wanted := targets[key]; wanted && !first.Exists() {
			targets[key] = e.value
		}
	}, entityWalk.listed, entityWalk.written)
	return jsontags.Edit(root, add, remove, func(edit compat.Tagged) (jsontree.Value, error) {
		if target := targets[nameOf(edit)]; target.Exists() {
			return target, nil
		}
		return jsontree.Value{}, &compat.ParseError{Message: fmt.Sprintf(
			"the tag path %.200q names nothing in the schema; a record is written like object, and its field like object.name",
			edit.Path)}
	})
}

// walkEntities makes some walks over the entities, and returns the root of the text. No
// walk follows a $ref.
func (s *schema) walkEntities(visit func(entity), walks ...func(entityWalk, []byte)) (root jsontree.Value) {
	traced, err := graph.Trace(s.source)
	if err != nil {
		return root
	}
	path := make([]byte, 0, 2*len(s.text)) // With room, no step copies it.
	for _, walk := range walks {
		walk(entityWalk{Traced: traced, visit: visit}, path)
	}
	return traced.Set.Root.Value
}

// entityWalk walks a schema and builds Confluent's tag path for each entity.
type entityWalk struct {
	*graph.Traced
	visit func(entity)
}

// listed visits every entity in schema order, with its path through the graph. There a
// list of types is an anyOf, and an object with a oneOf is an allOf of the two.
func (w entityWalk) listed(path []byte) {
	w.node(w.Root, path)
	// Tag paths put the root's definitions under "object", whatever the root's kind.
	if w.Root.Kind != graph.Object {
		w.definitions(w.Set.Root, append(path, "object."...))
	}
}

// node visits the entities at and below a node. The path that leads to it is empty or
// ends in a dot.
func (w entityWalk) node(n *graph.Node, path []byte) {
	if n == nil || n.Offset < 0 {
		return
	}
	switch n.Kind {
	case graph.Object:
		w.object(n, append(path, "object"...))
	case graph.Array:
		path = append(path, "array."...)
		w.node(n.Inner, path)
		for _, item := range n.Members {
			w.node(item.Schema, append(path, item.Name+"."...))
		}
	case graph.Not:
		w.node(n.Inner, append(path, "not."...))
	case graph.Combined:
		path = append(path, strings.ToLower(n.Operator.String())+"."...)
		for i, branch := range slices.SortedStableFunc(slices.Values(n.Branches), w.branchOrder) {
			w.node(branch, append(path, strconv.Itoa(i)+"."...))
		}
	}
}

// object visits an object as a record, then its properties as fields, then its
// definitions.
func (w entityWalk) object(n *graph.Node, path []byte) {
	site := w.Sites[n]
	w.visit(entity{path: path, record: true, value: site.Value})
	path = append(path, '.')
	for name, value := range site.Get("properties").Members() {
		if property := n.Property(name); property != nil && value.Kind() == jsontree.Object {
			field := append(path, name...)
			w.visit(entity{path: field, value: value})
			w.node(property.Schema, append(field, '.'))
		}
	}
	w.definitions(site, path)
}

// definitions visits the entities in a schema's definitions and $defs.
func (w entityWalk) definitions(site document.Site, path []byte) {
	site = site.Enter()
	for _, keyword := range [...]string{"definitions", "$defs"} {
		for name, definition := range site.Get(keyword).Members() {
			w.node(w.Definition(site.At(definition)), append(path, keyword+"."+name+"."...))
		}
	}
}

// branchOrder sorts the branches of a union as Confluent does before it numbers them
// in a tag path: by kind, then by annotations, then by property names.
func (w entityWalk) branchOrder(a, b *graph.Node) int {
	order := cmp.Compare(a.Kind, b.Kind)
	for _, keyword := range [...]string{"title", "description", "default"} {
		if order == 0 {
			x, y := w.Sites[a].Get(keyword), w.Sites[b].Get(keyword)
			order = cmp.Or(jsontree.CompareUTF16(x.Str(), y.Str()), strings.Compare(x.Raw(), y.Raw()))
		}
	}
	if order != 0 || a.Kind != graph.Object {
		return order
	}
	return cmp.Or(len(a.Members)-len(b.Members), slices.CompareFunc(a.Members, b.Members, func(x, y graph.Member) int {
		return jsontree.CompareUTF16(x.Name, y.Name)
	}))
}
