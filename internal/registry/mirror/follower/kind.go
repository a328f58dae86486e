// Package follower keeps the record that names the migration which alone may write to
// a registry. Package mirror has the rules for it; the record lives here so that package
// kinds, which mirror imports, can list it.
//
// It is a record like any other, so it survives restarts and reaches all nodes. It never
// expires: a registry that took writes while its follower was down would hand out ids
// that the source hands out too.
package follower

import (
	"time"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// Kind declares the follower's record.
var Kind = &registry.Kind{
	ID:       storage.KindMigration,
	Name:     "migration",
	Scope:    registry.ScopeEverywhere,
	MayRead:  registry.MayReadScope,
	Describe: registry.DescribeByKey,
	Undo:     registry.Always(registry.UndoRefuses),
}

var key = storage.KindMigration.Key("follower")

// Follower is the migration that alone may write to a registry.
type Follower struct {
	// Source names the registry that is being copied.
	Source string `json:"source"`
	// Run is a random name that tells one process from the one that it took over from.
	Run string `json:"run"`
	// Since is when the first run from this source began to follow.
	Since time.Time `json:"since,omitzero"`
}

// Get reads the follower, which is nil if there is none. It checks no permission.
func Get(v *registry.View) *Follower {
	record, _ := v.Records.Get(key)
	return model.Decode[*Follower](record.Value)
}

// Put stores the follower in place of any other.
func Put(tx *registry.Tx, f Follower) { tx.Records.Put(key, storage.Record{Value: model.Encode(f)}) }

// Delete removes the follower, if there is one.
func Delete(tx *registry.Tx) { tx.Records.Delete(key) }
