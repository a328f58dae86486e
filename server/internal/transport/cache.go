package transport

import (
	"crypto/sha256"
	"sync"

	"github.com/schemaregistry/schema-registry/internal/registry"
)

const (
	// cacheBytes bounds the cache of answers.
	cacheBytes = 48 << 20
	// entryOverhead is roughly what an entry takes beside its URI and its answer.
	entryOverhead = 256
)

// answerCache holds the encoded answers of one revision. Any change empties it,
// so nobody has to work out which answers a change affects.
//
// It is emptied too when it is full. What is in use is back after one miss, and
// no hit pays for keeping an order of eviction.
type answerCache struct {
	mu       sync.RWMutex
	revision uint64
	answers  map[cacheKey][]byte
	bytes    int
}

// cacheKey is all that a cacheable answer depends on, apart from the revision.
type cacheKey struct {
	route *Route
	uri   string
	body  [sha256.Size]byte
	// grants is replaced when the access file is reloaded, so old entries stop matching.
	grants registry.Grants
}

// answer serves a request from the cache if it can. Serializers send the same
// few requests again and again, and registering a known schema is one of them.
func (t *Transport) answer(r *Request) ([]byte, error) {
	route := r.route
	uri := r.HTTP().RequestURI // It is empty in a request that no HTTP server has read.
	if !route.IsCached || uri == "" {
		return route.serve(r)
	}
	revision, err := t.config.Store.Revision(r.Context())
	if err != nil {
		return route.serve(r) // The handler meets the same failure, and reports it.
	}
	key := cacheKey{route: route, uri: uri, grants: r.Caller().Grants}
	if len(r.body) > 0 {
		key.body = sha256.Sum256(r.body)
	}
	if answer, ok := t.answers.get(key, revision); ok {
		t.config.Metrics.CacheHit()
		return answer, nil
	}
	t.config.Metrics.CacheMiss()
	// The answer may be of a later revision than the one it is kept under, but
	// then that one is never asked for again.
	answer, err := route.serve(r)
	if err == nil {
		t.answers.put(key, revision, answer)
	}
	return answer, err
}

func (c *answerCache) get(key cacheKey, revision uint64) ([]byte, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	answer := c.answers[key]
	return answer, answer != nil && c.revision == revision
}

func (c *answerCache) put(key cacheKey, revision uint64, answer []byte) {
	size := cap(answer) + len(key.uri) + entryOverhead
	c.mu.Lock()
	defer c.mu.Unlock()
	outdated := revision < c.revision
	tooLarge := size > cacheBytes/4
	switch {
	case outdated || tooLarge:
		return
	case revision > c.revision || c.answers == nil:
		c.revision = revision
		c.answers = map[cacheKey][]byte{}
		c.bytes = 0
	case c.bytes+size > cacheBytes:
		clear(c.answers)
		c.bytes = 0
	}
	c.answers[key] = answer
	c.bytes += size
}
