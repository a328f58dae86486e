package registry

import (
	"encoding/binary"
	"math"
	"sync/atomic"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/semaphore"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/storage"
)

const (
	// cachedText is how much source text the cache holds. The trees take some five
	// to ten times as much memory.
	cachedText = 5 << 20
	// smallText is the size up to which a parse is cheap enough not to be limited.
	smallText = 64 << 10
	// parsingText bounds the larger texts that are being parsed at one time. A limit
	// on requests would not do, since a small one can need a large stored schema.
	parsingText = 4 << 20
)

// parseCache keeps the parses that are asked for more than once.
type parseCache struct {
	schemas *otter.Cache[storage.Digest, compat.Schema]
	// large counts the bytes of the large texts that are being parsed.
	large *semaphore.Weighted
	// seen is a hash table with 32 bits of each key that was parsed lately. A small
	// schema is cached only on its second parse: most texts are sent once, and
	// keeping their trees would cost the garbage collector more than parsing did.
	seen [8192]atomic.Uint32
}

func newParseCache() *parseCache {
	return &parseCache{
		large: semaphore.NewWeighted(parsingText),
		schemas: otter.Must(&otter.Options[storage.Digest, compat.Schema]{
			MaximumWeight: cachedText,
			Weigher: func(_ storage.Digest, schema compat.Schema) uint32 {
				return uint32(min(128+sourceSize(schema.Source()), math.MaxInt32))
			},
		}),
	}
}

// seenBefore notes a key and reports whether it was already noted. A collision
// only makes the cache keep a schema earlier or later.
func (c *parseCache) seenBefore(key storage.Digest) bool {
	slot := binary.BigEndian.Uint32(key[:]) % uint32(len(c.seen))
	mark := binary.BigEndian.Uint32(key[4:])
	return c.seen[slot].Swap(mark) == mark
}

func sourceSize(src compat.Source) int64 {
	size := len(src.Text)
	for _, imported := range src.Imports {
		size += len(imported.Text)
	}
	return int64(size)
}

// cachedParse returns the parse with a key. Only if neither the write's memo nor
// the cache has it, source is asked for the format's name and the text.
func (v *View) cachedParse(key storage.Digest, source func() (string, compat.Source, error)) (compat.Schema, error) {
	cache := v.registry.parses
	return Remember(v, key, func() (compat.Schema, error) {
		if schema, ok := cache.schemas.GetIfPresent(key); ok {
			return schema, nil
		}
		formatName, src, err := source()
		if err != nil {
			return nil, err
		}
		format, err := v.registry.format(formatName)
		if err != nil {
			return nil, err
		}
		size := min(sourceSize(src), parsingText)
		if size > smallText {
			if err := cache.large.Acquire(v.ctx, size); err != nil {
				return nil, err
			}
			defer cache.large.Release(size)
			if schema, ok := cache.schemas.GetIfPresent(key); ok { // Another request parsed it during the wait.
				return schema, nil
			}
		}
		schema, err := format.Parse(v.ctx, src)
		if err != nil {
			return nil, v.invalid(formatName, err)
		}
		if size > smallText || cache.seenBefore(key) {
			cache.schemas.Set(key, schema)
		}
		return schema, nil
	})
}
