package migrate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// change turns an item of the target into the source's. Nil stands for an absent item.
type change struct {
	before, after registry.Item
}

func (c change) isAddition() bool { return c.before == nil }

func (c change) isRemoval() bool { return c.after == nil }

// item is the item that the change writes, or else the one that it removes.
func (c change) item() registry.Item { return cmp.Or(c.after, c.before) }

// erases reports whether the change destroys something that no history keeps.
func (c change) erases() bool {
	erasable, ok := c.before.(registry.ErasableItem)
	return ok && erasable.ErasedBy(c.after)
}

// difference describes a change that has not been made, as a sentence.
func (c change) difference() string {
	name := c.item().Describe()
	switch {
	case c.isAddition():
		return "The target lacks " + name + "."
	case c.isRemoval():
		return "The source lacks " + name + "."
	case c.before.Outline() == c.after.Outline():
		return "The two sides disagree on the content of " + name + "."
	default:
		return fmt.Sprintf("For %s the target has %s and the source %s.", name, c.before.Outline(), c.after.Outline())
	}
}

// compare lists the changes that would make the target equal to the source:
// removals first, then the rest in the order of copying.
func compare(source, target *inventory) []change {
	var changes []change
	for _, have := range slices.Backward(target.sorted()) {
		key := have.Key()
		_, inSource := source.get(key)
		// An id counter or a UUID is never removed, and nor is what the source could not list.
		permanent := isCounter(have) || key.Kind() == storage.KindGlueUUID
		removable := !permanent && !slices.Contains(source.unlisted, key.Kind())
		if !inSource && removable {
			changes = append(changes, change{before: have})
		}
	}
	for _, want := range source.sorted() {
		have, inTarget := target.get(want.Key())
		if !inTarget || !satisfies(have, want) {
			changes = append(changes, change{before: have, after: want})
		}
	}
	return changes
}

func isCounter(item registry.Item) bool {
	_, ok := item.(*registry.ContextItem)
	return ok
}

// satisfies reports whether the target's item will do for the source's. An id counter
// may be ahead in the target.
func satisfies(have, want registry.Item) bool {
	wanted, ok := want.(*registry.ContextItem)
	if !ok {
		return have.Same(want)
	}
	present := have.(*registry.ContextItem)
	lacksListing := wanted.Listed && !present.Listed
	return present.LastID >= wanted.LastID && !lacksListing
}

// contextID is a schema id with the context that it counts in.
type contextID struct {
	context string
	id      int32
}

func idOf(v *registry.VersionItem) contextID { return contextID{context: contextOf(v), id: v.ID} }

func contextOf(v *registry.VersionItem) string { return v.Owner().Context() }

func describeContext(name string) string { return registry.Describe(storage.NewSubject(name, "")) }

// idClashes lists the ids that the changes would give a second meaning. Not even a copy
// may be overwritten in this way, because messages in Kafka carry the id.
func idClashes(changes []change, target *inventory) []string {
	holders := map[contextID]*registry.VersionItem{}
	for _, item := range target.sorted() {
		if v, ok := item.(*registry.VersionItem); ok {
			holders[idOf(v)] = v
		}
	}
	var clashes []string
	for _, c := range changes {
		v, ok := c.after.(*registry.VersionItem)
		if !ok {
			continue
		}
		if holder, taken := holders[idOf(v)]; taken && !holder.SameSchema(v) {
			clashes = append(clashes, fmt.Sprintf("The id %d of %s is %s in the source, but another schema in the target: %s.",
				v.ID, describeContext(contextOf(v)), v.Describe(), holder.Describe()))
			delete(holders, idOf(v)) // Each id is reported once.
		}
	}
	return clashes
}
