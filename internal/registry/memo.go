package registry

import "github.com/schemaregistry/schema-registry/storage"

// memo carries expensive results from one run of a write to the next. It lasts
// as long as the write, so no cache's eviction can send a write round in circles.
type memo map[storage.Digest]recalled

type recalled struct {
	value any
	err   error
}

// Remember returns the result of an expensive computation, which a write makes
// only once and never in the writer. The key must cover all that compute depends
// on, and what it is. The error may be storage.ErrRehearse: pass it on.
func Remember[T any](v *View, key storage.Digest, compute func() (T, error)) (T, error) {
	if known, ok := v.memo[key]; ok {
		value, _ := known.value.(T)
		return value, known.err
	}
	if v.inWriter {
		var none T
		return none, storage.ErrRehearse
	}
	value, err := compute()
	if v.memo != nil {
		v.memo[key] = recalled{value, err}
	}
	return value, err
}
