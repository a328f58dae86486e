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
	s.entities(func(e entity) {
		if tags := jsontags.Of(e.value); len(tags) > 0 && !seen[e.value] {
			seen[e.value] = true
			list.Add(e.record, tags, func() string { return string(e.path) })
		}
	})
	return list.All()
}

// EditTags returns the source text with tags added and removed. If a path names
// several entities, the first is edited.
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
	root := s.entities(func(e entity) {
		if len(e.path) > longest {
			return
		}
		key := name{path: string(e.path), record: e.record}
		if first, wanted := targets[key]; wanted && !first.Exists() {
			targets[key] = e.value
		}
	})
	return jsontags.Edit(root, add, remove, func(edit compat.Tagged) (jsontree.Value, error) {
		if target := targets[nameOf(edit)]; target.Exists() {
			return target, nil
		}
		return jsontree.Value{}, &compat.ParseError{Message: fmt.Sprintf(
			"the tag path %.200q names nothing in the schema; a record is written like object, and its field like object.name",
			edit.Path)}
	})
}

// entities visits every entity in schema order, and returns the root of the text. It
// does not follow a $ref.
func (s *schema) entities(visit func(entity)) (root jsontree.Value) {
	traced, err := graph.Trace(s.source)
	if err != nil {
		return root
	}
	w := entityWalk{Traced: traced, visit: visit}
	path := make([]byte, 0, 2*len(s.text)) // With room, no step copies it.
	w.node(traced.Root, path)
	// Tag paths put the root's definitions under "object", whatever the root's kind.
	if traced.Root.Kind != graph.Object {
		w.definitions(traced.Set.Root, append(path, "object."...))
	}
	return traced.Set.Root.Value
}

// entityWalk walks a graph and builds Confluent's tag path for each entity.
type entityWalk struct {
	*graph.Traced
	visit func(entity)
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
