package mirror

import (
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/kinds"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror/follower"
	"github.com/schemaregistry/schema-registry/storage"
)

// Status is what a migration needs to know and Confluent's routes cannot list.
type Status struct {
	// Follower is shown only to an administrator of all contexts.
	Follower *Follower `json:"follower,omitzero"`
	// Items are the contexts, configs and modes.
	Items []Envelope `json:"items"`
}

// State returns the registry's status without its items, and the keys of those that the
// caller may read. Together they may be very large, so [StatusItem] reads one at a time.
func State(v *registry.View) (status Status, items []storage.Key) {
	if v.Allows(registry.Admin, registry.Everywhere) {
		status.Follower = follower.Get(v)
	}
	for kind := range kinds.All() {
		if kind.Migration == nil || !kind.Migration.InStatus {
			continue
		}
		for key := range v.Records.Scan(kind.ID.Key()) {
			if kind.MayRead(v, kind.Scope(storage.Edit{Key: key})) {
				items = append(items, key)
			}
		}
	}
	return status, items
}

// StatusItem reads an item that [State] has listed at the view's revision.
func StatusItem(v *registry.View, key storage.Key) (*Envelope, error) {
	record, _ := v.Records.Get(key)
	item, err := kinds.Of(key.Kind()).Migration.Export(v, key, record)
	return Wrap(item), err
}

// Query asks which of some items are copies from a source.
type Query struct {
	Source string     `json:"source"`
	Items  []Envelope `json:"items"`
}

// Copies reports for each item whether its record was last written by a migration from
// the query's source.
func Copies(v *registry.View, q Query) ([]bool, error) {
	intent := Intent(q.Source)
	copies := make([]bool, len(q.Items))
	// One batch writes thousands of items, so each change is decoded only once.
	fromSource := map[uint64]bool{}
	for i, envelope := range q.Items {
		item, err := envelope.Open()
		if err != nil {
			return nil, err
		}
		if err := v.RequireSettings(item.Owner()); err != nil {
			return nil, err
		}
		revisions := v.Records.Touched(item.Key())
		if len(revisions) == 0 {
			continue
		}
		last := revisions[len(revisions)-1]
		if _, known := fromSource[last]; !known {
			change, _ := v.Records.Change(last)
			fromSource[last] = change.Action == intent.Action && change.Message == intent.Message
		}
		copies[i] = fromSource[last]
	}
	return copies, nil
}
