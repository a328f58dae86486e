// Package association ties a topic's keys or values to a subject, which is how
// current serializers learn a topic's subject.
//
// A resource id has at most one association for its keys and one for its
// values. WEAK associations may share a subject. A STRONG one owns its subject,
// and if it is frozen it can only be deleted together with that subject.
package association

import (
	"iter"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// An association is stored whole under three keys, so that each way of asking
// for it is one range scan. The first part of a key names the way.
const (
	byResource = "resource"
	bySubject  = "subject"
	byName     = "name"
)

func keysOf(a model.Association) [3]storage.Key {
	kind := storage.KindAssociation
	return [...]storage.Key{
		kind.Key(byResource, a.ID, a.Type, a.Part),
		kind.Key(bySubject, a.Subject, a.ID, a.Type, a.Part),
		kind.Key(byName, a.Name, a.Namespace, a.Type, a.Part, a.ID),
	}
}

func scan(v *registry.View, parts ...string) iter.Seq[model.Association] {
	return func(yield func(model.Association) bool) {
		for _, record := range v.Records.Scan(storage.KindAssociation.Key(parts...)) {
			if !yield(model.Decode[model.Association](record.Value)) {
				return
			}
		}
	}
}

func store(tx *registry.Tx, a model.Association) {
	record := storage.Record{Value: model.Encode(a)}
	for _, key := range keysOf(a) {
		tx.Records.Put(key, record)
	}
}

func remove(tx *registry.Tx, a model.Association) {
	for _, key := range keysOf(a) {
		tx.Records.Delete(key)
	}
}

// Of reads the association in one side of an edit. Of its three records it
// reports true for one only, so that a history lists the association once.
func Of(key storage.Key, record storage.Record) (model.Association, bool) {
	return model.Decode[model.Association](record.Value), key.Parts()[0] == bySubject
}

// SubjectPrefix starts the keys of a subject's associations, for its history.
func SubjectPrefix(subject registry.Subject) storage.Key {
	return storage.KindAssociation.Key(bySubject, string(subject))
}

// Protects reports whether a subject has an association. It is the registry's
// hook against deleting such a subject.
func Protects(v *registry.View, subject registry.Subject) bool {
	for range v.Records.Scan(SubjectPrefix(subject)) {
		return true
	}
	return false
}

// Adopt stores an association from another registry as it was found, in place
// of the one that its resource has for that part.
func Adopt(tx *registry.Tx, a model.Association) error {
	if err := requireWrite(tx.View, a); err != nil {
		return err
	}
	for old := range scan(tx.View, byResource, a.ID, a.Type, a.Part) {
		remove(tx, old)
	}
	store(tx, a)
	return nil
}

// Key is the key of the record by which a resource finds its association.
func Key(a model.Association) storage.Key { return keysOf(a)[0] }

// Drop removes an association without any check, for mirroring a registry that
// has made them.
func Drop(tx *registry.Tx, a model.Association) { remove(tx, a) }

// requireWrite asks for the subject, and for the one that the topic would have
// without the association: it redirects that subject's producers.
func requireWrite(v *registry.View, a model.Association) error {
	if err := v.Require(registry.Write, registry.Subject(a.Subject)); err != nil {
		return err
	}
	return v.Require(registry.Write, storage.NewSubject(storage.DefaultContext, a.Name+"-"+a.Part))
}
