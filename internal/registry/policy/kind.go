package policy

import (
	"slices"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// Kind declares the records of policies. A migration does not copy them.
var Kind = &registry.Kind{
	ID:      storage.KindPolicy,
	Name:    "policy",
	Scope:   func(e storage.Edit) registry.Subject { return ScopeOf(e.Key) },
	MayRead: registry.MayReadSettings,
	Describe: func(_ *registry.View, e registry.Edit) registry.Description {
		return registry.DescribeSetting(e, Describe(e.Scope()))
	},
	Undo:   registry.Always(registry.UndoReverts),
	Revert: revert,
	Prefix: Key,
	Wider:  widerScopes(Key),
}

// FloorKind declares the records of floors. A floor is not in its policy's record, because the
// first release panics on a key that it does not know there. A node of that release that meets
// a new kind of record stops following its cluster instead, and so never writes below a floor.
var FloorKind = &registry.Kind{
	ID:       storage.KindFloor,
	Name:     "floor",
	Scope:    Kind.Scope,
	MayRead:  Kind.MayRead,
	Describe: Kind.Describe,
	Undo:     Kind.Undo,
	Revert:   revert,
	Prefix:   floorKey,
	Wider:    widerScopes(floorKey),
}

// widerScopes is the [registry.Kind.Wider] of a part of a policy. Unlike [scopes] it lists
// every prefix of the name, since the history also has those whose policy is gone.
func widerScopes(key func(registry.Subject) storage.Key) func(registry.Subject) []storage.Key {
	return func(subject registry.Subject) []storage.Key {
		keys := []storage.Key{key(registry.Everywhere)}
		context, name := subject.Split()
		for end := range len(name) + 1 {
			keys = append(keys, key(storage.NewSubject(context, name[:end]+wildcard)))
		}
		return keys
	}
}

// revert puts back the earlier record of a policy or a floor, and leaves no floor without its policy.
func revert(tx *registry.Tx, e registry.Edit) error {
	scope := e.Scope()
	if err := checkChange(tx, scope); err != nil {
		return err
	}
	if e.Before == nil {
		tx.Records.Delete(e.Key)
	} else {
		tx.Records.Put(e.Key, *e.Before)
	}
	if _, hasPolicy := tx.Records.Get(Key(scope)); hasPolicy || ownFloor(tx.View, scope) == nil {
		return nil
	}
	change, _ := tx.Records.Change(e.Revision)
	revertsFloor := slices.ContainsFunc(change.Edits, func(other storage.Edit) bool { return other.Key == floorKey(scope) })
	if e.Key == Key(scope) && revertsFloor {
		return nil // The floor's turn comes next.
	}
	return errcode.Conflict.Errorf("The undo would leave a floor of %s without its policy. Set or delete the policy instead.",
		Describe(scope))
}
