package history

import (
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
}

// Get describes one change, with all the edits that the caller may read.
func Get(v *registry.View, revision uint64) (Change, error) {
	change, err := find(v, revision)
	if err != nil {
		return Change{}, err
	}
	return describe(v, change), nil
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
	return describeSelected(v, change, Query{}, len(change.Edits))
}

// describeSelected shows a change with the first maxEdits of the edits that the query
// selects and the caller may read, and counts the rest.
func describeSelected(v *registry.View, change storage.Change, q Query, maxEdits int) Change {
	shown := Change{
		Revision: v.Records.PublicRevision(change.Revision),
		Time:     change.Time,
		Actor:    change.Actor,
		Action:   change.Action,
		Message:  change.Message,
		Edits:    []Edit{},
	}
	for edit := range kinds.Edits(change) {
		if !q.selectsScope(edit.Scope()) || !edit.Readable(v) {
			continue
		}
		if len(shown.Edits) < maxEdits {
			shown.Edits = append(shown.Edits, describeEdit(v, edit))
		} else {
			shown.Omitted++
		}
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
	}
}
