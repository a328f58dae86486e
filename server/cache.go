package server

import (
	"crypto/sha256"
	"sync"

	"github.com/schemaregistry/schema-registry/internal/registry"
)

// cacheBytes bounds the cache of answers.
const cacheBytes = 48 << 20

// answerCache holds the encoded answers of one revision. Any change empties it,
// so nobody has to work out which answers a change affects.
//
// It is emptied too when it is full. What is in use is back after one miss, and
// no hit pays for keeping an order.
type answerCache struct {
	mu       sync.RWMutex
	revision uint64
	answers  map[question][]byte
	bytes    int
}

// question is all that a cacheable answer depends on, apart from the revision.
type question struct {
	route *route
	uri   string
	body  [sha256.Size]byte
	// grants is replaced when the access file is reloaded.
	grants registry.Grants
}

// answer serves a request from the cache if it can. Serializers ask the same
// few questions again and again, and registering what is there is one of them.
func (s *Server) answer(route *route, r *request) ([]byte, error) {
	uri := r.echo.Request().RequestURI
	if !route.cacheable || uri == "" {
		return route.serve(r)
	}
	revision, err := s.store.Revision(r.ctx())
	if err != nil {
		return route.serve(r)
	}
	q := question{route: route, uri: uri, grants: r.caller().Grants}
	if len(r.body) > 0 {
		q.body = sha256.Sum256(r.body)
	}
	if answer, ok := s.answers.get(q, revision); ok {
		s.metrics.CacheHit()
		return answer, nil
	}
	s.metrics.CacheMiss()
	// The answer may be of a later revision than the one it is kept under, but
	// then that one is never asked for again.
	answer, err := route.serve(r)
	if err == nil {
		s.answers.put(q, revision, answer)
	}
	return answer, err
}

func (c *answerCache) get(q question, revision uint64) ([]byte, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	answer := c.answers[q]
	return answer, answer != nil && c.revision == revision
}

func (c *answerCache) put(q question, revision uint64, answer []byte) {
	const entryOverhead = 256
	size := cap(answer) + len(q.uri) + entryOverhead
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case revision < c.revision || size > cacheBytes/4:
		return
	case revision > c.revision || c.answers == nil:
		c.revision, c.answers, c.bytes = revision, map[question][]byte{}, 0
	case c.bytes+size > cacheBytes:
		clear(c.answers)
		c.bytes = 0
	}
	c.answers[q], c.bytes = answer, c.bytes+size
}
