package migrate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
	"github.com/schemaregistry/schema-registry/internal/schema/refs"
	"github.com/schemaregistry/schema-registry/storage"
)

// counterSubject holds, for a moment, a schema whose id moves a context's counter.
const counterSubject = "registry-migrate-counter"

// otherTarget is a registry that has only Confluent's routes. It is put into
// IMPORT mode subject by subject, which leaves its other subjects at work.
type otherTarget struct {
	client   *client.Client
	progress Progress
}

// copies has no history to ask. It takes for its own what an interrupted run
// leaves behind: IMPORT mode, soft deletes still due under it, and the schema
// that moves a counter.
func (t *otherTarget) copies(_ context.Context, items []item, s sides) ([]bool, error) {
	copies, scopes := make([]bool, len(items)), s.source.scopes()
	for i, it := range items {
		subject := mirror.SubjectOf(it)
		importing := modeIn(s.target, subject) == model.Import && (scopes[subject] || subject == "")
		copies[i] = subject.Name() == counterSubject || importing && (it.Mode != nil || it.Version != nil && !it.Version.Deleted)
	}
	return copies, nil
}

func modeIn(inv *inventory, scope registry.Subject) model.Mode {
	if it, ok := inv.get(registry.ModeKey(scope)); ok {
		return it.Mode.Mode
	}
	return ""
}

// carriable drops the contexts that have no version, since Confluent's routes
// neither list one nor tell its counter.
func carriable(source *inventory) *inventory {
	kept := &inventory{entries: map[storage.Key]entry{}, notes: slices.Clone(source.notes)}
	highest := source.highestIDs()
	for _, key := range source.sorted() {
		it := source.entries[key].item
		if it.Context != nil {
			if _, used := highest[it.Context.Name]; !used {
				kept.note("No version is left in %s, so it and its id counter cannot be carried to this target.", registry.Describe(mirror.SubjectOf(it)))
				continue
			}
		}
		kept.put(it)
	}
	return kept
}

func (t *otherTarget) apply(ctx context.Context, changes []change, s sides) ([]string, error) {
	imp := &importer{client: t.client, sides: s, opened: map[registry.Subject]bool{}}
	steps := imp.plan(changes)
	var refusals []string
	for i, step := range steps {
		t.progress("Copying", int64(i), int64(len(steps)))
		if err := imp.open(ctx, step.scope); err != nil {
			return refusals, err
		}
		// One schema that the target cannot parse should not hold up the rest.
		switch err := step.do(ctx); status(err) {
		case http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusConflict, http.StatusUnprocessableEntity:
			refusals = append(refusals, fmt.Sprintf("The target refused %s: %v", mirror.Describe(step.item), err))
		default:
			if err != nil {
				return refusals, fmt.Errorf("at %s: %w", mirror.Describe(step.item), err)
			}
		}
	}
	return refusals, imp.putModesRight(ctx)
}

// importer is one pass over another registry.
type importer struct {
	client *client.Client
	sides
	// opened has the scopes whose mode is to be put right. It is true for those
	// that are in IMPORT mode.
	opened map[registry.Subject]bool
}

// step is the requests for one item.
type step struct {
	item item
	// scope must be in IMPORT mode, unless it is nil.
	scope *registry.Subject
	do    func(context.Context) error
}

// plan orders the requests. References need their targets, and an import purges
// soft-deleted holders of its id, so versions come live and dependencies first,
// and are deleted in reverse. Configs come last, since one may normalize texts
// or turn a subject into an alias.
func (imp *importer) plan(changes []change) []step {
	var before, deletes, after []step
	var versions []*mirror.Version
	highest := imp.source.highestIDs()
	for _, c := range changes {
		it := mirror.Either(c)
		subject := mirror.SubjectOf(it)
		switch {
		case it.Mode != nil:
			imp.opened[subject] = modeIn(imp.target, subject) == model.Import
		case c.After == nil && subject.Name() == counterSubject:
			before = append(before, step{it, &subject, func(ctx context.Context) error { return imp.erase(ctx, subject) }})
		case it.Version != nil:
			versions = append(versions, it.Version)
		case it.Context != nil:
			if it.Context.LastID > highest[it.Context.Name] {
				subject = storage.NewSubject(it.Context.Name, counterSubject)
				before = append(before, step{it, &subject, func(ctx context.Context) error { return imp.moveCounter(ctx, subject, it.Context.LastID) }})
			}
		case it.KEK != nil:
			before = append(before, step{it, nil, func(ctx context.Context) error { return send(ctx, imp.client, http.MethodPost, keksPath, it.KEK) }})
		default:
			after = append(after, step{it, &subject, func(ctx context.Context) error { return imp.create(ctx, it) }})
		}
	}
	for _, v := range dependenciesFirst(versions) {
		it, subject := item{Version: v}, registry.Subject(v.Subject)
		if _, present := imp.target.get(mirror.KeyOf(it)); !present {
			before = append(before, step{it, &subject, func(ctx context.Context) error { return imp.register(ctx, v) }})
		}
		if v.Deleted {
			deletes = append(deletes, step{it, &subject, func(ctx context.Context) error {
				return imp.delete(ctx, client.Path("subjects", v.Subject, "versions", strconv.Itoa(int(v.Version))))
			}})
		}
	}
	slices.Reverse(deletes)
	return slices.Concat(before, deletes, after)
}

