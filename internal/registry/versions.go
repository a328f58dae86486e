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
	for record := range v.newestFirst(subject, false) {
		return record, true
	}
	return storage.Version{}, false
}

// newestFirst lists a subject's live versions, or with deleted all of them.
func (v *View) newestFirst(subject Subject, deleted bool) iter.Seq[storage.Version] {
	return func(yield func(storage.Version) bool) {
		for record := range v.Records.NewestFirst(subject) {
			if (deleted || !record.Deleted) && !yield(record) {
				return
			}
		}
	}
}

func (v *View) find(subject Subject, number int32, deleted bool) (storage.Version, bool) {
	if number == Latest {
		return v.LatestRecord(subject)
	}
	record, ok := v.Records.Version(storage.VersionKey{Subject: subject, Number: number})
	return record, ok && (deleted || !record.Deleted)
}

// namesakes lists a subject and then, if it is in the default context, the
// others of that name that exist and that the caller may read. Reads fall through
// to them, which is how a consumer finds schemas that live in another context.
func (v *View) namesakes(subject Subject) iter.Seq[Subject] {
	return func(yield func(Subject) bool) {
		if !yield(subject) || subject.Context() != storage.DefaultContext {
			return
		}
		for context := range v.Records.Contexts() {
			other := storage.NewSubject(context.Name, subject.Name())
			if exists, _ := v.Records.Subject(other); exists && other != subject && v.Allows(Read, other) && !yield(other) {
				return
			}
		}
	}
}

func (v *View) findAnywhere(subject Subject, number int32, deleted bool) (storage.Version, error) {
	if err := v.Require(Read, subject); err != nil {
		return storage.Version{}, err
	}
	for candidate := range v.namesakes(subject) {
		if record, ok := v.find(candidate, number, deleted); ok {
			return record, nil
		}
	}
	return storage.Version{}, v.notFound(subject, deleted, versionNotFound(subject, number))
}

// notFound blames the subject if it has nothing to show, else the thing asked for.
func (v *View) notFound(subject Subject, deleted bool, specific error) error {
	exists, live := v.Records.Subject(subject)
	switch {
	case live || exists && deleted:
		return specific
	case exists:
		return errcode.SubjectNotFound.Errorf("Every version of %s is soft-deleted. Add ?deleted=true to see them.", Describe(subject))
	default:
		return subjectNotFound(subject)
	}
}

func subjectNotFound(subject Subject) error {
	return errcode.SubjectNotFound.Errorf("The subject %.300q was not found. GET /subjects lists those that exist.", subject)
}

func versionNotFound(subject Subject, number int32) error {
	if number == Latest {
		return errcode.VersionNotFound.Errorf("There is no live version of %s. Ask for a soft-deleted one by its number.", Describe(subject))
	}
	return errcode.VersionNotFound.Errorf("Version %d of %s was not found. List the subject's versions to see which exist.", number, Describe(subject))
}

// Version reads a version by its number, or the [Latest]. It falls through to
// other contexts.
func (v *View) Version(subject Subject, number int32, deleted bool) (Version, error) {
	record, err := v.findAnywhere(subject, number, deleted)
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
	return d == LiveAndDeleted || deleted == (d == DeletedOnly)
}

// Versions lists the records of all of a subject's versions in order. It fails
// if the subject has no live one, or with deleted none at all.
func (v *View) Versions(subject Subject, deleted bool) (iter.Seq[storage.Version], error) {
	if err := v.Require(Read, subject); err != nil {
		return nil, err
	}
	return v.Records.Versions(subject), v.notFound(subject, deleted, nil)
}

// Property is one pair that a version's metadata must hold.
type Property struct{ Name, Value string }

// LatestWith reads the highest version that has metadata with all the properties.
func (v *View) LatestWith(subject Subject, properties []Property, deleted bool) (Version, error) {
	if err := v.Require(Read, subject); err != nil {
		return Version{}, err
	}
	for record := range v.newestFirst(subject, deleted) {
		version, err := v.Load(record)
		if err != nil || holdsAll(version.Metadata, properties) {
			return version, err
		}
	}
	return Version{}, v.notFound(subject, deleted,
		errcode.SchemaNotFound.Errorf("No version of %s has metadata with those properties.", Describe(subject)))
}

func holdsAll(metadata *model.Metadata, properties []Property) bool {
	for _, p := range properties {
		if value, ok := metadata.Property(p.Name); !ok || value != p.Value {
			return false
		}
	}
	return metadata != nil
}
