package usage

import (
	"sync"
	"sync/atomic"
	"time"
	"unique"

	"github.com/schemaregistry/schema-registry/internal/registry/observed"
)

const (
	// MaxNameBytes is how much of a client's name and of its User-Agent is kept.
	MaxNameBytes = 200
	// maxCounters bounds the new marks between two flushes. Beyond it, marks lose their
	// client, and beyond twice as many they are a gap.
	maxCounters = 8192
)

// Tracker counts uses and answers questions about them. It is safe for concurrent use.
type Tracker struct {
	store    *observed.Store
	versions *observed.Table[versionRow]
	clients  *observed.Table[clientRow]
	off      bool

	// missed is the time of the latest use that was not counted, in Unix milliseconds, or 0.
	missed atomic.Int64

	// collecting makes a read wait for counters that another goroutine is passing to the tables.
	collecting sync.Mutex

	mu sync.Mutex // guards the rest
	// firsts counts the marks that are new since the last flush.
	firsts  map[fingerprint]*counter
	repeats repeats
}

// Options tunes a [Tracker].
type Options struct {
	// Off keeps no usage. The tracker then notes only that it is missing some, so that
	// nothing is later called unused for a time in which nobody looked.
	Off bool
}

// New declares the tables of usage in a store.
func New(store *observed.Store, options Options) *Tracker {
	t := &Tracker{
		store:    store,
		versions: observed.NewTable(store, versionSpec),
		clients:  observed.NewTable(store, clientSpec),
		off:      options.Off,
		firsts:   map[fingerprint]*counter{},
		repeats:  newRepeats(),
	}
	store.CollectFrom(t)
	return t
}

// Lag is how far this node's answers may be behind the requests that other nodes have counted.
func (t *Tracker) Lag() time.Duration {
	if t.store.Shared() {
		return MaxLag
	}
	return 0
}

// Origin is where a request came from.
type Origin struct {
	Kind               Kind
	Address, UserAgent string
}

// Mark counts one request. The name is empty for a client that is known by its address. It is
// given as bytes so that it can lie on the caller's stack: a repeated mark allocates nothing.
func (t *Tracker) Mark(use Use, name []byte, from Origin, at time.Time) {
	now := at.UnixMilli()
	if t.off {
		t.missed.Store(now)
		return
	}
	name = name[:min(len(name), MaxNameBytes)]
	from.UserAgent = from.UserAgent[:min(len(from.UserAgent), MaxNameBytes)]
	key := fingerprintOf(use, name, from)

	t.mu.Lock()
	defer t.mu.Unlock()
	if t.repeats.count(key, now) {
		return
	}
	first := t.firsts[key]
	if first == nil {
		first = t.newFirst(use, name, from)
	}
	if first == nil {
		t.missed.Store(now)
		return
	}
	first.tally.count(now)
}

// newFirst makes a counter for a new mark, or returns nil if there is no room.
func (t *Tracker) newFirst(use Use, name []byte, from Origin) *counter {
	if len(t.firsts) >= maxCounters/4 {
		t.store.Hurry()
	}
	if len(t.firsts) >= maxCounters {
		name, from = nil, Origin{}
	}
	key := fingerprintOf(use, name, from)
	if t.firsts[key] == nil && len(t.firsts) < 2*maxCounters {
		who := unique.Make(client{name: string(name), Origin: from})
		t.firsts[key] = &counter{mark: mark{use: use, client: who}}
	}
	return t.firsts[key]
}
