package api

import (
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
)

// UpdatedConfig answers an update of a config. Reads answer a [model.Config],
// which has another key for the level.
type UpdatedConfig struct {
	Level compat.Level `json:"compatibility,omitempty"`
	model.Options
}

// Mode is the body of the mode routes, in both directions.
type Mode struct {
	Mode model.Patch[string] `json:"mode,omitzero"`
}
