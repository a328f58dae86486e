// Package refs walks the references between schemas. It does not know where
// schemas are kept, so the store, a remote registry and a directory of files all
// resolve references in the same order.
package refs

import "slices"

// Link is a reference whose target has not been read yet.
type Link[T any] struct {
	// Name is what the referring text calls the target.
	Name  string
	Fetch func() (T, error)
}

// Import is the target of a reference under the name that a text calls it.
type Import[T any] struct {
	Name   string
	Target T
}

// Closure lists all that a schema refers to, directly or not, in the order that
// the formats expect their imports: depth first, and each target before the
// schemas that use it. A name is fetched once, where it first occurs.
func Closure[T any](root T, links func(T) []Link[T]) ([]Import[T], error) {
	var closure []Import[T]
	fetched := map[string]bool{}
	var add func(T) error
	add = func(referrer T) error {
		for _, link := range links(referrer) {
			if fetched[link.Name] {
				continue
			}
			fetched[link.Name] = true
			target, err := link.Fetch()
			if err != nil {
				return err
			}
			if err := add(target); err != nil {
				return err
			}
			closure = append(closure, Import[T]{Name: link.Name, Target: target})
		}
		return nil
	}
	if err := add(root); err != nil {
		return nil, err
	}
	return closure, nil
}

// Order lists the roots and all that they depend on, each once and after its
// dependencies. Otherwise the roots keep their order.
//
// Where dependencies form a cycle, Order leaves out the one that closes it and
// goes on. It returns the first such cycle, which starts and ends with the same
// item, and the caller decides whether that is an error.
func Order[T comparable](roots []T, dependencies func(T) ([]T, error)) (ordered, cycle []T, err error) {
	var trail []T // The items being placed, outermost first.
	// An item is in placed from when it is first seen, and true there once it is in ordered.
	placed := map[T]bool{}
	var place func(items []T) error
	place = func(items []T) error {
		for _, item := range items {
			done, seen := placed[item]
			if seen && !done && cycle == nil {
				cycle = slices.Concat(trail[slices.Index(trail, item):], []T{item})
			}
			if seen {
				continue
			}
			needed, err := dependencies(item)
			if err != nil {
				return err
			}
			placed[item] = false
			trail = append(trail, item)
			if err := place(needed); err != nil {
				return err
			}
			trail = trail[:len(trail)-1]
			placed[item] = true
			ordered = append(ordered, item)
		}
		return nil
	}
	if err := place(roots); err != nil {
		return nil, nil, err
	}
	return ordered, cycle, nil
}

// Sort is [Order] for dependencies that cannot fail to be listed.
func Sort[T comparable](roots []T, dependencies func(T) []T) (ordered, cycle []T) {
	ordered, cycle, _ = Order(roots, func(item T) ([]T, error) { return dependencies(item), nil })
	return ordered, cycle
}
