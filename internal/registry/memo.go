package registry

import "github.com/schemaregistry/schema-registry/storage"

// memo carries expensive results from one run of a write to the next. It belongs to
// the write and evicts nothing. With a shared cache, an eviction could send a write
// back from the writer again and again.
type memo map[storage.Digest]memoEntry

type memoEntry struct {
	value any
	err   error
}

// Remember returns the result of an expensive computation, which a write makes
// only once and never in the single writer. The key must name the computation and
// cover all its inputs.
//
// In the writer, a result that is not yet known gives [storage.ErrRehearse]. Pass
// it on: the store then runs the write again outside the writer.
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
		v.memo[key] = memoEntry{value: value, err: err}
	}
	return value, err
}
