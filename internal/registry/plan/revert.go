package plan

import (
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/storage"
)

// settle handles a desired schema that the subject already has as some version. If that is
// not the latest, either the file was reverted or the registry has drifted.
func (r *run) settle(o *outcome, existing registry.Version, request registry.Request) error {
	if o.previous == nil || existing.Number == o.previous.Number || o.anyVersionWillDo {
		o.keep(existing)
		return nil
	}
	// The latest version will do if it has the same text, and differs only in its version stamp,
	// or in metadata or rules that the manifest leaves out.
	desired := request.Content
	desired.Text = existing.Text
	if satisfies(*o.previous, desired) || o.previous.Repeats(existing.Content) {
		o.keep(*o.previous)
		return nil
	}
	if r.registeringAction(o.previous.Key()) != r.task.action {
		o.Drift = append(o.Drift, r.newerVersion(o, existing))
		// An apply runs unattended, and must not undo a hot fix. A promotion was asked for by name.
		if r.task.action == applyAction {
			o.keep(existing)
			if o.Action == Unchanged {
				o.Action = Drifted
			}
			return nil
		}
	}
	o.Notes = append(o.Notes, fmt.Sprintf("This goes back to the schema of version %d.", existing.Number))
	request.Version = registry.Latest
	return r.register(o, request)
}

// newerVersion is the drift of a subject whose latest version is newer than the desired one.
func (r *run) newerVersion(o *outcome, existing registry.Version) Drift {
	desired := "the file"
	if r.task.action == promoteAction {
		desired = "the promoted schema"
	}
	return Drift{
		Message: fmt.Sprintf("%s is version %d, but version %d is the latest", desired, existing.Number, o.previous.Number),
		Change:  model.Or(history.Blame(r.tx.View, o.previous.Key()), history.Change{}),
	}
}

// registeringAction is the action of the change that registered a version. A later delete
// and its undo do not count. A version that is in no change yet is this run's own.
func (r *run) registeringAction(key storage.Key) string {
	creates := func(e storage.Edit) bool { return e.Before == nil }
	for _, revision := range slices.Backward(r.tx.Records.Touched(key)) {
		if change := r.tx.ChangeOf(revision, key); slices.ContainsFunc(change.Edits, creates) {
			return change.Action
		}
	}
	return r.task.action
}

// withoutStamp removes the version stamp from metadata. Metadata that holds nothing else becomes absent.
func withoutStamp(metadata *model.Metadata) *model.Metadata {
	metadata = metadata.Unstamped()
	if metadata.Equal(&model.Metadata{}) {
		return nil
	}
	return metadata
}
