package keys

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// KEKKind declares the records of KEKs. The history never shows their values, because
// the properties of a KMS may hold credentials.
var KEKKind = &registry.Kind{
	ID:        storage.KindKEK,
	Name:      "kek",
	Scope:     registry.ScopeEverywhere,
	MayRead:   registry.MayReadScope,
	Describe:  registry.DescribeByKey,
	Undo:      registry.Always(registry.UndoRefuses),
	Migration: &registry.Migration{Noun: "KEK", Export: exportKEK},
}

// DEKKind declares the records of DEKs.
var DEKKind = &registry.Kind{
	ID:        storage.KindDEK,
	Name:      "dek",
	Scope:     registry.ScopeEverywhere,
	MayRead:   registry.MayReadScope,
	Describe:  describeDEKEdit,
	Undo:      registry.Always(registry.UndoRefuses),
	Migration: &registry.Migration{Noun: "DEK", Export: exportDEK},
}

func describeDEKEdit(_ *registry.View, e registry.Edit) registry.Description {
	parts := e.Key.Parts()
	kek, subject := parts[0], parts[1]
	summary := fmt.Sprintf("%s a data key of subject %.300q under the KEK %q", e.Operation(), subject, kek)
	return registry.Description{Summary: summary}
}

// KEKItem is a KEK as a [registry.Item].
type KEKItem model.KEK

func exportKEK(_ *registry.View, _ storage.Key, record storage.Record) (registry.Item, error) {
	return new(KEKItem(KEKOf(record))), nil
}

// Key implements [registry.Item].
func (it *KEKItem) Key() storage.Key { return storage.KindKEK.Key(it.Name) }

// Owner implements [registry.Item].
func (it *KEKItem) Owner() registry.Subject { return registry.Everywhere }

// Describe implements [registry.Item].
func (it *KEKItem) Describe() string { return fmt.Sprintf("the KEK %.300q", it.Name) }

// Outline implements [registry.Item]. It shows nothing of a key.
func (it *KEKItem) Outline() string { return "" }

// Canonicalize implements [registry.Item].
func (it *KEKItem) Canonicalize() error {
	if it.Name == "" {
		return errors.New("it needs a name")
	}
	return nil
}

// Same implements [registry.Item].
func (it *KEKItem) Same(other registry.Item) bool {
	kek := *other.(*KEKItem)
	kek.Time = it.Time
	return model.Encode(kek) == model.Encode(*it)
}

// WrittenAt implements [registry.TimedItem].
func (it *KEKItem) WrittenAt() int64 { return it.Time }

// ErasedBy implements [registry.ErasableItem]. No DEK can be unwrapped without its KEK.
func (it *KEKItem) ErasedBy(next registry.Item) bool { return next == nil }

// Import implements [registry.Item]. A zero time means now.
func (it *KEKItem) Import(tx *registry.Tx) error {
	kek := model.KEK(*it)
	kek.Time = cmp.Or(kek.Time, tx.Records.Now().UnixMilli())
	tx.Records.Put(it.Key(), storage.Record{Value: model.Encode(kek)})
	return nil
}

// Remove implements [registry.Item].
func (it *KEKItem) Remove(tx *registry.Tx) error {
	tx.Records.Delete(it.Key())
	return nil
}

// DEKItem is a DEK, with its wrapped key material, as a [registry.Item].
type DEKItem model.DEK

func exportDEK(v *registry.View, _ storage.Key, record storage.Record) (registry.Item, error) {
	return new(DEKItem(LoadDEK(v, record))), nil
}

// Key implements [registry.Item].
func (it *DEKItem) Key() storage.Key { return DEKKey(model.DEK(*it)) }

// Owner implements [registry.Item].
func (it *DEKItem) Owner() registry.Subject { return registry.Subject(it.Subject) }

// Describe implements [registry.Item].
func (it *DEKItem) Describe() string {
	subject := registry.Describe(it.Owner())
	return fmt.Sprintf("version %d of the %s DEK of %s under %.300q", it.Version, it.Algorithm, subject, it.KEKName)
}

// Outline implements [registry.Item]. It shows nothing of a key.
func (it *DEKItem) Outline() string { return "" }

// Canonicalize implements [registry.Item].
func (it *DEKItem) Canonicalize() error {
	it.Subject = string(registry.ParseSubject(it.Subject))
	if it.KEKName == "" || it.Algorithm == "" || it.Version < 1 {
		return errors.New("it needs a kekName, an algorithm and a version from 1")
	}
	return nil
}

// Same implements [registry.Item].
func (it *DEKItem) Same(other registry.Item) bool {
	dek := *other.(*DEKItem)
	dek.Time = it.Time
	return dek == *it
}

// WrittenAt implements [registry.TimedItem].
func (it *DEKItem) WrittenAt() int64 { return it.Time }

// ErasedBy implements [registry.ErasableItem]. The history keeps no key material.
func (it *DEKItem) ErasedBy(next registry.Item) bool {
	return next == nil || next.(*DEKItem).Material != it.Material
}

// Import implements [registry.Item].
func (it *DEKItem) Import(tx *registry.Tx) error {
	AdoptDEK(tx, model.DEK(*it))
	return nil
}

// Remove implements [registry.Item].
func (it *DEKItem) Remove(tx *registry.Tx) error {
	tx.Records.Delete(it.Key())
	return nil
}
