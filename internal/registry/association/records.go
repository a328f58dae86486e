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

// An association is stored whole under three keys, so that finding it by resource, by
// subject or by name is one range scan. The first part of a key names the index.
const (
	byResource = "resource"
	bySubject  = "subject"
	byName     = "name"
)

func keysOf(a model.Association) [3]storage.Key {
	return [...]storage.Key{
		resourceKey(a),
		storage.KindAssociation.Key(bySubject, a.Subject, a.ID, a.Type, a.Part),
		storage.KindAssociation.Key(byName, a.Name, a.Namespace, a.Type, a.Part, a.ID),
	}
}

// resourceKey identifies an association, since a resource has at most one for each part.
func resourceKey(a model.Association) storage.Key {
	return storage.KindAssociation.Key(byResource, a.ID, a.Type, a.Part)
}

// subjectPrefix starts the keys of a subject's associations.
func subjectPrefix(subject registry.Subject) storage.Key {
	return storage.KindAssociation.Key(bySubject, string(subject))
}

func decodeRecord(record storage.Record) model.Association {
	return model.Decode[model.Association](record.Value)
}

// scan lists the associations whose keys start with parts, the first of which names an index.
func scan(v *registry.View, parts ...string) iter.Seq[model.Association] {
	return func(yield func(model.Association) bool) {
		for _, record := range v.Records.Scan(storage.KindAssociation.Key(parts...)) {
			if !yield(decodeRecord(record)) {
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

// Protects reports whether a subject has an association. It is the registry's
// hook against deleting such a subject.
func Protects(v *registry.View, subject registry.Subject) bool {
	for range v.Records.Scan(subjectPrefix(subject)) {
		return true
	}
	return false
}

// requireWrite asks for the write grant on two subjects: the association's own, and the
// one that the topic would use without it, whose producers the association redirects.
func requireWrite(v *registry.View, a model.Association) error {
	if err := v.Require(registry.Write, registry.Subject(a.Subject)); err != nil {
		return err
	}
	topicSubject := storage.NewSubject(storage.DefaultContext, a.Name+"-"+a.Part)
	return v.Require(registry.Write, topicSubject)
}
