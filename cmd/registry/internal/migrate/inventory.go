package migrate

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/kinds"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
	"github.com/schemaregistry/schema-registry/storage"
)

// inventory is all that one reading of a registry found.
type inventory struct {
	entries map[storage.Key]entry
	// puts counts the calls of put.
	puts int
	// notes say what the reading could not see.
	notes []string
	// losses say what the registry holds, or may hold, that cannot be copied although clients need it.
	losses []string
	// unlisted are the kinds that the registry would not list. It may hold items of these.
	unlisted []storage.Kind
	// idsAfter is set for a source without ids. It has, for each context in which some were
	// chosen, the target's counter before them.
	idsAfter map[string]int32
}

type entry struct {
	item registry.Item
	// rank is the position of the item's kind in the order of copying.
	rank int
	// sequence orders the items of one kind as they were written. Where imports gave a
	// schema several ids, a registry uses the last, so a copy must keep this order.
	sequence int
}

func newInventory() *inventory { return &inventory{entries: map[storage.Key]entry{}} }

// add validates an item and puts it in place of any other with its key.
func (inv *inventory) add(item registry.Item) error {
	if err := mirror.Canonicalize(item); err != nil {
		return err
	}
	inv.put(item)
	return nil
}

// put is add for an item that is canonical already.
func (inv *inventory) put(item registry.Item) {
	key := item.Key()
	inv.puts++
	inv.entries[key] = entry{item: item, rank: kinds.Rank(key.Kind()), sequence: inv.puts}
}

func (inv *inventory) get(key storage.Key) (registry.Item, bool) {
	e, ok := inv.entries[key]
	return e.item, ok
}

func (inv *inventory) remove(key storage.Key) { delete(inv.entries, key) }

func (inv *inventory) note(format string, args ...any) {
	inv.notes = append(inv.notes, fmt.Sprintf(format, args...))
}

func (inv *inventory) lose(format string, args ...any) {
	inv.losses = append(inv.losses, fmt.Sprintf(format, args...))
}

// sorted lists the items in the order of copying.
func (inv *inventory) sorted() []registry.Item {
	entries := slices.SortedFunc(maps.Values(inv.entries), func(a, b entry) int {
		return cmp.Or(a.rank-b.rank, a.sequence-b.sequence)
	})
	items := make([]registry.Item, len(entries))
	for i, e := range entries {
		items[i] = e.item
	}
	return items
}

// itemsOf lists the items of one type, in no particular order.
func itemsOf[T registry.Item](inv *inventory) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, e := range inv.entries {
			if item, ok := e.item.(T); ok && !yield(item) {
				return
			}
		}
	}
}

func (inv *inventory) tally() Tally {
	tally := Tally{}
	for key := range inv.entries {
		tally[key.Kind()]++
	}
	return tally
}

// scopes is the set of all subjects that own an item, and of their contexts. A nil
// inventory has none.
func (inv *inventory) scopes() map[registry.Subject]bool {
	scopes := map[registry.Subject]bool{}
	if inv == nil {
		return scopes
	}
	for _, e := range inv.entries {
		owner := e.item.Owner()
		scopes[owner] = true
		scopes[registry.ContextScope(owner)] = true
	}
	return scopes
}

// mode is a scope's own mode, or empty if it has none.
func (inv *inventory) mode(scope registry.Subject) model.Mode {
	if item, ok := inv.get(registry.ModeKey(scope)); ok {
		return item.(*registry.ModeItem).Mode
	}
	return ""
}

// highestIDs maps each context that has a version to the highest id among its versions.
func (inv *inventory) highestIDs() map[string]int32 {
	highest := map[string]int32{}
	for v := range itemsOf[*registry.VersionItem](inv) {
		context := contextOf(v)
		highest[context] = max(highest[context], v.ID)
	}
	return highest
}

// context is a context's item, which is added if it is missing.
func (inv *inventory) context(name string) *registry.ContextItem {
	context := &registry.ContextItem{Name: name}
	if item, ok := inv.get(context.Key()); ok {
		return item.(*registry.ContextItem)
	}
	inv.put(context)
	return context
}

// normalize ends a reading, so that equal registries have equal inventories however they
// were read. It derives the contexts from the versions, and drops what only repeats a
// default, which Confluent's routes cannot tell from something unset.
func (inv *inventory) normalize() {
	highest := inv.highestIDs()
	for _, name := range slices.Sorted(maps.Keys(highest)) {
		context := inv.context(name)
		context.Listed = true
		context.LastID = max(context.LastID, highest[name])
	}
	if context := inv.context(storage.DefaultContext); context.LastID > 0 {
		context.Listed = true
	} else {
		inv.remove(context.Key())
	}
	inv.dropDefaults(registry.ConfigKey)
	inv.dropDefaults(registry.ModeKey)
}

// dropDefaults removes a global setting that equals the default. The default context's
// stays if the setting for all contexts differs, because it then overrides that one.
func (inv *inventory) dropDefaults(keyOf func(registry.Subject) storage.Key) {
	for _, scope := range []registry.Subject{registry.Everywhere, ""} {
		if setting, ok := inv.get(keyOf(scope)); ok && !isDefault(setting) {
			return
		}
		inv.remove(keyOf(scope))
	}
}

// isDefault reports whether a mode or a config is the one that applies where none is set.
func isDefault(setting registry.Item) bool {
	if mode, ok := setting.(*registry.ModeItem); ok {
		return mode.Mode == model.ReadWrite
	}
	return setting.(*registry.ConfigItem).InForce() == model.Config{}.InForce()
}
