package registry

import (
	"iter"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/storage"
)

// Latest stands for the highest live version of a subject.
const Latest int32 = -1

// LatestRecord is a subject's highest live version. It checks no permission.
func (v *View) LatestRecord(subject Subject) (storage.Version, bool) {
	for record := range v.Records.NewestFirst(subject) {
		if !record.Deleted {
			return record, true
		}
	}
	return storage.Version{}, false
}

// NextNumber is a subject's highest number plus one, whether that is live, soft-deleted or only
// reserved. It checks no permission.
func (v *View) NextNumber(subject Subject) int64 {
	highest, _ := first(v.Records.NewestFirst(subject))
	return int64(max(highest.Number, v.highestOf(v.registry.hooks.Reservations, subject))) + 1
}

// newestFirst lists the selected versions of a subject, from the highest number down.
func (v *View) newestFirst(subject Subject, deletion Deletion) iter.Seq[storage.Version] {
	return func(yield func(storage.Version) bool) {
		for record := range v.Records.NewestFirst(subject) {
			if deletion.Admits(record.Deleted) && !yield(record) {
				return
			}
		}
	}
}

// find reads the record of a version of exactly this subject. [Latest] is always a
// live version, whatever the deletion selects.
func (v *View) find(subject Subject, number int32, deletion Deletion) (storage.Version, bool) {
	if number == Latest {
		return v.LatestRecord(subject)
	}
	record, ok := v.Records.Version(storage.VersionKey{Subject: subject, Number: number})
	return record, ok && deletion.Admits(record.Deleted)
}

// acrossContexts lists the subjects that a read falls through: the subject itself and
// then, if it is in the default context, the readable subjects of the same name in
// other contexts. That is how a consumer finds schemas that live in another context.
func (v *View) acrossContexts(subject Subject) iter.Seq[Subject] {
	return func(yield func(Subject) bool) {
		if !yield(subject) || subject.Context() != storage.DefaultContext {
			return
		}
		for context := range v.Records.ContextNames() {
			other := storage.NewSubject(context, subject.Name())
			exists, _ := v.Records.Subject(other)
			if !exists || other == subject {
				continue
			}
			if v.Allows(Read, other) && !yield(other) {
				return
			}
		}
	}
}

// findAnywhere is [View.find] for a read: it checks the permission and falls through
// to other contexts.
func (v *View) findAnywhere(subject Subject, number int32, deletion Deletion) (storage.Version, error) {
	if err := v.Require(Read, subject); err != nil {
		return storage.Version{}, err
	}
	lost := false
	for candidate := range v.acrossContexts(subject) {
		record, ok := v.find(candidate, number, deletion)
		if ok && v.checkNotLost(subject, record) == nil {
			return record, nil
		}
		lost = lost || ok
	}
	err := v.notFound(subject, deletion, versionNotFound(subject, number))
	if lost {
		err = explainLost(err)
	}
	return storage.Version{}, err
}

// notFound picks the error for something that is missing in a subject. If the subject
// has no selected version at all, the error is that the subject was not found.
// Otherwise it is specific, which may be nil.
func (v *View) notFound(subject Subject, deletion Deletion, specific error) error {
	exists, live := v.Records.Subject(subject)
	switch {
	case live, exists && deletion != LiveOnly:
		return specific
	case exists:
		return errcode.SeeDeletedVersions.For(errcode.SubjectNotFound.Errorf(
			"Every version of %s is soft-deleted.", Describe(subject)))
	default:
		return subjectNotFound(subject)
	}
}

func subjectNotFound(subject Subject) error {
	return errcode.ListSubjects.For(errcode.SubjectNotFound.Errorf("The subject %.300q was not found.", subject))
}

func versionNotFound(subject Subject, number int32) error {
	if number == Latest {
		return errcode.VersionNotFound.Errorf(
			"There is no live version of %s. Ask for a soft-deleted one by its number.", Describe(subject))
	}
	return errcode.VersionNotFound.Errorf(
		"Version %d of %s was not found. List the subject's versions to see which exist.", number, Describe(subject))
}

// Version reads a version by its number, or the [Latest]. With deleted, the numbered
// version may be soft-deleted. It falls through to other contexts.
func (v *View) Version(subject Subject, number int32, deleted bool) (Version, error) {
	record, err := v.findAnywhere(subject, number, DeletionFor(deleted))
	if err != nil {
		return Version{}, err
	}
	return v.Load(record)
}

// Deletion selects versions or subjects by whether they are soft-deleted.
type Deletion int

// The selections.
const (
	LiveOnly Deletion = iota
	LiveAndDeleted
	DeletedOnly
)

// Admits reports whether the selection covers something live or soft-deleted.
func (d Deletion) Admits(deleted bool) bool {
	switch d {
	case LiveAndDeleted:
		return true
	case DeletedOnly:
		return deleted
	default:
		return !deleted
	}
}

// DeletionFor is the selection that the API's "deleted" parameter stands for.
func DeletionFor(deleted bool) Deletion {
	if deleted {
		return LiveAndDeleted
	}
	return LiveOnly
}

// Versions lists the records of all of a subject's versions in order. It fails
// if the subject has no live one, or with deleted none at all.
func (v *View) Versions(subject Subject, deleted bool) (iter.Seq[storage.Version], error) {
	if err := v.Require(Read, subject); err != nil {
		return nil, err
	}
	return v.Records.Versions(subject), v.notFound(subject, DeletionFor(deleted), nil)
}

// Property is one pair that a version's metadata must hold.
type Property struct{ Name, Value string }

// LatestWith reads the highest version that has metadata with all the properties.
func (v *View) LatestWith(subject Subject, properties []Property, deleted bool) (Version, error) {
	if err := v.Require(Read, subject); err != nil {
		return Version{}, err
	}
	deletion := DeletionFor(deleted)
	for record := range v.newestFirst(subject, deletion) {
		version, err := v.Load(record)
		if err != nil || holdsAll(version.Metadata, properties) {
			return version, err
		}
	}
	return Version{}, v.notFound(subject, deletion,
		errcode.SchemaNotFound.Errorf("No version of %s has metadata with those properties.", Describe(subject)))
}

// holdsAll reports whether there is metadata, and it has all the properties.
func holdsAll(metadata *model.Metadata, properties []Property) bool {
	for _, p := range properties {
		if value, ok := metadata.Property(p.Name); !ok || value != p.Value {
			return false
		}
	}
	return metadata != nil
}

// latest reads a subject's highest live version, which is nil if it has none.
func (v *View) latest(subject Subject) (*Version, error) {
	record, ok := v.LatestRecord(subject)
	if !ok {
		return nil, nil
	}
	return found(v.Load(record))
}
