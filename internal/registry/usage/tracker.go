package usage

import (
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry/observed"
)

const (
	// MaxNameBytes is how much of a client's name and of its User-Agent is kept.
	MaxNameBytes = 200
	// maxCounters bounds the different marks between two flushes. Beyond it, marks lose their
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
	mu         sync.Mutex // guards counters
	counters   map[mark]*tally
}

// mark is all that is kept of a request, apart from its time.
type mark struct {
	use                      Use
	kind                     Kind // empty if the client was not kept
	name, address, userAgent string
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
		counters: map[mark]*tally{},
	}
	store.BeforeFlush(t.collect)
	return t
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
	userAgent := from.UserAgent[:min(len(from.UserAgent), MaxNameBytes)]

	t.mu.Lock()
	defer t.mu.Unlock()
	// The compiler spares the copy of the name only if the key is written out in the index.
	counter := t.counters[mark{use: use, kind: from.Kind, name: string(name), address: from.Address, userAgent: userAgent}]
	if counter == nil {
		counter = t.newCounter(mark{
			use:       use,
			kind:      from.Kind,
			name:      string(name),
			address:   strings.Clone(from.Address),
			userAgent: strings.Clone(userAgent), // The whole header may be a megabyte.
		})
	}
	if counter == nil {
		t.missed.Store(now)
		return
	}
	*counter = counter.plus(tally{First: now, Last: now, Count: 1})
}

// newCounter makes room for a mark, or returns nil if there is none.
func (t *Tracker) newCounter(m mark) *tally {
	if len(t.counters) >= maxCounters/4 {
		t.store.Hurry()
	}
	if len(t.counters) >= maxCounters {
		m = mark{use: m.use}
	}
	if t.counters[m] == nil && len(t.counters) < 2*maxCounters {
		t.counters[m] = new(tally)
	}
	return t.counters[m]
}

// collect passes the counters to the tables.
func (t *Tracker) collect() {
	t.collecting.Lock()
	defer t.collecting.Unlock()
	t.mu.Lock()
	counters := t.counters
	t.counters = map[mark]*tally{}
	t.mu.Unlock()

	if missed := t.missed.Swap(0); missed != 0 {
		t.versions.NoteGap(timeOf(missed))
	}
	for m, counter := range counters {
		target := m.use.target
		group, key := target.group(), target.key()
		// A counter spans a few seconds, so all of it goes to the day of its latest request.
		var byRole counts
		byRole[m.use.role] = counter.Count
		t.versions.Note(group, key, versionRow{Target: target, Tally: *counter, Days: map[int64]counts{counter.Last / millisPerDay: byRole}})
		if m.kind == "" {
			continue
		}
		client := clientRow{
			Target:    target,
			Role:      m.use.role,
			Kind:      m.kind,
			Name:      strings.ToValidUTF8(m.name, "\uFFFD"),
			Tally:     *counter,
			Address:   m.address,
			UserAgent: strings.ToValidUTF8(m.userAgent, "\uFFFD"),
		}
		t.clients.Note(group, key+client.identity(), client)
	}
}
