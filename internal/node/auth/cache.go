package auth

import (
	"crypto/sha256"
	"sync"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry"
)

// maxCached bounds the entries of a cache.
const maxCached = 10000

// loginKey is the digest of an Authorization header, so that a cache holds no secret.
type loginKey [sha256.Size]byte

// login is a caller whose credentials have been verified.
type login struct {
	caller registry.Caller
	// validAt is nil for a password, which holds until the file changes.
	validAt func(time.Time) bool
}

func (l login) holds(now func() time.Time) bool { return l.validAt == nil || l.validAt(now()) }

// cache remembers what became of Authorization headers. The zero value is ready for use.
type cache[V any] struct {
	mu      sync.RWMutex
	entries map[loginKey]V
}

func (c *cache[V]) get(key loginKey) (V, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	value, ok := c.entries[key]
	return value, ok
}

// put adds an entry. A full cache is simply emptied.
func (c *cache[V]) put(key loginKey, value V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil || len(c.entries) >= maxCached {
		c.entries = map[loginKey]V{}
	}
	c.entries[key] = value
}
