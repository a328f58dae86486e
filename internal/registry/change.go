package registry

import "github.com/schemaregistry/schema-registry/storage"

// indexedChange is a change with its edits by their keys.
type indexedChange struct {
	storage.Change
	byKey map[storage.Key][]storage.Edit
}

// ChangeOf reads a change with only its edit of one record, or with none. A view decodes
// each change once, because a plan asks this of every subject that a large change wrote.
// It checks no permission.
func (v *View) ChangeOf(revision uint64, key storage.Key) storage.Change {
	indexed, known := v.changes[revision]
	if !known {
		indexed.Change, _ = v.Records.Change(revision)
		indexed.byKey = make(map[storage.Key][]storage.Edit, len(indexed.Edits))
		for i, edit := range indexed.Edits {
			indexed.byKey[edit.Key] = indexed.Edits[i : i+1]
		}
		if v.changes == nil {
			v.changes = map[uint64]indexedChange{}
		}
		v.changes[revision] = indexed
	}
	change := indexed.Change
	change.Edits = indexed.byKey[key]
	return change
}
