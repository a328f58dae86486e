package migrate

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
	"github.com/schemaregistry/schema-registry/storage"
)

func versionOf(s api.Schema) *mirror.Version {
	return &mirror.Version{
		SubjectVersion: nameOf(s), ID: model.Or(s.ID, -1), GUID: s.GUID,
		Content: s.Content, Time: s.Time, Deleted: model.Or(s.Deleted, false),
	}
}

func nameOf(s api.Schema) model.SubjectVersion {
	return model.SubjectVersion{Subject: s.Subject, Version: s.Version}
}

// readVersions reads /schemas, then one by one the subjects that it left out.
// It gives the aliases that it met.
func (r *reading) readVersions(ctx context.Context, hasContexts bool) (aliases []string, err error) {
	subjects, err := r.names(ctx, "/subjects")
	if err != nil {
		return nil, err
	}
	listed, err := r.listSchemas(ctx, hasContexts)
	if err != nil {
		return nil, err
	}
	var found []*mirror.Version
	covered := map[string]bool{}
	for _, s := range listed {
		if !covered[s.Subject] {
			covered[s.Subject], aliases = true, append(aliases, s.Aliases...)
		}
		found = append(found, versionOf(s.Schema))
	}
	subjects = slices.DeleteFunc(subjects, func(subject string) bool { return covered[subject] })
	if len(subjects) > 0 && len(listed) > 0 { // The list may have been cut off in mid-subject.
		subjects = append(subjects, listed[len(listed)-1].Subject)
	}
	err = each(ctx, r, "subjects", subjects, func(ctx context.Context, subject string) error {
		versions, err := r.walk(ctx, subject)
		r.mu.Lock()
		defer r.mu.Unlock()
		found = append(found, versions...)
		return err
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(found, func(a, b *mirror.Version) int {
		return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.ID, b.ID))
	})
	for _, v := range found {
		if err := r.add(item{Version: v}); err != nil {
			return nil, err
		}
	}
	return aliases, nil
}

// listSchemas gives nothing where /schemas is missing, forbidden or cannot be paged.
func (r *reading) listSchemas(ctx context.Context, hasContexts bool) ([]api.ListedSchema, error) {
	query := url.Values{"deleted": {"true"}, "aliases": {"true"}}
	if hasContexts { // A server without them would take this for a plain prefix.
		query.Set("subjectPrefix", registry.AnyContext)
	}
	identify := func(s api.ListedSchema) model.SubjectVersion { return nameOf(s.Schema) }
	all, paged, err := list(ctx, r, "/schemas", query, identify)
	if unserved(err) || status(err) == http.StatusForbidden || !paged {
		return nil, nil
	}
	if err != nil || !slices.ContainsFunc(all, func(s api.ListedSchema) bool { return s.Deleted == nil }) {
		return all, err
	}
	// Older servers do not say which are soft-deleted.
	query.Del("deleted")
	live, _, err := list(ctx, r, "/schemas", query, identify)
	isLive := map[model.SubjectVersion]bool{}
	for _, s := range live {
		isLive[identify(s)] = true
	}
	for i, s := range all {
		all[i].Deleted = new(!isLive[identify(s)])
	}
	return all, err
}

// walk reads a subject version by version. What is purged meanwhile is left out.
func (r *reading) walk(ctx context.Context, subject string) (versions []*mirror.Version, err error) {
	config, _, err := optional(get[model.Config](ctx, r.client, client.Path("config", subject)))
	if err != nil {
		return nil, err
	}
	if alias := model.Or(config.Alias, ""); alias != "" && registry.Qualify(registry.Subject(subject).Context(), alias) != registry.Subject(subject) {
		return nil, fmt.Errorf("the subject %.300q is hidden by its alias to %.300q, and GET /schemas does not show it; "+
			"remove the alias for the migration, or use a dump", subject, alias)
	}
	path := client.Path("subjects", subject, "versions")
	numbers, _, err := optional(get[[]int32](ctx, r.client, path+"?deleted=true"))
	if err != nil {
		return nil, err
	}
	live, _, err := optional(get[[]int32](ctx, r.client, path))
	if err != nil {
		return nil, err
	}
	for _, number := range numbers {
		s, ok, err := optional(get[api.Schema](ctx, r.client, fmt.Sprintf("%s/%d?deleted=true", path, number)))
		if err != nil {
			return nil, err
		}
		if ok && s.Subject == subject { // Else it fell through to another context.
			s.Deleted = cmp.Or(s.Deleted, new(!slices.Contains(live, number)))
			versions = append(versions, versionOf(s))
		}
	}
	return versions, nil
}

// readContexts adds the listed contexts and asks for the counters, which are
// told only along with a schema.
func (r *reading) readContexts(ctx context.Context, listed []string) error {
	highest := r.highestIDs()
	for _, name := range listed {
		if err := r.add(item{Context: &mirror.Context{Name: name, Listed: true}}); err != nil {
			return err
		}
		if _, ok := highest[name]; !ok && name != storage.DefaultContext {
			r.note("The context %.300q is empty, so the %s does not tell its id counter.", name, r.side)
		}
	}
	for name, id := range highest {
		query := url.Values{"fetchMaxId": {"true"}}
		if name != storage.DefaultContext {
			query.Set("subject", string(storage.NewSubject(name, "")))
		}
		s, _, err := optional(get[api.Schema](ctx, r.client, fmt.Sprintf("/schemas/ids/%d?%s", id, query.Encode())))
		if err != nil {
			return err
		}
		if s.MaxID == nil {
			r.note("The %s does not tell the id counter of %s, so ids go on from the highest in use, %d.",
				r.side, registry.Describe(storage.NewSubject(name, "")), id)
		}
		r.context(name).LastID = model.Or(s.MaxID, id)
	}
	slices.Sort(r.notes)
	return nil
}
