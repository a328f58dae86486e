// Package kinds lists every kind of record. The history and migrations work from this
// list, and so need not know the packages that own the records.
//
// To add a kind, declare a [registry.Kind] in the package that writes it, and list it
// here. This package's tests name whatever else the kind needs.
package kinds

import (
	"fmt"
	"iter"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/association"
	"github.com/schemaregistry/schema-registry/internal/registry/consumer"
	"github.com/schemaregistry/schema-registry/internal/registry/deprecation"
	"github.com/schemaregistry/schema-registry/internal/registry/glue"
	"github.com/schemaregistry/schema-registry/internal/registry/keys"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror/follower"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	"github.com/schemaregistry/schema-registry/internal/registry/rollback"
	"github.com/schemaregistry/schema-registry/internal/registry/sources"
	"github.com/schemaregistry/schema-registry/internal/registry/tables"
	"github.com/schemaregistry/schema-registry/internal/registry/webhook"
	"github.com/schemaregistry/schema-registry/storage"
)

// all is in the order in which a migration copies. Contexts come first, so that a target
// in use never hands out an id that is still on its way, and a record comes after those
// that it needs.
var all = []*registry.Kind{
	registry.ContextKind,
	keys.KEKKind,
	registry.VersionKind,
	keys.DEKKind,
	association.Kind,
	registry.ValueKind,
	registry.ConfigKind,
	registry.ModeKind,
	registry.BreakKind,
	policy.Kind,
	policy.FloorKind,
	policy.NoticeKind,
	rollback.BlockKind,
	deprecation.Kind,
	consumer.Kind,
	sources.Kind,
	tables.Kind,
	glue.EntryKind,
	glue.VersionKind,
	glue.FailureKind,
	glue.MetadataKind,
	glue.UUIDKind,
	webhook.Kind,
	follower.Kind,
}

// All lists the kinds in the order in which a migration copies them.
func All() iter.Seq[*registry.Kind] { return slices.Values(all) }

// Rank is a kind's position in [All].
func Rank(id storage.Kind) int {
	for rank, kind := range all {
		if kind.ID == id {
			return rank
		}
	}
	// The store refuses records of a kind that it does not know, and a test checks
	// that all the others are declared.
	panic(fmt.Sprintf("the record kind %q is not declared", rune(id)))
}

// Of is the declaration of a kind.
func Of(id storage.Kind) *registry.Kind { return all[Rank(id)] }

// Edits lists a change's edits, each with its kind. It leaves out the hidden ones.
func Edits(change storage.Change) iter.Seq[registry.Edit] {
	return func(yield func(registry.Edit) bool) {
		for _, stored := range change.Edits {
			edit := registry.Edit{Edit: stored, Kind: Of(stored.Key.Kind()), Revision: change.Revision}
			if !edit.Hidden() && !yield(edit) {
				return
			}
		}
	}
}
