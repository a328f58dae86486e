package migrate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
)

const (
	statePath = "/ext/v1/migration"

	pageSize = 1000
	// readers is how many requests wait for one registry at a time.
	readers = 8
	// A read that meets a fault of the server is tried this often.
	readAttempts = 3
	readPause    = 250 * time.Millisecond
)

// Source is what a migration copies: a running registry or a dump.
type Source struct {
	name   string
	client *client.Client // nil for a dump
	dump   *inventory
}

// FromRegistry is a source that is sent nothing but GET requests.
func FromRegistry(c *client.Client) *Source { return &Source{name: c.URL(), client: c} }

// Progress is told how much of something is done. A total of 0 means unknown.
type Progress func(what string, done, total int64)

// reading takes the inventory of a running registry.
type reading struct {
	client   *client.Client
	progress Progress
	// side is "source" or "target".
	side string

	mu sync.Mutex // guards the inventory while requests run side by side
	*inventory
}

// read takes an inventory. Confluent's routes list no settings, so they are
// asked for by name: those of all that is found, and of all that known has.
func read(ctx context.Context, c *client.Client, side string, known *inventory, progress Progress) (*inventory, error) {
	r := &reading{client: c, progress: progress, side: side, inventory: newInventory()}
	if err := r.all(ctx, known); err != nil {
		return nil, fmt.Errorf("cannot read the %s: %w", side, err)
	}
	r.settle()
	return r.inventory, nil
}

func (r *reading) all(ctx context.Context, known *inventory) error {
	state, ours, err := stateOf(ctx, r.client)
	if err != nil {
		return err
	}
	contexts, hasContexts, err := optional(get[[]string](ctx, r.client, "/contexts"))
	if err != nil {
		return err
	}
	aliases, err := r.readVersions(ctx, hasContexts)
	if err != nil {
		return err
	}
	if err := errors.Join(r.readAssociations(ctx), r.readKeys(ctx)); err != nil {
		return err
	}
	if ours {
		return r.keep(state.Items...)
	}
	if err := r.readContexts(ctx, contexts); err != nil {
		return err
	}
	scopes := r.scopes()
	maps.Copy(scopes, known.scopes())
	for _, alias := range aliases {
		scopes[registry.ParseSubject(alias)] = true
	}
	return r.readSettings(ctx, scopes)
}

var contextPrefix = regexp.MustCompile(`/contexts/[^/]+$`)

// stateOf reports whether a registry is one of ours, with what it tells then.
func stateOf(ctx context.Context, c *client.Client) (state mirror.Status, ours bool, err error) {
	if contextPrefix.MatchString(c.URL()) {
		return state, false, fmt.Errorf("%s names a context, but a migration copies all of them; leave /contexts/... out", c.URL())
	}
	state, err = get[mirror.Status](ctx, c, statePath)
	// A gateway may forbid a path that it does not know. Ours lets any user in.
	if unserved(err) || status(err) == http.StatusForbidden {
		return state, false, nil
	}
	return state, err == nil && state.Items != nil, err
}

// keep adds items. It is safe for concurrent use.
func (r *reading) keep(items ...item) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, it := range items {
		if err := r.add(it); err != nil {
			return err
		}
	}
	return nil
}

// each calls fn for all tasks, a few at a time, and stops at the first error.
func each[T any](ctx context.Context, r *reading, what string, tasks []T, fn func(context.Context, T) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(readers)
	for i, task := range tasks {
		if running.Err() != nil {
			break
		}
		r.progress(fmt.Sprintf("Reading the %s's %s", r.side, what), int64(i), int64(len(tasks)))
		group.Go(func() error { return fn(running, task) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// get is the only way in which a source is spoken to. The client waits out a 429.
// A stale list may be short, and would pass for a complete copy or for deletes.
func get[A any](ctx context.Context, c *client.Client, path string) (answer A, err error) {
	for attempt := 1; ; attempt++ {
		answer, err = client.Get[A](ctx, c.Fresh(), path)
		if status(err) < http.StatusInternalServerError || unserved(err) || attempt == readAttempts {
			break
		}
		if err := pause(ctx, readPause*time.Duration(attempt)); err != nil {
			return answer, err
		}
	}
	if errcode.Of(err) != 0 {
		err = fmt.Errorf("GET %.300s: %w", path, err)
	}
	return answer, err
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// status is that of a refusal, or 0.
func status(err error) int { return errcode.Of(err).Status() }

// unserved reports whether an error means that there is no such route or thing.
func unserved(err error) bool {
	return slices.Contains([]int{http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}, status(err))
}

// optional turns the absence of a route or a thing from an error into false.
// Being forbidden stays an error, since there may be something to copy.
func optional[A any](answer A, err error) (A, bool, error) {
	if unserved(err) {
		return answer, false, nil
	}
	return answer, err == nil, err
}

// list reads every page of a list. Servers cap pages at sizes of their own, so
// only an empty one is the end. If the server ignores the offset, it gives the
// first page and reports that it could not page.
func list[E any, K comparable](ctx context.Context, r *reading, path string, query url.Values, identify func(E) K) (all []E, paged bool, err error) {
	query.Set("limit", fmt.Sprint(pageSize))
	for {
		query.Set("offset", fmt.Sprint(len(all)))
		page, err := get[[]E](ctx, r.client, path+"?"+query.Encode())
		if err != nil || len(page) == 0 {
			return all, true, err
		}
		if len(all) > 0 && identify(page[0]) == identify(all[0]) {
			return all, false, nil
		}
		all = append(all, page...)
		r.progress(fmt.Sprintf("Reading the %s's %s", r.side, path), int64(len(all)), 0)
	}
}

// names reads a list of names, with the soft-deleted ones.
func (r *reading) names(ctx context.Context, path string) ([]string, error) {
	names, paged, err := list(ctx, r, path, url.Values{"deleted": {"true"}}, func(name string) string { return name })
	if !paged && len(names) == pageSize { // It may know a limit but no offset.
		return get[[]string](ctx, r.client, path+"?deleted=true")
	}
	return names, err
}
