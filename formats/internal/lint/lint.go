// Package lint holds what the formats' warnings about a single schema have in common.
package lint

import (
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
)

// The IDs that all formats use for the verdict of a real library.
const (
	LibraryRejects = "library-rejects"
	// TooLarge says that the library was not asked.
	TooLarge = "too-large-to-compile"
)

// Fresh drops the warnings that the previous version had too. Call it before any folding
// or cap, so that one more instance of a known fault is still reported.
//
// lintPrevious lists the warnings of o.Previous, and is called only if they matter. cause,
// which may be nil, identifies a warning whose path or message changes when text is moved.
func Fresh(
	found []compat.Warning, o compat.LintOptions, lintPrevious func() []compat.Warning, cause func(compat.Warning) string,
) []compat.Warning {
	// That a schema was not checked is said every time.
	alwaysGiven := func(w compat.Warning) bool { return w.ID == TooLarge || slices.Contains(o.Previous.Refused, w.ID) }
	mayBeDropped := func(w compat.Warning) bool { return !alwaysGiven(w) }
	if o.Previous == nil || !slices.ContainsFunc(found, mayBeDropped) {
		return found
	}
	previous := slices.DeleteFunc(lintPrevious(), alwaysGiven)
	// Exact matches go first, so that what remains of a cause is the instance that is new.
	found, previous = cancel(found, previous, func(w compat.Warning) string { return w.Path + "\n" + w.Message })
	if cause != nil {
		found, _ = cancel(found, previous, cause)
	}
	return found
}

// cancel removes the pairs of warnings, one from each list, that have the same ID and key.
func cancel(a, b []compat.Warning, key func(compat.Warning) string) (restOfA, restOfB []compat.Warning) {
	return without(a, b, key), without(b, a, key)
}

// without removes from a list one warning for each of the others that has its ID and key.
func without(list, others []compat.Warning, key func(compat.Warning) string) []compat.Warning {
	type identity struct{ id, key string }
	counts := map[identity]int{}
	for _, w := range others {
		counts[identity{id: w.ID, key: key(w)}]++
	}
	var rest []compat.Warning
	for _, w := range list {
		id := identity{id: w.ID, key: key(w)}
		if counts[id] == 0 {
			rest = append(rest, w)
		} else {
			counts[id]--
		}
	}
	return rest
}

// Cap keeps the first warnings of each ID, so that a flood of one kind cannot hide
// another from a policy.
func Cap(warnings []compat.Warning, most int) []compat.Warning {
	counts := map[string]int{}
	return slices.DeleteFunc(warnings, func(w compat.Warning) bool {
		counts[w.ID]++
		return counts[w.ID] > most
	})
}
