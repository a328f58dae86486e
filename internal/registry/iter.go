package registry

import "iter"

// first returns the first item of a sequence, and whether it has one.
func first[T any](items iter.Seq[T]) (T, bool) {
	for item := range items {
		return item, true
	}
	var none T
	return none, false
}

// filter keeps the items that pass a test.
func filter[T any](items iter.Seq[T], keep func(T) bool) iter.Seq[T] {
	return func(yield func(T) bool) {
		for item := range items {
			if keep(item) && !yield(item) {
				return
			}
		}
	}
}
