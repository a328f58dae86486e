package wire

import (
	"time"

	"github.com/schemaregistry/schema-registry/internal/model"
)

// MigrationItem is one thing that a registry holds. Exactly one member is set.
type MigrationItem struct {
	Context     *MigratedContext `json:"context,omitzero"`
	Version     *MigratedVersion `json:"version,omitzero"`
	Config      *MigratedConfig  `json:"config,omitzero"`
	Mode        *MigratedMode    `json:"mode,omitzero"`
	Association *Association     `json:"association,omitzero"`
	KEK         *KEK             `json:"kek,omitzero"`
	DEK         *DEK             `json:"dek,omitzero"`
}

// MigratedContext is a context with its id counter. An import only ever lists
// it and raises the counter.
type MigratedContext struct {
	Name   string `json:"name"`
	Listed bool   `json:"listed"`
	LastID int32  `json:"lastId"`
}

// MigratedVersion is a version under Confluent's keys. Without a GUID it gets
// the one of its content, and without a time that of the import.
type MigratedVersion struct {
	SubjectVersion
	ID   int32  `json:"id"`
	GUID string `json:"guid,omitempty"`
	model.Content
	Time    int64 `json:"ts,omitzero"`
	Deleted bool  `json:"deleted,omitzero"`
}

// MigratedConfig is the config of a subject or a context.
type MigratedConfig struct {
	Scope string `json:"scope"`
	model.Config
}

// MigratedMode is the mode of a subject or a context.
type MigratedMode struct {
	Scope string     `json:"scope"`
	Mode  model.Mode `json:"mode"`
}

// MigrationChange adds, replaces or removes an item. It is refused unless the
// registry holds what it says, before or already after.
type MigrationChange struct {
	Before *MigrationItem `json:"before,omitzero"`
	After  *MigrationItem `json:"after,omitzero"`
}

// MigrationBatch is changes that are made together or not at all.
type MigrationBatch struct {
	// Source names where the items come from, for the history.
	Source string `json:"source"`
	// Run is that of the [Follower], while there is one.
	Run     string            `json:"run,omitempty"`
	Changes []MigrationChange `json:"changes"`
}

// MigrationQuery asks which of some items are copies from a source.
type MigrationQuery struct {
	Source string          `json:"source"`
	Items  []MigrationItem `json:"items"`
}

// MigrationState is what Confluent's routes cannot list.
type MigrationState struct {
	// Follower is shown only to an administrator of all contexts.
	Follower *Follower `json:"follower,omitzero"`
	// Items are the contexts, configs and modes.
	Items []MigrationItem `json:"items"`
}

// Follower is the migration that alone may write to a registry.
type Follower struct {
	Source string `json:"source"`
	// Run tells one process from the one that it took over from.
	Run   string    `json:"run"`
	Since time.Time `json:"since,omitzero"`
}
