package history

import (
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// Blame describes the change that last wrote a record, with only the edit of that record.
// It is nil if there is no such change, or if the caller may not read the record.
func Blame(v *registry.View, key storage.Key) *Change {
	change := v.ChangeOf(lastWrite(v, key), key)
	if shown := describe(v, change); len(shown.Edits) > 0 {
		return &shown
	}
	return nil
}

// lastWrite is the revision that last changed a record, or 0 if none has.
func lastWrite(v *registry.View, key storage.Key) uint64 {
	if revisions := v.Records.Touched(key); len(revisions) > 0 {
		return revisions[len(revisions)-1]
	}
	return 0
}
