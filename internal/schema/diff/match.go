package diff

import "iter"

// MatchRule says when an item of a later list is the same as one of an earlier
// list: when one of its keys is the earlier item's key.
type MatchRule[T any] struct {
	// Before gives the key of an earlier item. The empty key matches nothing.
	Before func(T) string
	// After gives the keys of a later item, in the order in which to try them.
	After func(T) []string
}

// by is the rule that two items have the same key.
func by[T any](key func(T) string) MatchRule[T] {
	return MatchRule[T]{
		Before: key,
		After:  func(item T) []string { return []string{key(item)} },
	}
}

// Match pairs the items of two lists, using each item at most once. A rule is
// applied to all unpaired items before the next rule is tried, so the order of
// the rules decides the result. Among items with one key, the first is paired first.
//
// Match yields (earlier, later) pairs: first each later item in its order, with a
// nil partner if it is new, and then each earlier item that found no partner.
func Match[T any](before, after []T, rules ...MatchRule[T]) iter.Seq2[*T, *T] {
	partners := make([]*T, len(after))
	paired := make([]bool, len(before))
	for _, rule := range rules {
		unpaired := map[string][]int{} // Indexes into before, by key.
		for i, item := range before {
			if key := rule.Before(item); key != "" && !paired[i] {
				unpaired[key] = append(unpaired[key], i)
			}
		}
		for j, item := range after {
			for _, key := range rule.After(item) {
				if partners[j] != nil || len(unpaired[key]) == 0 {
					continue
				}
				i := unpaired[key][0]
				unpaired[key] = unpaired[key][1:]
				partners[j] = &before[i]
				paired[i] = true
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
			if !paired[i] && !yield(&before[i], nil) {
				return
			}
		}
	}
}
