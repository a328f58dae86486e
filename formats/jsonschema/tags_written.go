package jsonschema

import (
	"slices"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// written visits every entity with its path through the text. Each step of such a path
// is a keyword of the schema, whatever other keywords stand beside it, so object.a names
// a property of a nullable object too.
func (w entityWalk) written(path []byte) { w.writtenSchema(w.Set.Root.Value, path) }

// writtenSchema visits the entities at and below a JSON value. The path that leads to it
// is empty or ends in a dot.
func (w entityWalk) writtenSchema(v jsontree.Value, path []byte) {
	if v.Kind() != jsontree.Object {
		return
	}
	w.writtenObject(v, append(path, "object"...))
	w.writtenSchema(v.Get("items"), append(path, "array."...))
	for _, keyword := range [...]string{"items", "prefixItems"} {
		for i, item := range v.Get(keyword).Elements() {
			w.writtenSchema(item, append(path, "array."+strconv.Itoa(i)+"."...))
		}
	}
	w.writtenSchema(v.Get("not"), append(path, "not."...))
	for _, keyword := range [...]string{"allOf", "anyOf", "oneOf"} {
		for i, branch := range w.sortedBranches(v.Get(keyword)) {
			w.writtenSchema(branch, append(path, strings.ToLower(keyword)+"."+strconv.Itoa(i)+"."...))
		}
	}
}

// writtenObject visits a schema as a record, then its properties as fields, then its
// definitions.
func (w entityWalk) writtenObject(v jsontree.Value, path []byte) {
	if describesObject(v) {
		w.visit(entity{path: path, record: true, value: v})
	}
	path = append(path, '.')
	for name, property := range v.Get("properties").Members() {
		if property.Kind() == jsontree.Object {
			field := append(path, name...)
			w.visit(entity{path: field, value: property})
			w.writtenSchema(property, append(field, '.'))
		}
	}
	for _, keyword := range [...]string{"definitions", "$defs"} {
		for name, definition := range v.Get(keyword).Members() {
			w.writtenSchema(definition, append(path, keyword+"."+name+"."...))
		}
	}
}

// describesObject reports whether a schema declares properties or has object among its types.
func describesObject(v jsontree.Value) bool {
	for _, name := range v.Get("type").Elements() {
		if name.Str() == "object" {
			return true
		}
	}
	return v.Get("type").Str() == "object" || v.Get("properties").Exists()
}

// sortedBranches lists the branches of a union in the order that numbers them. Those that
// the graph lacks have no order, and are left out.
func (w entityWalk) sortedBranches(union jsontree.Value) []jsontree.Value {
	var branches []jsontree.Value
	for _, branch := range union.Elements() {
		if w.NodeAt(branch) != nil {
			branches = append(branches, branch)
		}
	}
	slices.SortStableFunc(branches, func(a, b jsontree.Value) int { return w.branchOrder(w.NodeAt(a), w.NodeAt(b)) })
	return branches
}
