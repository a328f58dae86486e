package server

import (
	"crypto/sha256"
	"sync"

	"github.com/schemaregistry/schema-registry/internal/registry"
)

// generationBytes bounds each of the cache's two generations.
const generationBytes = 20 << 20

// answerCache holds the encoded answers of one revision. Any change empties it,
// so nobody has to work out which answers a change affects.
//
// When the young generation is full it becomes the old one, and an old answer
// that is asked for becomes young again. So what is in use stays, at no cost to
// a hit.
type answerCache struct {
	mu         sync.RWMutex
	revision   uint64
	young, old map[question][]byte
	youngBytes int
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
	answer, young := c.young[q]
	if !young {
		answer = c.old[q]
	}
	found := answer != nil && c.revision == revision
	c.mu.RUnlock()
	if found && !young {
		c.put(q, revision, answer)
	}
	return answer, found
}

func (c *answerCache) put(q question, revision uint64, answer []byte) {
	const entryOverhead = 192
	size := cap(answer) + len(q.uri) + entryOverhead
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case revision < c.revision || size > generationBytes/2:
		return
	case revision > c.revision || c.young == nil:
		c.revision, c.young, c.old, c.youngBytes = revision, map[question][]byte{}, nil, 0
	case c.youngBytes+size > generationBytes:
		c.young, c.old, c.youngBytes = map[question][]byte{}, c.young, 0
	}
	c.young[q], c.youngBytes = answer, c.youngBytes+size
}
