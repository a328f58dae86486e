package migrate

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
	"github.com/schemaregistry/schema-registry/storage"
)

// kinds is the order in which items are copied. Counters come first, so that a
// target in use never hands out an id that is still on its way.
var kinds = []storage.Kind{
	storage.KindContext, storage.KindKEK, storage.KindVersion, storage.KindDEK,
	storage.KindAssociation, storage.KindConfig, storage.KindMode,
}

// inventory is all that one reading of a registry found.
type inventory struct {
	entries map[storage.Key]entry
	added   int
	// notes say what the reading could not see.
	notes []string
	// unseen lists the kinds that it could not list, so whose absence says nothing.
	unseen []storage.Kind
}

type entry struct {
	item
	// order counts writes. Where imports gave a schema several ids, the one that
	// was written last is used, so the order is part of the state.
	order int
}

func newInventory() *inventory { return &inventory{entries: map[storage.Key]entry{}} }

// add checks an item and puts it in place of any other with its key.
func (inv *inventory) add(it item) error {
	if err := mirror.Canonical(it); err != nil {
		return err
	}
	inv.put(it)
	return nil
}

func (inv *inventory) put(it item) {
	inv.added++
	inv.entries[mirror.KeyOf(it)] = entry{it, inv.added}
}

func (inv *inventory) get(key storage.Key) (item, bool) {
	e, ok := inv.entries[key]
	return e.item, ok
}

func (inv *inventory) note(format string, args ...any) {
	inv.notes = append(inv.notes, fmt.Sprintf(format, args...))
}

// sorted lists the keys in the order of copying.
func (inv *inventory) sorted() []storage.Key {
	type ranked struct {
		key         storage.Key
		kind, order int
	}
	all := make([]ranked, 0, len(inv.entries))
	for key, e := range inv.entries {
		all = append(all, ranked{key, slices.Index(kinds, key.Kind()), e.order})
	}
	slices.SortFunc(all, func(a, b ranked) int { return cmp.Or(a.kind-b.kind, a.order-b.order) })
	sorted := make([]storage.Key, len(all))
	for i, r := range all {
		sorted[i] = r.key
	}
	return sorted
}

// versions lists the versions in no order.
func (inv *inventory) versions() iter.Seq[*mirror.Version] {
	return func(yield func(*mirror.Version) bool) {
		for _, e := range inv.entries {
			if e.Version != nil && !yield(e.Version) {
				return
			}
		}
	}
}

// scopes is every subject that an item belongs to, and its context. It takes nil.
func (inv *inventory) scopes() map[registry.Subject]bool {
	scopes := map[registry.Subject]bool{}
	if inv != nil {
		for _, e := range inv.entries {
			subject := mirror.SubjectOf(e.item)
			scopes[subject], scopes[registry.ContextScope(subject)] = true, true
		}
	}
	return scopes
}

// highestIDs gives each context that has a version the highest id among them.
func (inv *inventory) highestIDs() map[string]int32 {
	highest := map[string]int32{}
	for v := range inv.versions() {
		highest[contextOf(v)] = max(highest[contextOf(v)], v.ID)
	}
	return highest
}

func contextOf(v *mirror.Version) string { return registry.Subject(v.Subject).Context() }

// context is a context's item, which is added if it is missing.
func (inv *inventory) context(name string) *mirror.Context {
	it, ok := inv.get(storage.KindContext.Key(name))
	if !ok {
		it = item{Context: &mirror.Context{Name: name}}
		inv.put(it)
	}
	return it.Context
}

// settle ends a reading. It completes the contexts from the versions, and drops
// what only repeats a default, since Confluent's routes cannot tell that from
// nothing.
func (inv *inventory) settle() {
	highest := inv.highestIDs()
	for _, name := range slices.Sorted(maps.Keys(highest)) {
		c := inv.context(name)
		c.Listed, c.LastID = true, max(c.LastID, highest[name])
	}
	if c := inv.context(storage.DefaultContext); c.LastID > 0 {
		c.Listed = true
	} else {
		delete(inv.entries, storage.KindContext.Key(c.Name))
	}
	for _, keyFor := range []func(registry.Subject) storage.Key{registry.ConfigKey, registry.ModeKey} {
		for _, scope := range []registry.Subject{registry.Everywhere, ""} {
			if it, ok := inv.get(keyFor(scope)); ok && !isDefault(it) {
				break
			}
			delete(inv.entries, keyFor(scope))
		}
	}
}

// isDefault reports whether a setting is the one that applies where none is set.
func isDefault(setting item) bool {
	if setting.Mode != nil {
		return setting.Mode.Mode == model.ReadWrite
	}
	return setting.Config.InForce() == model.Config{}.InForce()
}
