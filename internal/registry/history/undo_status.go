package history

import (
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// UndoStatus says whether a change has been undone, and whether the caller may try to.
type UndoStatus struct {
	// UndoneBy is the revision of the change's undo, unless that has been undone in turn.
	UndoneBy uint64 `json:"undoneBy,omitzero"`
	// Allowed is set if something is left to reverse, and the caller has the grants for it.
	// Later changes may still stand in the way, which a dry run tells.
	Allowed bool `json:"allowed"`
}

func undoStatusOf(v *registry.View, change storage.Change) UndoStatus {
	r, err := planReversal(v, change)
	if err != nil || len(r.edits) == 0 {
		return UndoStatus{} // It cannot be undone, or not by this caller.
	}
	remains := slices.ContainsFunc(r.edits, func(edit registry.Edit) bool { return !r.isReversed(edit) })
	return UndoStatus{UndoneBy: r.undoneBy(), Allowed: remains && r.isGranted()}
}

// isGranted reports whether the caller has the grant for each step.
func (r *reversal) isGranted() bool {
	for _, version := range r.toDelete {
		if !r.view.Allows(registry.Delete, version.Subject) {
			return false
		}
	}
	for _, version := range r.toRestore {
		if !r.view.Allows(registry.Write, version.Subject) {
			return false
		}
	}
	return !slices.ContainsFunc(r.toRevert, func(edit registry.Edit) bool { return !edit.MayRevert(r.view) })
}

// undoneBy finds the undo of the change that still stands, or 0. An undo writes each record
// that it reverses, so the later changes of any one of them include it.
func (r *reversal) undoneBy() uint64 {
	// undos maps a change to its standing undo, both by their public revisions.
	undos := map[uint64]uint64{}
	for _, revision := range slices.Backward(r.view.Records.Touched(r.edits[0].Key)) {
		if revision <= r.revision {
			break
		}
		later, _ := r.view.Records.Change(revision)
		public := r.view.Records.PublicRevision(revision)
		if target, isUndo := undoneIn(later); isUndo && undos[public] == 0 && undos[target] == 0 {
			undos[target] = public
		}
	}
	return undos[r.public]
}

// undoneIn is the public revision that a change undid, if it is an undo.
func undoneIn(change storage.Change) (revision uint64, isUndo bool) {
	_, err := fmt.Sscanf(change.Message, undoMessage, &revision)
	return revision, err == nil && change.Action == UndoAction
}
