package avro

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontags"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/internal/taglist"
)

// Tags lists the tagged records and fields. It leaves out the types of references, whose
// tags belong to their own texts.
func (s *schema) Tags() ([]compat.Tagged, error) {
	var (
		list    taglist.List
		entered = make([]bool, len(s.types))
		visit   func(*node)
	)
	visit = func(n *node) {
		for _, inner := range n.inner {
			visit(inner.node)
		}
		if n.kind != kindRecord || entered[n.ordinal] || !s.owns(n.json) {
			return
		}
		entered[n.ordinal] = true
		list.Add(true, jsontags.Of(n.json), func() string { return n.name.full })
		for _, f := range n.fields {
			list.Add(false, jsontags.Of(f.json), func() string { return n.name.full + "." + f.name })
			visit(f.typ.node)
		}
	}
	visit(s.root.node)
	return list.All()
}

// EditTags edits the stored text, in which each type is defined just once.
func (s *schema) EditTags(add, remove []compat.Tagged) (string, error) {
	clean, err := s.reparse(s.text)
	if err != nil {
		return "", err
	}
	records := clean.recordsByName()
	find := func(edit compat.Tagged) (jsontree.Value, error) { return findEntity(records, edit) }
	return jsontags.Edit(clean.root.at, add, remove, find)
}

// recordsByName lists the schema's own records under their full and their short
// names, the shallowest first, and a full name's record before all others.
func (s *schema) recordsByName() map[string][]*node {
	records := map[string][]*node{}
	entered := make([]bool, len(s.types))
	// The walk is breadth first, which puts shallow records before deep ones.
	for queue := []use{s.root}; len(queue) > 0; queue = queue[1:] {
		n := queue[0].node
		queue = append(queue, n.inner...)
		if n.kind != kindRecord || entered[n.ordinal] || !s.owns(n.json) {
			continue
		}
		entered[n.ordinal] = true
		records[n.name.full] = slices.Insert(records[n.name.full], 0, n)
		if n.name.namespace != "" {
			records[n.name.short] = append(records[n.name.short], n)
		}
		for _, f := range n.fields {
			queue = append(queue, f.typ)
		}
	}
	return records
}

// findEntity gives the JSON object of the record or field that a tag's path names.
func findEntity(records map[string][]*node, entity compat.Tagged) (jsontree.Value, error) {
	path, member := strings.TrimPrefix(entity.Path, "."), ""
	if dot := strings.LastIndexByte(path, '.'); !entity.Record && dot >= 0 {
		path, member = path[:dot], path[dot+1:]
	}
	for _, record := range records[path] {
		if entity.Record {
			return record.json, nil
		}
		if i := record.fieldIndex(member, 0); i >= 0 {
			return record.fields[i].json, nil
		}
	}
	return jsontree.Value{}, unknownEntity(entity)
}

// unknownEntity words the error for a tag whose path names nothing.
func unknownEntity(entity compat.Tagged) error {
	what, example := "field", "namespace.Record.field"
	if entity.Record {
		what, example = "record", "namespace.Record"
	}
	return &compat.ParseError{Message: fmt.Sprintf("the schema's own text has no %s %.200q to tag; write the path as %s",
		what, entity.Path, example)}
}
