package history

import (
	"cmp"
	"math"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/kinds"
	"github.com/schemaregistry/schema-registry/storage"
)

// Change is one write, as far as the caller may see it.
type Change struct {
	// Revision is 0 in a dry run.
	Revision uint64    `json:"revision"`
	Time     time.Time `json:"time,omitzero"`
	Actor    string    `json:"actor"`
	Action   string    `json:"action"`
	Message  string    `json:"message"`
	Edits    []Edit    `json:"edits"`
	// Omitted counts the edits that a list leaves out of a large change.
	Omitted int `json:"omitted,omitzero"`
	// UndoStatus is set only if a list was asked for it.
	UndoStatus *UndoStatus `json:"undoStatus,omitzero"`
}

// Edit is what a change did to one record.
type Edit struct {
	// Kind is the name of the record's [registry.Kind], such as "version" or "config".
	Kind      string             `json:"kind"`
	Operation registry.Operation `json:"operation"`
	// Subject is a subject, or the scope of a setting. The default context's is empty.
	Subject string `json:"subject"`
	Version int32  `json:"version,omitzero"`
	ID      *int32 `json:"id,omitzero"`
	// Erased is set if the version's text has been permanently deleted by now.
	Erased bool `json:"erased,omitzero"`
	// Before and After are the values of a config, a mode or a policy.
	Before jsontext.Value `json:"before,omitzero"`
	After  jsontext.Value `json:"after,omitzero"`
	// Summary says all of this in one line.
	Summary string `json:"summary"`
	// Details lists the findings of a deliberate break.
	Details []string `json:"details,omitempty"`
}

// Get describes one change without its edits, and lists the keys of those that the caller
// may read. A change may have very many, so [Edits.Describe] reads them one at a time.
func Get(v *registry.View, revision uint64) (Change, Edits, error) {
	change, err := find(v, revision)
	if err != nil {
		return Change{}, Edits{}, err
	}
	edits := Edits{revision: change.Revision}
	for edit := range kinds.Edits(change) {
		if edit.Readable(v) {
			edits.keys = append(edits.keys, edit.Key)
		}
	}
	change.Edits = nil
	return describe(v, change), edits, nil
}

// Edits names some edits of one change. It may be kept after its view has ended.
type Edits struct {
	revision uint64
	keys     []storage.Key
}

// Len is the number of edits.
func (e Edits) Len() int { return len(e.keys) }

// Describe shows the edit at an index. It reads the record as it was before the change
// and after it, which spares decoding the whole change again.
func (e Edits) Describe(v *registry.View, i int) (Edit, error) {
	key := e.keys[i]
	before, beforeErr := recordAt(v, e.revision-1, key)
	after, afterErr := recordAt(v, e.revision, key)
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return Edit{}, err
	}
	stored := storage.Edit{Key: key, Before: before, After: after}
	return describeEdit(v, registry.Edit{Edit: stored, Kind: kinds.Of(key.Kind()), Revision: e.revision}), nil
}

// recordAt is a key's record at a revision, or nil if it had none.
func recordAt(v *registry.View, revision uint64, key storage.Key) (*storage.Record, error) {
	then, err := v.AsOf(revision)
	if err != nil {
		return nil, err
	}
	if record, ok := then.Records.Get(key); ok {
		return &record, nil
	}
	return nil, nil
}

// find reads a change, provided that the caller may read at least one of its edits.
func find(v *registry.View, public uint64) (storage.Change, error) {
	revision, err := fromPublic(v, public)
	if err != nil {
		return storage.Change{}, err
	}
	change, found := v.Records.Change(revision)
	if !found {
		return change, errcode.RevisionNotFound.Errorf(
			"There is no revision %d; the latest is %d. The history lists them.",
			public, v.Records.PublicRevision(v.Records.Revision()))
	}
	for edit := range kinds.Edits(change) {
		if edit.Readable(v) {
			return change, nil
		}
	}
	return change, errcode.Forbidden.Errorf(
		"User is denied operation %s on revision %d. It needs that grant on something that the revision changed.",
		registry.Read, public)
}

// describe shows a change with all the edits that the caller may read.
func describe(v *registry.View, change storage.Change) Change {
	return describeSelected(v, change, Query{}, len(change.Edits), math.MaxInt)
}

// describeSelected shows a change with the edits that the query selects and the caller may
// read. After maxEdits of them, or once their values have maxBytes, it only counts the rest.
func describeSelected(v *registry.View, change storage.Change, q Query, maxEdits, maxBytes int) Change {
	shown := Change{
		Revision: v.Records.PublicRevision(change.Revision),
		Time:     change.Time,
		Actor:    change.Actor,
		Action:   change.Action,
		Message:  change.Message,
		Edits:    []Edit{},
	}
	size := 0
	for edit := range kinds.Edits(change) {
		if !q.selectsEdit(v, edit) {
			continue
		}
		if len(shown.Edits) == maxEdits || size >= maxBytes {
			shown.Omitted++
			continue
		}
		described := describeEdit(v, edit)
		size += len(described.Before) + len(described.After)
		shown.Edits = append(shown.Edits, described)
	}
	return shown
}

func describeEdit(v *registry.View, edit registry.Edit) Edit {
	description := edit.Kind.Describe(v, edit)
	return Edit{
		Kind:      edit.Kind.Name,
		Operation: edit.Operation(),
		Subject:   string(edit.Scope()),
		Version:   description.Version,
		ID:        description.ID,
		Erased:    description.Erased,
		Before:    description.Before,
		After:     description.After,
		Summary:   description.Summary,
		Details:   description.Details,
	}
}
