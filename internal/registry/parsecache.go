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
	// A small request can have a large stored schema parsed, so the texts above
	// smallText that are being parsed are bounded here, whoever asks for them.
	smallText   = 64 << 10
	parsingText = 4 << 20
)

// parseCache keeps the parses that are asked for more than once.
type parseCache struct {
	schemas *otter.Cache[storage.Digest, compat.Schema]
	large   *semaphore.Weighted
	// met holds a part of the keys that were parsed lately. Most texts of checks
	// and registrations never return, and keeping their trees would cost the
	// collector more than parsing did.
	met [8192]atomic.Uint32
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

func (c *parseCache) metBefore(key storage.Digest) bool {
	mark := binary.BigEndian.Uint32(key[4:])
	return c.met[binary.BigEndian.Uint32(key[:])%uint32(len(c.met))].Swap(mark) == mark
}

func sourceSize(src compat.Source) int64 {
	size := len(src.Text)
	for _, imported := range src.Imports {
		size += len(imported.Text)
	}
	return int64(size)
}

// cachedParse parses what source returns, unless the key is known.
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
			if schema, ok := cache.schemas.GetIfPresent(key); ok { // Another request was first.
				return schema, nil
			}
		}
		schema, err := format.Parse(v.ctx, src)
		if err != nil {
			return nil, v.invalid(formatName, err)
		}
		if size > smallText || cache.metBefore(key) {
			cache.schemas.Set(key, schema)
		}
		return schema, nil
	})
}
