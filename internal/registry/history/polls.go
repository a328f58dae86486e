package history

import (
	"context"
	"sync"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/kinds"
	"github.com/schemaregistry/schema-registry/storage"
)

// Polls lets many callers wait for the changes that their queries select. While any of
// them waits, one goroutine reads each new change once, and wakes those whom it concerns.
// It is safe for concurrent use.
type Polls struct {
	registry *registry.Registry
	store    *storage.Store

	mu sync.Mutex
	// watch is nil while nobody waits.
	watch *watch
}

// NewPolls watches a registry's store.
func NewPolls(r *registry.Registry, store *storage.Store) *Polls {
	return &Polls{registry: r, store: store}
}

// watch is the time from a first poll until none is left.
type watch struct {
	// checked is the last revision that the polls have been compared with.
	checked uint64
	polls   map[*poll]bool
	stop    context.CancelFunc
}

// poll is one call of [Polls.Wait].
type poll struct {
	query  Query
	caller registry.Caller
	// woken gets the last revision that does not concern the poll.
	woken chan uint64
}

// Wait returns when the query may select a change after q.After that the context's caller
// may read, or when the context ends. The query selects nothing up to the revision that
// it returns, so the caller can go on from there.
func (p *Polls) Wait(ctx context.Context, q Query) (after uint64) {
	waiting := &poll{query: q, caller: registry.CallerOf(ctx), woken: make(chan uint64, 1)}
	w := p.join(waiting)
	select {
	case after = <-waiting.woken:
	case <-ctx.Done():
		p.mu.Lock()
		p.wake(w, waiting)
		p.mu.Unlock()
		after = <-waiting.woken
	}
	return max(after, q.After)
}

// join adds a poll to the watch, and starts one if there is none.
func (p *Polls) join(waiting *poll) *watch {
	p.mu.Lock()
	defer p.mu.Unlock()
	after := waiting.query.After
	switch {
	case p.watch == nil:
		ctx, stop := context.WithCancel(context.Background())
		p.watch = &watch{checked: after, polls: map[*poll]bool{waiting: true}, stop: stop}
		go p.follow(ctx, p.watch)
	case p.watch.checked > after:
		waiting.woken <- after // The watch has passed changes that this caller has yet to search.
	default:
		p.watch.polls[waiting] = true
	}
	return p.watch
}

// wake ends a poll, unless it has ended, and the watch with its last poll. The caller holds the lock.
func (p *Polls) wake(w *watch, waiting *poll) {
	if !w.polls[waiting] {
		return
	}
	delete(w.polls, waiting)
	waiting.woken <- w.checked
	if len(w.polls) == 0 {
		w.stop()
		p.watch = nil
	}
}

// follow compares each new change with the polls of a watch, until none is left.
func (p *Polls) follow(ctx context.Context, w *watch) {
	// It reads only what the file has already, so a node need not ask its cluster each time.
	ctx = p.store.Confirm(ctx)
	for p.store.Wait(ctx, w.checked) == nil && ctx.Err() == nil {
		err := p.registry.Read(ctx, func(v *registry.View) error {
			change, _ := v.Records.Change(w.checked + 1)
			p.announce(v, w, change)
			return nil
		})
		if err != nil {
			break
		}
	}
	// If the store has failed, each poll learns why from its own next read.
	p.mu.Lock()
	defer p.mu.Unlock()
	for waiting := range w.polls {
		p.wake(w, waiting)
	}
}

// announce wakes the polls that a change concerns.
func (p *Polls) announce(v *registry.View, w *watch, change storage.Change) {
	edits := map[registry.Subject][]registry.Edit{}
	var scopes []registry.Subject
	for edit := range kinds.Edits(change) {
		scope := edit.Scope()
		if edits[scope] == nil {
			scopes = append(scopes, scope)
		}
		edits[scope] = append(edits[scope], edit)
	}
	concerns := func(waiting *poll) bool {
		q := &waiting.query
		if change.Revision <= q.After || !q.selectsIntent(change.Intent) {
			return false
		}
		candidates := scopes
		if q.Subject != nil {
			candidates = []registry.Subject{*q.Subject}
		}
		for _, scope := range candidates {
			if q.selectsScope(scope) && anyReadable(v, waiting.caller, edits[scope]) {
				return true
			}
		}
		return false
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	for waiting := range w.polls {
		if concerns(waiting) {
			p.wake(w, waiting)
		}
	}
	w.checked = change.Revision
}

func anyReadable(v *registry.View, caller registry.Caller, edits []registry.Edit) bool {
	for _, edit := range edits {
		if edit.Readable(v.For(caller)) {
			return true
		}
	}
	return false
}
