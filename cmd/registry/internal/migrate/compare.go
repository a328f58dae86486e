package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
	"github.com/schemaregistry/schema-registry/storage"
)

// compare lists the changes that would make the target equal to the source:
// removals first, then the rest in the order of copying. A counter that is ahead
// in the target is no difference.
func compare(source, target *inventory) (changes []change) {
	for _, key := range slices.Backward(target.sorted()) {
		if _, ok := source.get(key); !ok && key.Kind() != storage.KindContext && !slices.Contains(source.unseen, key.Kind()) {
			changes = append(changes, change{Before: new(target.entries[key].item)})
		}
	}
	for _, key := range source.sorted() {
		want := source.entries[key].item
		switch have, ok := target.get(key); {
		case !ok:
			changes = append(changes, change{After: &want})
		case !satisfies(have, want):
			changes = append(changes, change{Before: &have, After: &want})
		}
	}
	return changes
}

func satisfies(have, want item) bool {
	if want.Context != nil {
		return have.Context.LastID >= want.Context.LastID && (have.Context.Listed || !want.Context.Listed)
	}
	return mirror.Same(have, want)
}

// difference puts a change that is still due into words.
func difference(c change) string {
	switch {
	case c.Before == nil:
		return "The target lacks " + mirror.Describe(*c.After) + "."
	case c.After == nil:
		return "The source lacks " + mirror.Describe(*c.Before) + "."
	case mirror.Outline(*c.Before) == mirror.Outline(*c.After):
		return "The two sides disagree on the content of " + mirror.Describe(*c.After) + "."
	default:
		return fmt.Sprintf("For %s the target has %s and the source %s.", mirror.Describe(*c.After), mirror.Outline(*c.Before), mirror.Outline(*c.After))
	}
}

// idClashes lists the ids that the changes would give a second meaning. Not even
// a copy gives way here, since records in Kafka carry the id.
func idClashes(changes []change, target *inventory) (clashes []string) {
	holders := map[contextID]item{}
	for _, key := range target.sorted() {
		if it := target.entries[key].item; it.Version != nil {
			holders[idOf(it.Version)] = it
		}
	}
	for _, c := range changes {
		if c.After == nil || c.After.Version == nil {
			continue
		}
		v := c.After.Version
		if holder, ok := holders[idOf(v)]; ok && !mirror.SameSchema(holder.Version, v) {
			clashes = append(clashes, fmt.Sprintf("The id %d of %s is %s in the source, but another schema in the target: %s.",
				v.ID, registry.Describe(storage.NewSubject(contextOf(v), "")), mirror.Describe(*c.After), mirror.Describe(holder)))
			delete(holders, idOf(v))
		}
	}
	return clashes
}

// erases reports whether a change destroys something that no history keeps.
func erases(c change) bool {
	switch {
	case c.Before == nil:
		return false
	case c.Before.Version != nil:
		return c.After == nil || !mirror.SameSchema(c.Before.Version, c.After.Version)
	case c.Before.DEK != nil:
		return c.After == nil || c.Before.DEK.Material != c.After.DEK.Material
	default:
		return c.Before.KEK != nil && c.After == nil
	}
}

// Tally counts items by their kind.
type Tally map[storage.Kind]int

func (inv *inventory) tally() Tally {
	t := Tally{}
	for key := range inv.entries {
		t[key.Kind()]++
	}
	return t
}

// String is like "2 versions, 1 config", or "nothing".
func (t Tally) String() string {
	var parts []string
	for _, kind := range []struct {
		storage.Kind
		noun string
	}{
		{storage.KindVersion, "version"}, {storage.KindContext, "context"}, {storage.KindConfig, "config"}, {storage.KindMode, "mode"},
		{storage.KindAssociation, "association"}, {storage.KindKEK, "KEK"}, {storage.KindDEK, "DEK"},
	} {
		if n := t[kind.Kind]; n == 1 {
			parts = append(parts, "1 "+kind.noun)
		} else if n > 1 {
			parts = append(parts, fmt.Sprintf("%d %ss", n, kind.noun))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing")
}
