package history

import (
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/kinds"
	"github.com/schemaregistry/schema-registry/storage"
)

// UndoAction names an undo in the history.
const UndoAction = "undo"

// Undo reverses a change: what it registered is soft-deleted, what it soft-deleted is
// restored, and its settings revert. Counters stay, so no id or version number is handed
// out again. If later changes depend on it, the error is an [errcode.Conflict] that
// names them.
func Undo(tx *registry.Tx, revision uint64) error {
	change, err := find(tx.View, revision)
	if err != nil {
		return err
	}
	u := undo{
		tx:        tx,
		revision:  change.Revision,
		public:    revision,
		deleting:  map[storage.VersionKey]bool{},
		obstacles: obstacles{view: tx.View, keys: map[storage.Key]bool{}},
	}
	for edit := range kinds.Edits(change) {
		if err := u.plan(edit); err != nil {
			return err
		}
	}

	steps := []func() error{
		u.checkNotReversed,
		u.checkUntouched,
		u.checkUnused,
		u.revertRecords,
		u.restoreVersions,
		u.softDeleteVersions,
		u.checkRestored,
	}
	for _, step := range steps {
		err := step()
		// Obstacles come first, because they tell the user what to undo instead.
		if refusal := u.obstacles.refusal(revision); refusal != nil {
			return refusal
		}
		if err != nil {
			return err
		}
	}
	if len(tx.Records.Edits()) == 0 {
		return errcode.Conflict.Errorf("Revision %d changed nothing that an undo reverses.", revision)
	}
	return nil
}

// undo is the state of one call of [Undo].
type undo struct {
	tx *registry.Tx
	// revision is that of the change being undone, and public is its number in messages.
	revision, public uint64

	// edits are all those to reverse. Each is also in one of the three lists below.
	edits     []registry.Edit
	toRevert  []registry.Edit
	toRestore []storage.Version
	toDelete  []storage.Version
	// deleting is the set of the versions in toDelete.
	deleting map[storage.VersionKey]bool

	obstacles obstacles
}

// plan notes how an edit will be reversed, or refuses the whole undo.
func (u *undo) plan(edit registry.Edit) error {
	rule := edit.Kind.Undo(edit)
	if rule == registry.UndoSkips {
		return nil
	}
	if !edit.Readable(u.tx.View) {
		return errcode.Forbidden.Errorf(
			"User is denied operation %s on a part of revision %d, and a change is undone whole. Ask an administrator.",
			registry.Read, u.public)
	}
	switch rule {
	case registry.UndoVersions:
		return u.planVersion(edit)
	case registry.UndoReverts:
		u.edits = append(u.edits, edit)
		u.toRevert = append(u.toRevert, edit)
		return nil
	default:
		return errcode.Conflict.Errorf("Revision %d cannot be undone: it %s. Reverse that through its own routes or command.",
			u.public, describeEdit(u.tx.View, edit).Summary)
	}
}

// checkNotReversed refuses the undo if later changes have reversed every edit already.
func (u *undo) checkNotReversed() error {
	var lastRevision uint64
	for _, edit := range u.edits {
		if !u.isReversed(edit) {
			return nil
		}
		lastRevision = max(lastRevision, lastWrite(u.tx.View, edit.Key))
	}
	reversal, found := u.tx.Records.Change(lastRevision)
	if !found {
		return nil // There is no edit to reverse, which Undo reports at its end.
	}
	return errcode.Conflict.Errorf("Revision %d has been reversed already, by revision %d (%s by %s). Nothing is left to undo.",
		u.public, u.tx.Records.PublicRevision(lastRevision), reversal.Action, reversal.Actor)
}

// isReversed reports whether an edit's record is already as the undo would leave it.
func (u *undo) isReversed(edit registry.Edit) bool {
	if edit.Kind.Undo(edit) == registry.UndoVersions {
		if key := versionIn(edit).VersionKey; u.deleting[key] {
			return !isLive(u.tx.View, key)
		}
	}
	return u.holds(edit.Key, edit.Before)
}

// holds reports whether a key now has the given record. Nil stands for no record.
func (u *undo) holds(key storage.Key, want *storage.Record) bool {
	have, exists := u.tx.Records.Get(key)
	if want == nil {
		return !exists
	}
	return exists && have == *want
}

// checkUntouched makes an obstacle of each record that is not as the change left it. It
// compares records, not revisions, so a later change that was itself undone does not count.
func (u *undo) checkUntouched() error {
	for _, edit := range u.edits {
		if !u.holds(edit.Key, edit.After) {
			u.obstacles.add(edit.Key, "")
		}
	}
	return nil
}

// revertRecords puts back the earlier records of all that is not a version.
func (u *undo) revertRecords() error {
	for _, edit := range u.toRevert {
		if err := edit.Revert(u.tx); err != nil {
			return err
		}
	}
	return nil
}
