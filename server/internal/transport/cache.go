package transport

import (
	"crypto/sha256"
	"net/http"
	"sync"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

const (
	// cacheBytes bounds the cache of answers.
	cacheBytes = 48 << 20
	// entryOverhead is roughly what an entry takes beside its URI, its body and its reads.
	entryOverhead = 528
)

// cacheKey is all that a cacheable answer depends on, apart from what it reads in the store.
type cacheKey struct {
	route *Route
	uri   string
	body  [sha256.Size]byte
	// The caller's grants are replaced when the access file is reloaded, so old entries stop matching.
	caller registry.Caller
}

// cacheEntry is an encoded answer or refusal. It holds until a change writes something
// that its handler read, so nobody has to work out which answers a change affects.
type cacheEntry struct {
	body []byte
	// refusal is nil, or an [*encodedError] in place of the body.
	refusal error
	extras  extras
	reads   storage.ReadSet
	bytes   int
}

// answer serves a request from the cache if it can. Serializers send the same few
// requests again and again: registering a known schema, or one that is refused.
func (t *Transport) answer(r *Request) ([]byte, error) {
	uri := r.HTTP().RequestURI // It is empty in a request that no HTTP server has read.
	// A stale node answers some requests otherwise, so it neither uses the cache nor fills it.
	if !r.route.IsCached || uri == "" || storage.Stale(r.ctx) != nil {
		return serve(r)
	}
	key := cacheKey{route: r.route, uri: uri, caller: r.Caller()}
	if len(r.body) > 0 {
		key.body = sha256.Sum256(r.body)
	}
	if entry := t.answers.get(key); entry != nil && t.holds(entry) {
		t.config.Metrics.CacheHit()
		entry.extras.deliver(r, entry.refusal != nil)
		return entry.body, entry.refusal
	}
	t.config.Metrics.CacheMiss()
	return t.serveAndKeep(r, key)
}

// serve answers a request by its handler.
func serve(r *Request) ([]byte, error) {
	r.extras = extras{}
	body, err := r.route.serve(r)
	r.extras.deliver(r, err != nil)
	return body, err
}

// holds reports whether an entry is still what its handler would answer.
func (t *Transport) holds(entry *cacheEntry) bool {
	keepWhile := entry.extras.keepWhile
	return t.config.Store.Unchanged(&entry.reads) && (keepWhile == nil || keepWhile())
}

// serveAndKeep answers a request by its handler, and keeps the answer if a repeat would get the same.
func (t *Transport) serveAndKeep(r *Request, key cacheKey) ([]byte, error) {
	entry := new(cacheEntry)
	untracked := r.ctx
	r.ctx = storage.TrackReads(untracked, &entry.reads)
	r.ctx = registry.WatchVolatile(r.ctx, &r.extras.uncacheable)
	body, err := serve(r)
	r.ctx = untracked // Other requests are about to share the entry's reads.

	hungUp := r.ctx.Err() != nil // The handler may then have given up halfway.
	if hungUp || r.extras.uncacheable || !repeatable(body, err) || !t.config.Store.Unchanged(&entry.reads) {
		return body, err
	}
	entry.body = body
	entry.extras = r.extras
	entry.bytes = entryOverhead + len(key.uri) + cap(body) + entry.reads.Size() + len(r.extras.observers)*len(r.body)
	if err != nil {
		refusal := r.site.encodeError(err)
		entry.refusal = refusal
		entry.bytes += cap(refusal.body)
	}
	t.answers.put(key, entry)
	return entry.body, entry.refusal
}

// repeatable reports whether a handler's result follows from the request and the store,
// as opposed to a full queue, a damaged file or the like.
func repeatable(body []byte, err error) bool {
	if err == nil {
		return body != nil
	}
	switch errcode.Of(err).Status() {
	case http.StatusForbidden, http.StatusNotFound, http.StatusConflict, http.StatusUnprocessableEntity:
		return true
	default:
		return false
	}
}

// answerCache holds entries, some of which may be outdated. It is emptied when it is
// full. What is in use is back after one miss, and no hit pays for an order of eviction.
type answerCache struct {
	mu      sync.RWMutex
	entries map[cacheKey]*cacheEntry
	bytes   int
}

func (c *answerCache) get(key cacheKey) *cacheEntry {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.entries[key]
}

func (c *answerCache) put(key cacheKey, entry *cacheEntry) {
	if entry.bytes > cacheBytes/4 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if replaced := c.entries[key]; replaced != nil {
		c.bytes -= replaced.bytes
	}
	if c.entries == nil || c.bytes+entry.bytes > cacheBytes {
		c.entries = make(map[cacheKey]*cacheEntry, len(c.entries))
		c.bytes = 0
	}
	c.entries[key] = entry
	c.bytes += entry.bytes
}
