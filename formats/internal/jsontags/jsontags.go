// Package jsontags reads and edits inline tags, which Avro and JSON Schema both
// keep as an array under one key of a JSON object. Finding the object that a
// path names is left to each format.
package jsontags

import (
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/distinct"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// Key is the member of an object that holds its tags.
const Key = "confluent:tags"

// Of lists an object's tags, each once. Registration does not check their shape, so
// anything but a string in an array is ignored.
func Of(object jsontree.Value) []string {
	var tags []string
	for _, tag := range object.Get(Key).Elements() {
		if tag.Kind() == jsontree.String {
			tags = append(tags, tag.Str())
		}
	}
	return distinct.Of(tags)
}

// Edit gives the text of root's document with tags added and then removed. The
// error is that of find, which gives the object that an edit names.
func Edit(
	root jsontree.Value, add, remove []compat.Tagged, find func(compat.Tagged) (jsontree.Value, error),
) (string, error) {
	type change struct{ added, removed []string }
	changes := map[jsontree.Value]change{}
	for i, edit := range slices.Concat(add, remove) {
		object, err := find(edit)
		if err != nil {
			return "", err
		}
		c := changes[object]
		if i < len(add) {
			c.added = append(c.added, edit.Tags...)
		} else {
			c.removed = append(c.removed, edit.Tags...)
		}
		changes[object] = c
	}
	editor := jsontree.NewEditor(root)
	for object, c := range changes {
		tags := distinct.Without(append(Of(object), c.added...), c.removed)
		if len(tags) > 0 {
			editor.Set(object, Key, jsontree.QuoteAll(tags))
		} else {
			editor.Delete(object, Key)
		}
	}
	return editor.Text(), nil
}
