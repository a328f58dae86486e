package history

import (
	"fmt"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// UndoAction names an undo in the history.
const UndoAction = "undo"

// undoMessage starts the message of an undo. It is all that links an undo to its change.
const undoMessage = "Undo revision %d"

// UndoIntent is how the history names the undo of a revision. The reason may be empty.
func UndoIntent(revision uint64, reason string) registry.Intent {
	intent := registry.Intent{Action: UndoAction, Message: fmt.Sprintf(undoMessage, revision)}
	if reason != "" {
		intent.Message += ": " + reason
	}
	return intent
}

// Undo reverses a change: what it registered is soft-deleted, what it soft-deleted is
// restored, and its settings revert. Counters stay, so no id or version number is handed
// out again. If later changes depend on it, the error is an [errcode.Conflict] that
// names them.
func Undo(tx *registry.Tx, revision uint64) error {
	change, err := find(tx.View, revision)
	if err != nil {
		return err
	}
	planned, err := planReversal(tx.View, change)
	if err != nil {
		return err
	}
	u := undo{reversal: planned, tx: tx, obstacles: obstacles{view: tx.View, keys: map[storage.Key]bool{}}}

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
	*reversal
	tx        *registry.Tx
	obstacles obstacles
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
	last, found := u.tx.Records.Change(lastRevision)
	if !found {
		return nil // There is no edit to reverse, which Undo reports at its end.
	}
	return errcode.Conflict.Errorf("Revision %d has been reversed already, by revision %d (%s by %s). Nothing is left to undo.",
		u.public, u.tx.Records.PublicRevision(lastRevision), last.Action, last.Actor)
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
