package migrate

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

func versionOf(s api.Schema) *registry.VersionItem {
	return &registry.VersionItem{
		SubjectVersion: nameOf(s),
		ID:             model.Or(s.ID, -1), // Canonicalize refuses a version without an id.
		GUID:           s.GUID,
		Content:        s.Content,
		Time:           s.Time,
		Deleted:        model.Or(s.Deleted, false),
	}
}

func nameOf(s api.Schema) model.SubjectVersion {
	return model.SubjectVersion{Subject: s.Subject, Version: s.Version}
}

// readVersions reads /schemas, and then one by one the subjects that it left out.
// It returns the names that may have settings but no version: the aliases that /schemas
// named, and the subjects that it left out, since Karapace lists one that has only a config.
func (r *reader) readVersions(ctx context.Context, hasContexts bool) (names []string, err error) {
	subjects, err := r.readNames(ctx, "/subjects")
	if err != nil {
		return nil, err
	}
	listed, err := r.listSchemas(ctx, hasContexts)
	if err != nil {
		return nil, err
	}
	var found []*registry.VersionItem
	isListed := map[string]bool{}
	for _, s := range listed {
		if !isListed[s.Subject] {
			isListed[s.Subject] = true
			names = append(names, s.Aliases...)
		}
		found = append(found, versionOf(s.Schema))
	}

	missing := slices.DeleteFunc(subjects, func(subject string) bool { return isListed[subject] })
	names = append(names, missing...)
	if len(missing) > 0 && len(listed) > 0 {
		// The list may have been cut off in the middle of its last subject.
		missing = append(missing, listed[len(listed)-1].Subject)
	}
	err = forEach(ctx, r, "subjects", missing, func(ctx context.Context, subject string) error {
		versions, err := r.readSubject(ctx, subject)
		r.mu.Lock()
		defer r.mu.Unlock()
		found = append(found, versions...)
		return err
	})
	if err != nil {
		return nil, err
	}

	// The inventory must have the versions in the order in which they were written.
	slices.SortStableFunc(found, func(a, b *registry.VersionItem) int {
		return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.ID, b.ID))
	})
	for _, v := range found {
		if err := r.add(v); err != nil {
			return nil, err
		}
	}
	// Only servers with neither contexts nor /schemas are too old to list what is soft-deleted.
	// Apicurio shares its ids with artifacts of other groups, which need not be schemas.
	isOld := !hasContexts && len(listed) == 0 && !r.apicurio
	if r.side == sourceSide && isOld {
		return names, r.readUnlistedIDs(ctx)
	}
	return names, nil
}

// listSchemas reads /schemas. It returns nothing if that is missing, forbidden or cannot
// be paged.
func (r *reader) listSchemas(ctx context.Context, hasContexts bool) ([]api.ListedSchema, error) {
	query := url.Values{"deleted": {"true"}, "aliases": {"true"}}
	if hasContexts { // A server without contexts would take this for a plain prefix.
		query.Set("subjectPrefix", registry.AnyContext)
	}
	identify := func(s api.ListedSchema) model.SubjectVersion { return nameOf(s.Schema) }
	all, paged, err := readPages(ctx, r, "/schemas", query, identify)
	if isAbsent(err) || isForbidden(err) || !paged {
		return nil, nil
	}
	lacksDeleted := slices.ContainsFunc(all, func(s api.ListedSchema) bool { return s.Deleted == nil })
	if err != nil || !lacksDeleted {
		return all, err
	}

	// Older servers do not say which versions are soft-deleted, so list the live ones too.
	query.Del("deleted")
	live, _, err := readPages(ctx, r, "/schemas", query, identify)
	isLive := map[model.SubjectVersion]bool{}
	for _, s := range live {
		isLive[identify(s)] = true
	}
	for i, s := range all {
		all[i].Deleted = new(!isLive[identify(s)])
	}
	return all, err
}

// readSubject reads a subject version by version. What is purged meanwhile is left out.
func (r *reader) readSubject(ctx context.Context, subject string) ([]*registry.VersionItem, error) {
	if err := r.checkNotAliased(ctx, registry.Subject(subject)); err != nil {
		return nil, err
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
	var versions []*registry.VersionItem
	for _, number := range numbers {
		s, found, err := optional(get[api.Schema](ctx, r.client, fmt.Sprintf("%s/%d?deleted=true", path, number)))
		if err != nil {
			return nil, err
		}
		// A read that misses falls through to a subject of that name in another context.
		if !found || s.Subject != subject {
			continue
		}
		if s.Deleted == nil {
			s.Deleted = new(!slices.Contains(live, number))
		}
		versions = append(versions, versionOf(s))
	}
	return versions, nil
}

// checkNotAliased refuses a subject whose routes would answer with another's versions.
func (r *reader) checkNotAliased(ctx context.Context, subject registry.Subject) error {
	config, _, err := optional(get[model.Config](ctx, r.client, client.Path("config", string(subject))))
	if err != nil {
		return err
	}
	alias := model.Or(config.Alias, "")
	if alias == "" || registry.Qualify(subject.Context(), alias) == subject {
		return nil
	}
	return fmt.Errorf("the subject %.300q is hidden by its alias to %.300q, and the list of all schemas does not show it; "+
		"remove the alias for the migration, or use a dump", subject, alias)
}

// readContexts adds the listed contexts and reads their id counters. Confluent's routes
// tell a counter only along with a schema of that context.
func (r *reader) readContexts(ctx context.Context, listed []string) error {
	highest := r.highestIDs()
	for _, name := range listed {
		if err := r.add(&registry.ContextItem{Name: name, Listed: true}); err != nil {
			return err
		}
		if _, hasVersions := highest[name]; !hasVersions && name != storage.DefaultContext {
			r.note("The context %.300q is empty, so the %s does not tell its id counter.", name, r.side)
		}
	}
	for name, id := range highest {
		counter, err := r.readCounter(ctx, name, id)
		if err != nil {
			return err
		}
		if counter == nil {
			r.note("The %s does not tell the id counter of %s, so ids go on from the highest in use, %d.",
				r.side, describeContext(name), id)
		}
		r.context(name).LastID = model.Or(counter, id)
	}
	slices.Sort(r.notes) // They were added in a map's random order.
	return nil
}

// readCounter reads a context's id counter, given one of its ids. It is nil if the server does not tell.
func (r *reader) readCounter(ctx context.Context, contextName string, id int32) (*int32, error) {
	query := url.Values{"fetchMaxId": {"true"}}
	if contextName != storage.DefaultContext {
		query.Set("subject", string(storage.NewSubject(contextName, "")))
	}
	s, _, err := optional(get[api.Schema](ctx, r.client, fmt.Sprintf("/schemas/ids/%d?%s", id, query.Encode())))
	return s.MaxID, err
}
