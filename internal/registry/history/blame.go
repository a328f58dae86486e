package history

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// lastWrite is the revision that last changed a record, or 0.
func lastWrite(v *registry.View, key storage.Key) uint64 {
	if revisions := v.Records.Touched(key); len(revisions) > 0 {
		return revisions[len(revisions)-1]
	}
	return 0
}

// Blame describes the change that last wrote a record, with only that edit. It is
// nil if there is none, or if the caller may not read the record.
func Blame(v *registry.View, key storage.Key) *Change {
	change, _ := v.Records.Change(lastWrite(v, key))
	change.Edits = slices.DeleteFunc(change.Edits, func(e storage.Edit) bool { return e.Key != key })
	if shown := Describe(v, change); len(shown.Edits) > 0 {
		return &shown
	}
	return nil
}

// maxNamed bounds the obstacles that a refusal spells out.
const maxNamed = 10

// obstacles are the records, written by later changes, that stand against an undo.
type obstacles struct {
	found []string
	seen  map[storage.Key]bool
}

func (o *obstacles) add(v *registry.View, key storage.Key, why string) {
	if o.seen[key] {
		return
	}
	if o.seen == nil {
		o.seen = map[storage.Key]bool{}
	}
	if o.seen[key] = true; len(o.found) == maxNamed {
		return
	}
	text := fmt.Sprintf("revision %d changed something that only others may read", lastWrite(v, key))
	if change := Blame(v, key); change != nil {
		text = fmt.Sprintf("revision %d by %s (%s)", change.Revision, change.Actor, strings.TrimSuffix(change.Edits[0].Summary+", "+why, ", "))
	}
	o.found = append(o.found, text)
}

func (o *obstacles) refusal(revision uint64) error {
	if len(o.found) == 0 {
		return nil
	}
	named := strings.Join(o.found, "; ")
	if more := len(o.seen) - len(o.found); more > 0 {
		named += fmt.Sprintf("; and %d more", more)
	}
	return errcode.Conflict.Errorf("Revision %d cannot be undone, because later changes depend on it: %s. Undo those first, the newest first.", revision, named)
}
