package mirror

import (
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/glue"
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
		if kind.Migration != nil && kind.Migration.InStatus {
			items = appendReadable(items, v, kind)
		}
	}
	return status, items
}

// GlueList has the items of Glue's API. They are not in the [Status], where the first release's
// command would refuse them.
type GlueList struct {
	Items []Envelope `json:"items"`
}

// GlueKeys lists the keys of those that the caller may read, in the order of copying.
func GlueKeys(v *registry.View) (items []storage.Key) {
	for _, id := range glue.Kinds() {
		items = appendReadable(items, v, kinds.Of(id))
	}
	return items
}

func appendReadable(keys []storage.Key, v *registry.View, kind *registry.Kind) []storage.Key {
	for key, record := range v.Records.Scan(kind.ID.Key()) {
		if kind.MayRead(v, kind.Scope(storage.Edit{Key: key, After: &record})) {
			keys = append(keys, key)
		}
	}
	return keys
}

// StatusItem reads an item that [State] or [GlueKeys] has listed at the view's revision.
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
