package mirror

import (
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/kinds"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror/follower"
)

// Status is what a migration needs to know and Confluent's routes cannot list.
type Status struct {
	// Follower is shown only to an administrator of all contexts.
	Follower *Follower `json:"follower,omitzero"`
	// Items are the contexts, configs and modes.
	Items []Envelope `json:"items"`
}

// State returns the registry's status, with the items that the caller may read.
func State(v *registry.View) Status {
	var status Status
	if v.Allows(registry.Admin, registry.Everywhere) {
		status.Follower = follower.Get(v)
	}
	for kind := range kinds.All() {
		if kind.Migration == nil || !kind.Migration.InStatus {
			continue
		}
		for key, record := range v.Records.Scan(kind.ID.Key()) {
			item, _ := kind.Migration.Export(v, key, record) // A kind in the status cannot fail.
			if kind.MayRead(v, item.Owner()) {
				status.Items = append(status.Items, *Wrap(item))
			}
		}
	}
	return status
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