// dependenciesFirst moves each version before those that refer to it.
func dependenciesFirst(versions []*mirror.Version) []*mirror.Version {
	byKey := map[storage.VersionKey]*mirror.Version{}
	for _, v := range versions {
		byKey[mirror.VersionKey(v)] = v
	}
	// The target refuses a cycle itself, and names the version.
	ordered, _ := refs.Sort(versions, func(v *mirror.Version) (targets []*mirror.Version) {
		for _, r := range v.References {
			key := storage.VersionKey{Subject: registry.Qualify(contextOf(v), r.Subject), Number: r.Version}
			if target, ok := byKey[key]; ok {
				targets = append(targets, target)
			}
		}
		return targets
	})
	return ordered
}

func send[B any](ctx context.Context, c *client.Client, method, path string, body B) error {
	_, err := client.Send[struct{}](ctx, c, method, path, body)
	return err
}

func (imp *importer) delete(ctx context.Context, path string) error {
	response, err := imp.client.Open(ctx, http.MethodDelete, path, nil)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// setMode forces, because entering IMPORT would else purge soft-deleted versions.
func (imp *importer) setMode(ctx context.Context, scope registry.Subject, mode model.Mode) error {
	return send(ctx, imp.client, http.MethodPut, settingPath("mode", scope)+"?force=true", api.Mode{Mode: model.Set(new(string(mode)))})
}

func (imp *importer) open(ctx context.Context, scope *registry.Subject) error {
	if scope == nil || imp.opened[*scope] {
		return nil
	}
	if err := imp.setMode(ctx, *scope, model.Import); err != nil {
		return fmt.Errorf("it must allow IMPORT mode on %s: %w", registry.Describe(*scope), err)
	}
	imp.opened[*scope] = true
	return nil
}

// putModesRight gives each scope the source's mode, else the one that it had.
func (imp *importer) putModesRight(ctx context.Context) error {
	for _, scope := range slices.Sorted(maps.Keys(imp.opened)) {
		mode := modeIn(imp.source, scope)
		if had := modeIn(imp.target, scope); mode == "" && had != model.Import {
			mode = had
		}
		var err error
		switch {
		case mode != "":
			err = imp.setMode(ctx, scope, mode)
		case scope == "" && modeIn(imp.source, registry.Everywhere) == "": // Older servers cannot delete this one.
			err = imp.setMode(ctx, scope, model.ReadWrite)
		default:
			err = imp.delete(ctx, settingPath("mode", scope))
		}
		if err != nil && !errors.Is(err, errcode.SubjectNotFound) {
			return fmt.Errorf("at the mode of %s: %w", registry.Describe(scope), err)
		}
	}
	return nil
}

func (imp *importer) register(ctx context.Context, v *mirror.Version) error {
	request := api.SchemaRequest{Content: v.Content, ID: &v.ID, Version: v.Version}
	return send(ctx, imp.client, http.MethodPost, client.Path("subjects", v.Subject, "versions"), request)
}

// moveCounter spends an id that the source has purged, so that the target never
// hands it out.
func (imp *importer) moveCounter(ctx context.Context, subject registry.Subject, id int32) error {
	err := imp.register(ctx, &mirror.Version{
		SubjectVersion: model.SubjectVersion{Subject: string(subject), Version: 1}, ID: id,
		Content: model.Content{Text: `{"type":"enum","name":"SpentID","symbols":["SPENT"]}`},
	})
	if err != nil {
		return err
	}
	return imp.erase(ctx, subject)
}

// erase purges the counter's subject.
func (imp *importer) erase(ctx context.Context, subject registry.Subject) error {
	path := client.Path("subjects", string(subject))
	if err := imp.delete(ctx, path); err != nil && !errors.Is(err, errcode.SubjectSoftDeleted) {
		return err
	}
	return imp.delete(ctx, path+"?permanent=true")
}

// create adds a DEK, an association or a config.
func (imp *importer) create(ctx context.Context, it item) error {
	switch {
	case it.DEK != nil:
		dek := it.DEK
		request := api.DEKRequest{Subject: dek.Subject, Version: &dek.Version, Algorithm: dek.Algorithm, Material: dek.Material, Deleted: dek.Deleted}
		return send(ctx, imp.client, http.MethodPost, keksPath+client.Path(dek.KEKName, "deks"), request)
	case it.Association != nil:
		a := it.Association
		tie := api.AssociationItem{Subject: &a.Subject, Part: a.Part, Lifecycle: a.Lifecycle, Frozen: &a.Frozen}
		return send(ctx, imp.client, http.MethodPost, "/associations", api.AssociationRequest{Resource: a.Resource, Items: []api.AssociationItem{tie}})
	default:
		return send(ctx, imp.client, http.MethodPut, settingPath("config", mirror.SubjectOf(it)), api.UpdatedConfig(it.Config.Config))
	}
}
