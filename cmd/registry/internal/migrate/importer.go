package migrate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/association"
	"github.com/schemaregistry/schema-registry/internal/registry/keys"
	"github.com/schemaregistry/schema-registry/internal/schema/refs"
	"github.com/schemaregistry/schema-registry/storage"
)

// counterSubject briefly holds a schema whose only job is to move a context's id counter.
const counterSubject = "registry-migrate-counter"

// importer makes one pass of changes through Confluent's routes.
type importer struct {
	client *client.Client
	sides
	// importing has the scopes whose mode must be set when the pass ends. It is true for
	// those that are in IMPORT mode now.
	importing map[registry.Subject]bool
}

// step is the requests for one item.
type step struct {
	item registry.Item
	// scope must be in IMPORT mode during the step. It is nil for an item that no mode governs.
	scope *registry.Subject
	do    func(context.Context) error
}

// plan orders the requests. A reference needs its target, and an import purges the
// soft-deleted versions that have its id. So all versions are first imported live,
// dependencies first, and then soft-deleted in reverse. Configs come last, since one may
// normalize texts or turn a subject into an alias.
func (imp *importer) plan(changes []change) []step {
	var first, last []step
	var versions []*registry.VersionItem
	highest := imp.source.highestIDs()
	for _, c := range changes {
		owner := c.item().Owner()
		if _, isMode := c.item().(*registry.ModeItem); isMode {
			imp.importing[owner] = imp.target.mode(owner) == model.Import // setFinalModes sends it.
			continue
		}
		if c.isRemoval() && owner.Name() == counterSubject {
			purge := func(ctx context.Context) error { return imp.purgeSubject(ctx, owner) }
			first = append(first, step{item: c.before, scope: &owner, do: purge})
			continue
		}
		switch item := c.item().(type) {
		case *registry.VersionItem:
			versions = append(versions, item)
		case *registry.ContextItem:
			// The versions themselves move the counter up to their highest id.
			if item.LastID > highest[item.Name] {
				subject := storage.NewSubject(item.Name, counterSubject)
				move := func(ctx context.Context) error { return imp.moveCounter(ctx, subject, item.LastID) }
				first = append(first, step{item: item, scope: &subject, do: move})
			}
		case *keys.KEKItem:
			create := func(ctx context.Context) error { return imp.create(ctx, item) }
			first = append(first, step{item: item, do: create})
		default:
			create := func(ctx context.Context) error { return imp.create(ctx, item) }
			last = append(last, step{item: item, scope: &owner, do: create})
		}
	}
	return slices.Concat(first, imp.planVersions(versions), last)
}

func (imp *importer) planVersions(versions []*registry.VersionItem) []step {
	var imports, deletes []step
	for _, v := range dependenciesFirst(versions) {
		subject := v.Owner()
		if _, present := imp.target.get(v.Key()); !present {
			register := func(ctx context.Context) error { return imp.register(ctx, v) }
			imports = append(imports, step{item: v, scope: &subject, do: register})
		}
		if v.Deleted {
			softDelete := func(ctx context.Context) error { return imp.client.DeleteVersion(ctx, v.Subject, v.Version, false) }
			deletes = append(deletes, step{item: v, scope: &subject, do: softDelete})
		}
	}
	slices.Reverse(deletes)
	return append(imports, deletes...)
}

// dependenciesFirst moves each version before those that refer to it.
func dependenciesFirst(versions []*registry.VersionItem) []*registry.VersionItem {
	byKey := map[storage.VersionKey]*registry.VersionItem{}
	for _, v := range versions {
		byKey[v.VersionKey()] = v
	}
	dependencies := func(v *registry.VersionItem) (found []*registry.VersionItem) {
		for _, reference := range v.References {
			key := storage.VersionKey{Subject: registry.Qualify(contextOf(v), reference.Subject), Number: reference.Version}
			if dependency, ok := byKey[key]; ok {
				found = append(found, dependency)
			}
		}
		return found
	}
	// A cycle is left to the target, which refuses it and names the version.
	ordered, _ := refs.Sort(versions, dependencies)
	return ordered
}

