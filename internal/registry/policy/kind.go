package policy

import (
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// Kind declares the records of policies. A migration does not copy them.
var Kind = &registry.Kind{
	ID:      storage.KindPolicy,
	Name:    "policy",
	Scope:   func(e storage.Edit) registry.Subject { return ScopeOf(e.Key) },
	MayRead: registry.MayReadSettings,
	Describe: func(_ *registry.View, e registry.Edit) registry.Description {
		return registry.DescribeSetting(e, Describe(e.Scope()))
	},
	Undo:   registry.Always(registry.UndoReverts),
	Prefix: Key,
}
