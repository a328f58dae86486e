package migrate

import (
	"context"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/glue"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
	"github.com/schemaregistry/schema-registry/storage"
)

// This file has what is particular to the items of Glue's API, whichever source they come from.

func isGlue(item registry.Item) bool { return slices.Contains(glue.Kinds(), item.Key().Kind()) }

// listsGlue reports whether the registry has a place for Glue's items.
func (inv *inventory) listsGlue() bool { return !slices.Contains(inv.unlisted, storage.KindGlueUUID) }

// readGlueItems reads a native registry's items of Glue, once its versions have been read.
func (r *reader) readGlueItems(ctx context.Context) error {
	list, found, err := optional(get[mirror.GlueList](ctx, r.client, migrationPath+"/glue"))
	if !found {
		r.unlisted = append(r.unlisted, glue.Kinds()...)
		return err
	}
	for _, envelope := range list.Items {
		item, err := envelope.Open()
		if err != nil {
			return err
		}
		if !r.lacksVersionOf(item) {
			r.put(item)
		}
	}
	return nil
}

// lacksVersionOf reports whether an item belongs to a version that is newer than the reading.
// Both are left to the next pass. Failures are listed before their metadata.
func (inv *inventory) lacksVersionOf(item registry.Item) bool {
	var of glue.OfVersion
	switch item := item.(type) {
	case *glue.DefinitionItem:
		of = item.OfVersion
	case *glue.MetadataItem:
		of = item.OfVersion
	default:
		return false
	}
	_, isVersion := inv.get(of.VersionKey().Key())
	_, isFailure := inv.get((&glue.FailureItem{OfVersion: of}).Key())
	return !isVersion && !isFailure
}

// dropGlue takes Glue's items out of a source whose target has no place for them.
func (inv *inventory) dropGlue() {
	dropped := Tally{}
	adopted := false
	for key, e := range inv.entries {
		if !isGlue(e.item) {
			continue
		}
		claim, isClaim := e.item.(*glue.ClaimItem)
		adopted = adopted || isClaim && !claim.Failed
		dropped[key.Kind()]++
		inv.remove(key)
	}
	switch {
	case adopted:
		inv.lose("The target has no place for %s. Records that were written with AWS Glue cannot be read there.", dropped)
	case len(dropped) > 0:
		inv.note("The target has no place for %s, so it cannot serve Glue's clients as the source does.", dropped)
	}
}

// postponeGlue leaves to the next pass the replacements of Glue's items in a subject that loses a
// version. The purge may change those items, and the target would not hold what the change expects.
func postponeGlue(changes []change) []change {
	purged := map[registry.Subject]bool{}
	for _, c := range changes {
		if _, isVersion := c.before.(*registry.VersionItem); isVersion && c.erases() {
			purged[c.before.Owner()] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(changes), func(c change) bool {
		isReplacement := !c.isAddition() && !c.isRemoval()
		return isReplacement && isGlue(c.after) && purged[c.after.Owner()]
	})
}
