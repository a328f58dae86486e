package history

import (
	"slices"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/kinds"
	"github.com/schemaregistry/schema-registry/storage"
)

// reversal is what the undo of a change would have to do.
type reversal struct {
	view *registry.View
	// revision is that of the change being undone, and public is its number in messages.
	revision, public uint64

	// edits are all those to reverse. Each is also in one of the three lists below.
	edits     []registry.Edit
	toRevert  []registry.Edit
	toRestore []storage.Version
	toDelete  []storage.Version
	// deleting is the set of the versions in toDelete.
	deleting map[storage.VersionKey]bool
}

// planReversal fails for a change that can never be undone, or that the caller may read only in part.
func planReversal(v *registry.View, change storage.Change) (*reversal, error) {
	r := &reversal{
		view:     v,
		revision: change.Revision,
		public:   v.Records.PublicRevision(change.Revision),
		deleting: map[storage.VersionKey]bool{},
	}
	for edit := range kinds.Edits(change) {
		if err := r.plan(edit); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// plan notes how an edit will be reversed, or refuses the whole undo.
func (r *reversal) plan(edit registry.Edit) error {
	rule := edit.Kind.Undo(edit)
	if rule == registry.UndoSkips {
		return nil
	}
	if !edit.Readable(r.view) {
		return errcode.Forbidden.Errorf(
			"User is denied operation %s on a part of revision %d, and a change is undone whole. Ask an administrator.",
			registry.Read, r.public)
	}
	switch rule {
	case registry.UndoVersions:
		return r.planVersion(edit)
	case registry.UndoReverts:
		r.edits = append(r.edits, edit)
		r.toRevert = append(r.toRevert, edit)
		return nil
	default:
		return errcode.Conflict.Errorf("Revision %d cannot be undone: it %s. Reverse that through its own routes or command.",
			r.public, describeEdit(r.view, edit).Summary)
	}
}

// planVersion notes whether an edit's version will be restored or soft-deleted.
func (r *reversal) planVersion(edit registry.Edit) error {
	version := versionIn(edit)
	switch operation := edit.Operation(); {
	case operation == registry.Removed && !r.wasRegisteredAgain(version):
		return errcode.Conflict.Errorf("Revision %d cannot be undone: it deleted version %d of %s permanently. "+
			"Register the schema again, or restore a backup.", r.public, version.Number, registry.Describe(version.Subject))
	case operation == registry.Removed, operation == registry.SoftDeleted:
		r.toRestore = append(r.toRestore, edit.Before.Version(edit.Key))
	case operation == registry.Updated, version.Deleted:
		return nil // The edit neither made the version live nor deleted it.
	default:
		r.toDelete = append(r.toDelete, version)
		r.deleting[version.VersionKey] = true
	}
	r.edits = append(r.edits, edit)
	return nil
}

// wasRegisteredAgain reports whether a soft-deleted version was removed only because the
// change registered its schema again. The text still exists, so it can be put back.
func (r *reversal) wasRegisteredAgain(removed storage.Version) bool {
	return slices.ContainsFunc(r.toDelete, func(registered storage.Version) bool {
		return registered.Subject == removed.Subject && registered.ID == removed.ID
	})
}

// isReversed reports whether an edit's record is already as the undo would leave it.
func (r *reversal) isReversed(edit registry.Edit) bool {
	if edit.Kind.Undo(edit) == registry.UndoVersions {
		if key := versionIn(edit).VersionKey; r.deleting[key] {
			return !isLive(r.view, key)
		}
	}
	return r.holds(edit.Key, edit.Before)
}

// holds reports whether a key now has the given record. Nil stands for no record.
func (r *reversal) holds(key storage.Key, want *storage.Record) bool {
	have, exists := r.view.Records.Get(key)
	if want == nil {
		return !exists
	}
	return exists && have == *want
}
