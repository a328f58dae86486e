package jsonschema

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/graph"
)

const tagsKeyword = "confluent:tags"

// entity is a JSON object that a tag path can name. A property that is an object
// is two entities with one list of tags: the field object.a and the record
// object.a.object.
type entity struct {
	// path is only valid during a visit.
	path   []byte
	record bool
	value  jsontree.Value
}

func (s *schema) Tags() []compat.Tagged {
	var tagged []compat.Tagged
	seen := map[jsontree.Value]bool{}
	s.entities(func(e entity) {
		if tags := tagsOf(e.value); len(tags) > 0 && !seen[e.value] {
			seen[e.value] = true
			tagged = append(tagged, compat.Tagged{Path: string(e.path), Record: e.record, Tags: tags})
		}
	})
	return tagged
}

func tagsOf(object jsontree.Value) []string {
	var tags []string
	for _, tag := range object.Get(tagsKeyword).Elements() {
		if tag.Kind() == jsontree.String {
			tags = append(tags, tag.Str())
		}
	}
	return tags
}

func (s *schema) EditTags(add, remove []compat.Tagged) (string, error) {
	edits := slices.Concat(add, remove)
	targets, err := s.tagTargets(edits)
	if err != nil || len(edits) == 0 {
		return s.source.Text, err
	}
	lists := map[jsontree.Value][]string{}
	for i, edit := range edits {
		tags, ok := lists[targets[i]]
		if !ok {
			tags = tagsOf(targets[i])
		}
		if i < len(add) {
			lists[targets[i]] = append(tags, without(edit.Tags, tags)...)
		} else {
			lists[targets[i]] = without(tags, edit.Tags)
		}
	}
	editor := jsontree.NewEditor(targets[0])
	for object, tags := range lists {
		if len(tags) == 0 {
			editor.Delete(object, tagsKeyword)
			continue
		}
		list := []byte{'['}
		for _, tag := range tags {
			list = append(jsontree.AppendString(list, tag), ',')
		}
		editor.Set(object, tagsKeyword, string(jsontree.Close(list, ']')))
	}
	return editor.Text(), nil
}

// without lists each tag once, apart from the unwanted ones.
func without(tags, unwanted []string) []string {
	seen := map[string]bool{}
	for _, tag := range unwanted {
		seen[tag] = true
	}
	return slices.DeleteFunc(slices.Clone(tags), func(tag string) bool {
		repeat := seen[tag]
		seen[tag] = true
		return repeat
	})
}

// tagTargets finds the object that each edit names.
func (s *schema) tagTargets(edits []compat.Tagged) ([]jsontree.Value, error) {
	byPath := map[string][]int{}
	for i, edit := range edits {
		path := strings.TrimPrefix(edit.Path, ".")
		byPath[path] = append(byPath[path], i)
	}
	targets := make([]jsontree.Value, len(edits))
	s.entities(func(e entity) {
		for _, i := range byPath[string(e.path)] {
			if edits[i].Record == e.record && !targets[i].Exists() {
				targets[i] = e.value
			}
		}
	})
	if i := slices.Index(targets, jsontree.Value{}); i >= 0 {
		return nil, &compat.ParseError{Message: fmt.Sprintf(
			"the tag path %.200q names nothing in the schema; a record is written like object, and its field like object.name", edits[i].Path)}
	}
	return targets, nil
}

// entities visits them in schema order. It does not follow a $ref.
func (s *schema) entities(visit func(entity)) {
	traced, err := graph.Trace(s.source)
	if err != nil {
		return
	}
	w := entityWalk{Traced: traced, visit: visit}
	w.node(traced.Root, nil)
	if traced.Root.Kind != graph.Object {
		w.definitions(traced.Set.Root, []byte("object."))
	}
}

type entityWalk struct {
	*graph.Traced
	visit func(entity)
}

// node takes the path so far, which is empty or ends in a dot.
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

func (w entityWalk) object(n *graph.Node, path []byte) {
	site := w.Sites[n]
	w.visit(entity{path, true, site.Value})
	path = append(path, '.')
	for name, value := range site.Get("properties").Members() {
		if property := n.Property(name); property != nil && value.Kind() == jsontree.Object {
			field := append(path, name...)
			w.visit(entity{field, false, value})
			w.node(property.Schema, append(field, '.'))
		}
	}
	w.definitions(site, path)
}

func (w entityWalk) definitions(site document.Site, path []byte) {
	site = site.Enter()
	for _, keyword := range [...]string{"definitions", "$defs"} {
		for name, definition := range site.Get(keyword).Members() {
			w.node(w.Definition(site.At(definition)), append(path, keyword+"."+name+"."...))
		}
	}
}

// branchOrder is the order in which a path counts branches.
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
