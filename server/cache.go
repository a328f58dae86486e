package server

import (
	"crypto/sha256"
	"math/rand/v2"
	"sync"

	"github.com/schemaregistry/schema-registry/internal/registry"
)

const (
	// cacheBytes bounds the cache of answers.
	cacheBytes = 48 << 20
	// A full cache takes one in admitEvery of the answers that it is offered.
	admitEvery = 16
)

// answerCache holds the encoded answers of one revision. Any change empties it,
// so nobody has to work out which answers a change affects.
//
// When it is full it takes and drops answers at random. So a hit writes nothing,
// what is asked often gets in, and a sweep over a large registry costs little.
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
	c.mu.Lock()
	defer c.mu.Unlock()
	if revision > c.revision || c.answers == nil {
		c.revision, c.answers, c.bytes = revision, map[question][]byte{}, 0
	}
	size := weigh(q, answer)
	if revision < c.revision || size > cacheBytes/4 || c.bytes+size > cacheBytes && rand.N(admitEvery) > 0 || c.answers[q] != nil {
		return
	}
	c.answers[q], c.bytes = answer, c.bytes+size
	for victim, dropped := range c.answers {
		if c.bytes <= cacheBytes {
			break
		}
		delete(c.answers, victim)
		c.bytes -= weigh(victim, dropped)
	}
}

func weigh(q question, answer []byte) int {
	const entryOverhead = 256
	return cap(answer) + len(q.uri) + entryOverhead
}
