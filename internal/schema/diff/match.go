package diff

import "iter"

// rule says when two items are the same one: if a key of the later is the key of
// the earlier. The empty key matches nothing.
type rule[T any] struct {
	before func(T) string
	after  func(T) []string
}

// by is the rule that two items have the same key.
func by[T any](key func(T) string) rule[T] {
	return rule[T]{key, func(item T) []string { return []string{key(item)} }}
}

// match pairs the items of two lists, each at most once, trying the rules in
// turn. It yields the later items in their order, with nil for those that are
// new, and then the earlier ones that are left over.
func match[T any](before, after []T, rules ...rule[T]) iter.Seq2[*T, *T] {
	partners, taken := make([]*T, len(after)), make([]bool, len(before))
	for _, r := range rules {
		free := map[string][]int{}
		for i, item := range before {
			if key := r.before(item); key != "" && !taken[i] {
				free[key] = append(free[key], i)
			}
		}
		for j, item := range after {
			for _, key := range r.after(item) {
				if waiting := free[key]; partners[j] == nil && len(waiting) > 0 {
					partners[j], taken[waiting[0]], free[key] = &before[waiting[0]], true, waiting[1:]
				}
			}
		}
	}
	return func(yield func(*T, *T) bool) {
		for j := range after {
			if !yield(partners[j], &after[j]) {
				return
			}
		}
		for i := range before {
			if !taken[i] && !yield(&before[i], nil) {
				return
			}
		}
	}
}
