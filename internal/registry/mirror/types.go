package mirror

import (
	"time"

	"github.com/schemaregistry/schema-registry/internal/model"
)

// Item is one thing that a registry holds. Exactly one member is set.
type Item struct {
	Context     *Context           `json:"context,omitzero"`
	Version     *Version           `json:"version,omitzero"`
	Config      *Config            `json:"config,omitzero"`
	Mode        *Mode              `json:"mode,omitzero"`
	Association *model.Association `json:"association,omitzero"`
	KEK         *model.KEK         `json:"kek,omitzero"`
	DEK         *model.DEK         `json:"dek,omitzero"`
}

// Context is a context with its id counter. An import only ever lists
// it and raises the counter.
type Context struct {
	Name   string `json:"name"`
	Listed bool   `json:"listed"`
	LastID int32  `json:"lastId"`
}

// Version is a version under Confluent's keys. Without a GUID it gets
// the one of its content, and without a time that of the import.
type Version struct {
	model.SubjectVersion
	ID   int32  `json:"id"`
	GUID string `json:"guid,omitempty"`
	model.Content
	Time    int64 `json:"ts,omitzero"`
	Deleted bool  `json:"deleted,omitzero"`
}

// Config is the config of a subject or a context.
type Config struct {
	Scope string `json:"scope"`
	model.Config
}

// Mode is the mode of a subject or a context.
type Mode struct {
	Scope string     `json:"scope"`
	Mode  model.Mode `json:"mode"`
}

// Change adds, replaces or removes an item. It is refused unless the
// registry holds what it says, before or already after.
type Change struct {
	Before *Item `json:"before,omitzero"`
	After  *Item `json:"after,omitzero"`
}

// Batch is changes that are made together or not at all.
type Batch struct {
	// Source names where the items come from, for the history.
	Source string `json:"source"`
	// Run is that of the [Follower], while there is one.
	Run     string   `json:"run,omitempty"`
	Changes []Change `json:"changes"`
}

// Query asks which of some items are copies from a source.
type Query struct {
	Source string `json:"source"`
	Items  []Item `json:"items"`
}

// Status is what Confluent's routes cannot list.
type Status struct {
	// Follower is shown only to an administrator of all contexts.
	Follower *Follower `json:"follower,omitzero"`
	// Items are the contexts, configs and modes.
	Items []Item `json:"items"`
}

// Follower is the migration that alone may write to a registry.
type Follower struct {
	Source string `json:"source"`
	// Run tells one process from the one that it took over from.
	Run   string    `json:"run"`
	Since time.Time `json:"since,omitzero"`
}
