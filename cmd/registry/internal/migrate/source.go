package migrate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/kafka"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/glue"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
)

const (
	pageSize = 1000
	// concurrentReads is how many requests one registry is sent at a time.
	concurrentReads = 8
)

// Source is what a migration copies: a running registry, its topic, a dump of that, or AWS Glue.
type Source struct {
	name string
	// read takes the source's inventory. See the function [read] for known.
	read func(ctx context.Context, known *inventory, progress Progress) (*inventory, error)
	// cluster is nil unless the source is a topic.
	cluster *kafka.Cluster
	// glue takes the place of read for AWS Glue, whose inventory depends on the target's.
	glue *glueSource
}

// Close ends the source's connections to Kafka, if it has any.
func (s *Source) Close() {
	if s.cluster != nil {
		s.cluster.Close()
	}
}

// FromRegistry is a source that is sent nothing but GET requests.
func FromRegistry(c *client.Client) *Source {
	return &Source{
		name: c.URL(),
		read: func(ctx context.Context, known *inventory, progress Progress) (*inventory, error) {
			return read(ctx, c, sourceSide, known, progress)
		},
	}
}

// role is the side of a migration that a registry is on, as messages name it.
type role string

const (
	sourceSide role = "source"
	targetSide role = "target"
)

// reader takes the inventory of a running registry.
type reader struct {
	client   *client.Client
	progress Progress
	side     role
	// apicurio is set if the registry is Apicurio's imitation of Confluent's routes.
	apicurio bool

	mu sync.Mutex // guards the inventory while requests run concurrently
	*inventory
}

// read takes a registry's inventory. Confluent's routes list no settings, so it asks for
// them by name: for every scope that it finds, and every scope in known, which may be nil.
func read(ctx context.Context, c *client.Client, side role, known *inventory, progress Progress) (*inventory, error) {
	r := &reader{client: c, progress: progress, side: side, inventory: newInventory()}
	if err := r.readAll(ctx, known); err != nil {
		return nil, fmt.Errorf("cannot read the %s: %w", side, err)
	}
	r.normalize()
	return r.inventory, nil
}

func (r *reader) readAll(ctx context.Context, known *inventory) error {
	status, native, err := migrationStatus(ctx, r.client)
	if err != nil {
		return err
	}
	contexts, hasContexts, err := optional(get[[]string](ctx, r.client, "/contexts"))
	if err != nil {
		return err
	}
	r.apicurio = isApicurio(r.client.URL(), contexts)
	if slices.Equal(contexts, apicurioContexts) {
		contexts = nil
		hasContexts = false
	}
	names, err := r.readVersions(ctx, hasContexts)
	if err != nil {
		return err
	}
	if err := errors.Join(r.readAssociations(ctx), r.readKeys(ctx)); err != nil {
		return err
	}
	if native {
		return errors.Join(r.addStatus(status), r.readGlueItems(ctx))
	}
	r.unlisted = append(r.unlisted, glue.Kinds()...)

	if err := r.readContexts(ctx, contexts); err != nil {
		return err
	}
	scopes := r.scopes()
	maps.Copy(scopes, known.scopes())
	for _, name := range names {
		scopes[registry.ParseSubject(name)] = true
	}
	if err := r.readSettings(ctx, scopes); err != nil {
		return err
	}
	if r.side == targetSide {
		return nil // A target only has to answer as the source does, whether or not it inherits that.
	}
	return r.dropInherited(ctx)
}

// addStatus adds the contexts and settings that a native registry lists.
func (r *reader) addStatus(status mirror.Status) error {
	for _, envelope := range status.Items {
		item, err := envelope.Open()
		if err != nil {
			return err
		}
		r.put(item)
	}
	return nil
}

// addLocked adds items, and is safe for concurrent use.
func (r *reader) addLocked(items ...registry.Item) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, item := range items {
		if err := r.add(item); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) reportProgress(what string, done, total int) {
	r.progress(fmt.Sprintf("Reading the %s's %s", r.side, what), int64(done), int64(total))
}

// forEach calls fn for all tasks, a few at a time, and stops at the first error.
func forEach[T any](ctx context.Context, r *reader, what string, tasks []T, fn func(context.Context, T) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentReads)
	for i, task := range tasks {
		if groupCtx.Err() != nil {
			break
		}
		r.reportProgress(what, i, len(tasks))
		group.Go(func() error { return fn(groupCtx, task) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// readPages reads every page of a list. Servers cap pages at sizes of their own, so only
// an empty page is the end. If a page starts like the first, as identify tells, the server
// ignores the offset. Then the first page is returned, and paged is false.
func readPages[E any, K comparable](
	ctx context.Context, r *reader, path string, query url.Values, identify func(E) K,
) (all []E, paged bool, err error) {
	query.Set("limit", strconv.Itoa(pageSize))
	for {
		query.Set("offset", strconv.Itoa(len(all)))
		page, err := get[[]E](ctx, r.client, path+"?"+query.Encode())
		if err != nil || len(page) == 0 {
			return all, true, err
		}
		if len(all) > 0 && identify(page[0]) == identify(all[0]) {
			return all, false, nil
		}
		all = append(all, page...)
		r.reportProgress(path, len(all), 0)
	}
}

// readNames reads a list of names, including the soft-deleted ones.
func (r *reader) readNames(ctx context.Context, path string) ([]string, error) {
	query := url.Values{"deleted": {"true"}}
	names, paged, err := readPages(ctx, r, path, query, func(name string) string { return name })
	if !paged && len(names) == pageSize {
		// The server may obey the limit though it ignores the offset, so ask without one.
		return get[[]string](ctx, r.client, path+"?deleted=true")
	}
	return names, err
}
