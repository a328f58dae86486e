// Package distinct drops the repeats from lists whose order matters. Its functions
// take linear time and, like those of package slices, work in place.
package distinct

import "slices"

// Of keeps the first of equal items.
func Of[T comparable](list []T) []T { return By(list, func(item T) T { return item }) }

// By keeps the first of the items that have one key.
func By[T any, K comparable](list []T, key func(T) K) []T {
	if len(list) < 2 {
		return list
	}
	return sift(list, key, make(map[K]bool, len(list)))
}

// Without is [Of] that also drops the unwanted items.
func Without[T comparable](list, unwanted []T) []T {
	seen := make(map[T]bool, len(list)+len(unwanted))
	for _, item := range unwanted {
		seen[item] = true
	}
	return sift(list, func(item T) T { return item }, seen)
}

// sift drops the items whose key is in seen, and adds each key to seen as it goes.
func sift[T any, K comparable](list []T, key func(T) K, seen map[K]bool) []T {
	return slices.DeleteFunc(list, func(item T) bool {
		k := key(item)
		repeat := seen[k]
		seen[k] = true
		return repeat
	})
}
