package migrate

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// confluentTarget writes to a registry that has only Confluent's routes. It puts the
// registry into IMPORT mode subject by subject, so its other subjects go on working.
type confluentTarget struct {
	client   *client.Client
	progress Progress
}

// copies has no history to ask. It recognizes only what an interrupted run leaves behind:
// IMPORT mode, versions under it that may still have to be soft-deleted, and the schema
// that moves an id counter.
func (t *confluentTarget) copies(_ context.Context, items []registry.Item, s sides) ([]bool, error) {
	sourceScopes := s.source.scopes()
	copies := make([]bool, len(items))
	for i, item := range items {
		owner := item.Owner()
		inSource := sourceScopes[owner] || owner == ""
		interrupted := inSource && s.target.mode(owner) == model.Import
		_, isMode := item.(*registry.ModeItem)
		leftOver := interrupted && (isMode || isLiveVersion(item))
		copies[i] = leftOver || owner.Name() == counterSubject
	}
	return copies, nil
}

func (t *confluentTarget) apply(ctx context.Context, changes []change, s sides) ([]string, error) {
	imp := &importer{client: t.client, sides: s, importing: map[registry.Subject]bool{}}
	steps := imp.plan(changes)
	var refusals []string
	for i, step := range steps {
		t.progress("Copying", int64(i), int64(len(steps)))
		if step.scope != nil {
			if err := imp.enterImport(ctx, *step.scope); err != nil {
				return refusals, err
			}
		}
		err := step.do(ctx)
		switch {
		case refusesItem(err):
			// One schema that the target cannot parse should not hold up the rest.
			refusals = append(refusals, fmt.Sprintf("The target refused %s: %v", step.item.Describe(), err))
		case err != nil:
			return refusals, fmt.Errorf("at %s: %w", step.item.Describe(), err)
		}
	}
	return refusals, imp.setFinalModes(ctx)
}

// refusesItem reports whether an error is about one item, so that others may still succeed.
func refusesItem(err error) bool {
	switch httpStatus(err) {
	case http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusConflict, http.StatusUnprocessableEntity:
		return true
	default:
		return false
	}
}

// withoutEmptyContexts drops the contexts that have no version, since Confluent's routes
// neither list such a context nor tell its id counter.
func withoutEmptyContexts(source *inventory) *inventory {
	kept := newInventory()
	kept.notes = slices.Clone(source.notes)
	kept.losses = source.losses
	kept.unlisted = source.unlisted
	highest := source.highestIDs()
	for _, item := range source.sorted() {
		if context, ok := item.(*registry.ContextItem); ok {
			if _, hasVersions := highest[context.Name]; !hasVersions {
				kept.note("No version is left in %s, so it and its id counter cannot be carried to this target.",
					describeContext(context.Name))
				continue
			}
		}
		kept.put(item)
	}
	return kept
}
