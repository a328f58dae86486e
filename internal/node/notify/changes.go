package notify

import (
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/internal/registry/webhook"
	"github.com/schemaregistry/schema-registry/storage"
)

// Bounds on the details of one edit.
const (
	maxDetails   = 3
	maxLineBytes = 1000
)

// receiver is the caller as whom events are read. It may read every subject and is no
// administrator, so one receiver learns nothing of the other webhooks.
var receiver = registry.Caller{Name: "webhook", Grants: readOnly{}}

type readOnly struct{}

func (readOnly) Allows(permission registry.Permission, _ registry.Subject) bool {
	return permission == registry.Read
}

func (readOnly) Sees(string) bool { return true }

// changeDetails is a change as the history lists it, without the values of settings, which may be large.
type changeDetails struct {
	history.Change
	stored storage.Change
}

func (d changeDetails) heading() []string {
	lines := []string{fmt.Sprintf("Revision %d: %s by %s", d.Revision, d.Action, d.Actor)}
	if d.Message != "" {
		lines = append(lines, "Message: "+d.Message)
	}
	return lines
}

func (d changeDetails) lines() []string {
	lines := d.heading()
	for _, edit := range d.Edits {
		lines = append(lines, edit.Summary)
		lines = append(lines, edit.Details...)
	}
	if d.Omitted > 0 {
		lines = append(lines, fmt.Sprintf("and %d more edits", d.Omitted))
	}
	return lines
}

// nextChange finds the first change after a revision that concerns the subjects with a prefix.
// It searches only so far, and end is the last revision that it has dealt with.
func nextChange(v *registry.View, prefix registry.Prefix, after uint64) (_ *event, end uint64, err error) {
	query := history.Query{After: after, Prefix: prefix, OldestFirst: true, Limit: 1}
	// A restore concerns everyone, because it may take back changes that they were told of.
	restorations := v.Records.Restorations()
	if i := slices.IndexFunc(restorations, func(r storage.Restoration) bool { return r.Revision > after }); i >= 0 {
		query.Before = restorations[i].Revision
	}
	if query.Before == after+1 {
		change, _ := v.Records.Change(query.Before)
		shown := history.Change{
			Revision: v.Records.PublicRevision(change.Revision),
			Actor:    change.Actor,
			Action:   change.Action,
			Message:  change.Message,
		}
		return changeEvent(change, shown), change.Revision, nil
	}

	v = v.For(receiver)
	found, err := history.List(v, query)
	if err != nil || found.Len() == 0 {
		return nil, found.End, err
	}
	shown, err := found.Describe(v, 0)
	change, _ := v.Records.Change(found.End)
	return changeEvent(change, shown), found.End, err
}

func changeEvent(change storage.Change, shown history.Change) *event {
	shown.Time = change.Time
	for i := range shown.Edits {
		edit := &shown.Edits[i]
		edit.Before = nil
		edit.After = nil
		if len(edit.Details) > maxDetails {
			edit.Details = append(edit.Details[:maxDetails], "…")
		}
		for j, detail := range edit.Details {
			edit.Details[j] = shorten(detail, maxLineBytes)
		}
	}
	return &event{
		ID:   eventID(webhook.Change, string(change.Token[:])),
		Type: webhook.Change,
		Time: change.Time,
		Data: changeDetails{Change: shown, stored: change},
	}
}
