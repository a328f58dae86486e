package rewrite

import (
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/distinct"
	"github.com/schemaregistry/schema-registry/formats/internal/taglist"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// entity is a message or a field, as a holder of tags.
type entity struct {
	message *tree.Message
	// field is nil for the message itself.
	field *tree.Field
}

// entities lists all that can have tags in a file: its messages, and their fields except
// groups.
func entities(f *tree.File) []entity {
	var all []entity
	for m := range f.AllMessages() {
		all = append(all, entity{message: m})
		for _, field := range m.Declared() {
			if !field.Group {
				all = append(all, entity{message: m, field: field})
			}
		}
	}
	return all
}

// path names the entity without its package, such as "Outer.Inner.field".
func (e entity) path() string {
	if e.field == nil {
		return e.message.Path()
	}
	return e.message.Path() + "." + e.field.Name
}

// meta returns the name of the option that holds the entity's tags, and the entity's options.
func (e entity) meta() (name string, options *[]tree.Option) {
	if e.field == nil {
		return tree.MessageMeta, &e.message.Options
	}
	return tree.FieldMeta, &e.field.Options
}

// Tags lists the messages and fields that have tags.
func Tags(f *tree.File) ([]compat.Tagged, error) {
	var list taglist.List
	for _, e := range entities(f) {
		name, options := e.meta()
		list.Add(e.field == nil, tree.Meta(*options, name).Tags(), e.path)
	}
	return list.All()
}

// EditTags returns the file with tags added and then removed.
func EditTags(original *tree.File, add, remove []compat.Tagged) (*tree.File, error) {
	f := original.Copy()
	index := indexEntities(f)
	added, removed := map[entity][]string{}, map[entity][]string{}
	for i, edit := range slices.Concat(add, remove) {
		e, found := index.find(edit)
		switch {
		case !found && edit.Record:
			return nil, tree.Place{}.Errorf(
				"no message has the path %.200q; write it as Outer.Inner, without the package", edit.Path)
		case !found:
			return nil, tree.Place{}.Errorf(
				"no field has the path %.200q; write it as Message.field, without the package", edit.Path)
		case i < len(add):
			added[e] = append(added[e], edit.Tags...)
		default:
			removed[e] = append(removed[e], edit.Tags...)
		}
	}
	for _, e := range entities(f) {
		if len(added[e])+len(removed[e]) > 0 {
			e.retag(added[e], removed[e])
		}
	}
	return f, nil
}

// entityKey names an entity. oneof and field are empty for a message.
type entityKey struct{ message, oneof, field string }

// entityIndex finds entities by path. A member of a oneof is entered twice, because its
// path may include the oneof's name or leave it out.
type entityIndex map[entityKey]entity

func indexEntities(f *tree.File) entityIndex {
	index := entityIndex{}
	for _, e := range entities(f) {
		if e.field == nil {
			index[entityKey{message: e.message.Path()}] = e
			continue
		}
		index[entityKey{message: e.message.Path(), field: e.field.Name}] = e
		if e.field.Oneof != nil {
			index[entityKey{message: e.message.Path(), oneof: e.field.Oneof.Name, field: e.field.Name}] = e
		}
	}
	return index
}

// find looks up a path such as Message, Message.field or Message.oneof.field.
func (index entityIndex) find(t compat.Tagged) (entity, bool) {
	path := strings.TrimPrefix(t.Path, ".")
	if t.Record {
		e, found := index[entityKey{message: path}]
		return e, found
	}
	holder, field := cutLast(path)
	e, found := index[entityKey{message: holder, field: field}]
	if !found {
		message, oneof := cutLast(holder)
		e, found = index[entityKey{message: message, oneof: oneof, field: field}]
	}
	return e, found && e.field != nil
}

// cutLast splits a path at its last dot.
func cutLast(path string) (before, last string) {
	dot := strings.LastIndexByte(path, '.')
	return path[:max(0, dot)], path[dot+1:]
}

// retag adds and removes tags. It merges the entity's meta options into one option, and
// puts all its options in Confluent's order, on which the GUID depends.
func (e entity) retag(add, remove []string) {
	name, options := e.meta()
	meta := tree.Meta(*options, name)
	list := tree.Value{Kind: tree.List}.Keyed("tags")
	for _, tag := range distinct.Without(append(meta.Tags(), add...), remove) {
		list.Items = append(list.Items, tree.Value{Kind: tree.Quoted, Text: tag})
	}
	meta.Items = replace(meta.Items, func(item tree.Value) bool { return item.Key == list.Key }, list, len(list.Items) > 0)
	joined := tree.Option{Name: tree.Name{Text: name, Custom: true}, Value: meta}
	*options = replace(*options, func(o tree.Option) bool { return o.IsCustom(name) }, joined, len(meta.Items) > 0)
	slices.SortStableFunc(*options, func(a, b tree.Option) int { return hashBucket(a) - hashBucket(b) })
}

// hashBucket is the place of an option's name in a Java hash map of the default size, which is
// the order that Confluent's options have after an edit. A field's meta option thus comes
// before all the standard ones.
func hashBucket(o tree.Option) int {
	const buckets = 16
	var hash uint32
	for _, char := range strings.TrimPrefix(o.Name.Text, ".") {
		hash = 31*hash + uint32(char)
	}
	return int((hash ^ hash>>16) % buckets)
}

// replace removes the items that match. If wanted is set, it inserts with where the first
// match was, or at the end if nothing matched.
func replace[T any](items []T, matches func(T) bool, with T, wanted bool) []T {
	at := slices.IndexFunc(items, matches)
	items = slices.DeleteFunc(items, matches)
	if !wanted {
		return items
	}
	if at < 0 {
		at = len(items)
	}
	return slices.Insert(items, at, with)
}
