package upstream

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
	"github.com/schemaregistry/schema-registry/storage"
)

// SubjectDiff is how the latest versions of two subjects differ. Ids and version numbers
// do not count, since each context has its own.
type SubjectDiff struct {
	// From or To is absent if only one of two contexts has the subject.
	From *api.Schema `json:"from,omitzero"`
	To   *api.Schema `json:"to,omitzero"`
	// Same is set if the texts, all that they refer to, the metadata and the rules are equal.
	Same        bool              `json:"same"`
	Differences []diff.Difference `json:"differences"`
	// Imports names the references, direct or not, whose texts differ.
	Imports []string `json:"imports,omitempty"`
}

// CompareSubjects compares the latest versions of two subjects, in any contexts.
func (r *Registry) CompareSubjects(ctx context.Context, from, to registry.Subject) (SubjectDiff, error) {
	older, olderSchema, err := r.exactLatest(ctx, from)
	if err != nil {
		return SubjectDiff{}, err
	}
	newer, newerSchema, err := r.exactLatest(ctx, to)
	if err != nil {
		return SubjectDiff{}, err
	}
	d := SubjectDiff{
		From:        &older,
		To:          &newer,
		Differences: slices.Concat(diff.Schemas(olderSchema, newerSchema), diff.Contracts(contract(older), contract(newer))),
		Imports:     changedImports(olderSchema, newerSchema),
	}
	d.Same = older.Text == newer.Text && len(d.Differences)+len(d.Imports) == 0
	return d, nil
}

// CompareContexts compares the live subjects of two contexts, sorted by name.
func (r *Registry) CompareContexts(ctx context.Context, from, to string) ([]SubjectDiff, error) {
	inFrom, err := r.client.InContext(from).NamesInContext(ctx, "")
	if err != nil {
		return nil, err
	}
	inTo, err := r.client.InContext(to).NamesInContext(ctx, "")
	if err != nil {
		return nil, err
	}
	names := slices.Concat(inFrom, inTo)
	if len(names) == 0 {
		return nil, fmt.Errorf("neither %.200q nor %.200q has a subject; `registry subjects` lists those of every context", from, to)
	}
	slices.Sort(names)
	var diffs []SubjectDiff
	for _, name := range slices.Compact(names) {
		older, newer := storage.NewSubject(from, name), storage.NewSubject(to, name)
		var d SubjectDiff
		switch {
		case !slices.Contains(inTo, name):
			d.From = &api.Schema{Subject: string(older)}
		case !slices.Contains(inFrom, name):
			d.To = &api.Schema{Subject: string(newer)}
		default:
			d, err = r.CompareSubjects(ctx, older, newer)
			if err != nil {
				return nil, err
			}
		}
		diffs = append(diffs, d)
	}
	return diffs, nil
}

// exactLatest is [Registry.Latest] without falling through to another context, which
// would compare a subject with itself.
func (r *Registry) exactLatest(ctx context.Context, subject registry.Subject) (api.Schema, compat.Schema, error) {
	latest, err := r.client.ExactVersion(ctx, storage.VersionKey{Subject: subject, Number: registry.Latest}, client.Visibility{})
	if err != nil {
		return latest, nil, err
	}
	schema, err := r.parse(ctx, latest.Subject, latest.Content)
	if err != nil {
		return latest, nil, fmt.Errorf("%s cannot be compared: %w", registry.Describe(subject), err)
	}
	return latest, schema, nil
}

// contract is a version's metadata and rules, without the stamp of its number.
func contract(schema api.Schema) model.Content {
	return model.Content{Metadata: schema.Metadata.Unstamped(), RuleSet: schema.RuleSet}
}

func changedImports(older, newer compat.Schema) []string {
	unmatched := map[string]string{}
	for _, imported := range older.Source().Imports {
		unmatched[imported.Name] = imported.Text
	}
	for _, imported := range newer.Source().Imports {
		if unmatched[imported.Name] == imported.Text {
			delete(unmatched, imported.Name)
		} else {
			unmatched[imported.Name] = imported.Text
		}
	}
	return slices.Sorted(maps.Keys(unmatched))
}
