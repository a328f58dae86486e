package tables

import (
	"fmt"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// Kind declares the records that purged versions leave behind. An undo skips them,
// because a column keeps its id for ever.
var Kind = &registry.Kind{
	ID:      storage.KindColumns,
	Name:    "columns",
	Scope:   registry.ScopeInKey,
	MayRead: registry.MayReadScope,
	Describe: func(_ *registry.View, e registry.Edit) registry.Description {
		summary := fmt.Sprintf("%s the table column ids of %s", e.Operation(), registry.Describe(e.Scope()))
		return registry.Description{Summary: summary}
	},
	Undo:   registry.Always(registry.UndoSkips),
	Prefix: func(subject registry.Subject) storage.Key { return storage.KindColumns.Key(string(subject)) },
}