// enterImport puts a scope into IMPORT mode, unless it is there already.
func (imp *importer) enterImport(ctx context.Context, scope registry.Subject) error {
	if imp.importing[scope] {
		return nil
	}
	if err := imp.client.ForceMode(ctx, string(scope), model.Import); err != nil {
		return fmt.Errorf("it must allow IMPORT mode on %s: %w", registry.Describe(scope), err)
	}
	imp.importing[scope] = true
	return nil
}

// setFinalModes ends the pass by giving each scope that it touched its lasting mode.
func (imp *importer) setFinalModes(ctx context.Context) error {
	for _, scope := range slices.Sorted(maps.Keys(imp.importing)) {
		err := imp.setFinalMode(ctx, scope)
		if err != nil && !errors.Is(err, errcode.SubjectNotFound) {
			return fmt.Errorf("at the mode of %s: %w", registry.Describe(scope), err)
		}
	}
	return nil
}

// setFinalMode gives a scope the source's mode, or else the one that it had before the
// pass. IMPORT does not count there, since an interrupted run may have left it.
func (imp *importer) setFinalMode(ctx context.Context, scope registry.Subject) error {
	mode := imp.source.mode(scope)
	if earlier := imp.target.mode(scope); mode == "" && earlier != model.Import {
		mode = earlier
	}
	switch {
	case mode != "":
		return imp.client.ForceMode(ctx, string(scope), mode)
	case scope == "" && imp.source.mode(registry.Everywhere) == "":
		// Older servers cannot delete the default context's mode.
		return imp.client.ForceMode(ctx, string(scope), model.ReadWrite)
	default:
		return imp.client.DeleteMode(ctx, string(scope))
	}
}

func (imp *importer) register(ctx context.Context, v *registry.VersionItem) error {
	request := api.SchemaRequest{Content: v.Content, ID: &v.ID, Version: &v.Version}
	_, err := imp.client.Register(ctx, v.Subject, request, false)
	return err
}

// moveCounter imports and purges a schema with an id that the source has purged, so that
// the target never hands that id out.
func (imp *importer) moveCounter(ctx context.Context, subject registry.Subject, id int32) error {
	err := imp.register(ctx, &registry.VersionItem{
		SubjectVersion: model.SubjectVersion{Subject: string(subject), Version: 1},
		ID:             id,
		Content:        model.Content{Text: `{"type":"enum","name":"SpentID","symbols":["SPENT"]}`},
	})
	if err != nil {
		return err
	}
	return imp.purgeSubject(ctx, subject)
}

// purgeSubject deletes a subject permanently, whether or not it is soft-deleted already.
func (imp *importer) purgeSubject(ctx context.Context, subject registry.Subject) error {
	if err := imp.client.DeleteSubject(ctx, string(subject), false); err != nil && !errors.Is(err, errcode.SubjectSoftDeleted) {
		return err
	}
	return imp.client.DeleteSubject(ctx, string(subject), true)
}

// create adds an item that takes a single request. A kind that Confluent does not have is
// refused, and so appears in the report.
func (imp *importer) create(ctx context.Context, item registry.Item) error {
	switch item := item.(type) {
	case *keys.KEKItem:
		return imp.client.CreateKEK(ctx, item)
	case *keys.DEKItem:
		return imp.client.CreateDEK(ctx, item.KEKName, api.DEKRequest{
			Subject:   item.Subject,
			Version:   &item.Version,
			Algorithm: item.Algorithm,
			Material:  item.Material,
			Deleted:   item.Deleted,
		})
	case *association.MigrationItem:
		part := api.AssociationItem{Subject: &item.Subject, Part: item.Part, Lifecycle: item.Lifecycle, Frozen: &item.Frozen}
		return imp.client.CreateAssociations(ctx, api.AssociationRequest{
			Resource: item.Resource,
			Items:    []api.AssociationItem{part},
		})
	case *registry.ConfigItem:
		return imp.client.SetConfig(ctx, string(item.Owner()), item.Config)
	default:
		return errcode.Unprocessable.Errorf("Confluent's routes cannot store it.")
	}
}
