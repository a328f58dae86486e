package glue

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// maxDeletedRange is how many numbers one delete may name.
const maxDeletedRange = 1000

// Status is that of a version.
type Status string

// The statuses. A verdict is reached within the request, so none is PENDING.
const (
	Available Status = "AVAILABLE"
	Failure   Status = "FAILURE"
	// Deleting is a soft-deleted version, which only its UUID still finds.
	Deleting Status = "DELETING"
)

// Version is a version of a subject, or a failure, as Glue shows it.
type Version struct {
	storage.VersionKey
	UUID    uuid.UUID
	Status  Status
	Created time.Time

	// record is zero for a failure.
	record storage.Version
}

// Stored is the subject's version without its content. A failure has none.
func (version Version) Stored() (registry.Version, bool) {
	record := version.record
	stored := registry.Version{VersionKey: record.VersionKey, ID: record.ID, GUID: record.GUID, Deleted: record.Deleted, Time: record.Time}
	return stored, record.Number != 0
}

// versionOf shows a subject's version.
func versionOf(v *registry.View, record storage.Version) Version {
	version := Version{VersionKey: record.VersionKey, UUID: UUIDOf(v, record), Status: Available, Created: record.Time, record: record}
	if record.Deleted {
		version.Status = Deleting
	}
	return version
}

// numberedKey is the key of a version's record of some kind, or the prefix of several.
func numberedKey(kind storage.Kind, version storage.VersionKey, more ...string) storage.Key {
	return kind.Key(append([]string{string(version.Subject), storage.NumberPart(version.Number)}, more...)...)
}

// versionAt undoes [numberedKey].
func versionAt(key storage.Key) storage.VersionKey {
	parts := key.Parts()
	number, _ := strconv.ParseInt(parts[1], 16, 32)
	return storage.VersionKey{Subject: registry.Subject(parts[0]), Number: int32(number)}
}

// prefixOf is the [registry.Kind.Prefix] of a kind whose keys start with a subject.
func prefixOf(kind storage.Kind) func(registry.Subject) storage.Key {
	return func(subject registry.Subject) storage.Key { return kind.Key(string(subject)) }
}

// find reads a live version or a failure.
func find(v *registry.View, key storage.VersionKey) (Version, bool) {
	if record, ok := v.Records.Version(key); ok {
		return versionOf(v, record), !record.Deleted
	}
	failed, ok := failureAt(v, key)
	return failed.version(), ok
}

// ByNumber reads a version or a failure by its number, or the [registry.Latest] version.
func ByNumber(v *registry.View, subject registry.Subject, number int32) (Version, error) {
	if err := requireSchema(v, subject); err != nil {
		return Version{}, err
	}
	if number == registry.Latest {
		latest, ok := v.LatestRecord(subject)
		if !ok {
			return Version{}, versionNotFound("%.300q has none yet.", subject.Name())
		}
		return versionOf(v, latest), nil
	}
	version, ok := find(v, storage.VersionKey{Subject: subject, Number: number})
	if !ok {
		return Version{}, versionNotFound("%.300q has no version %d.", subject.Name(), number)
	}
	return version, nil
}

// Versions lists up to limit versions and failures of a schema, from the highest number down. It
// starts below a number.
func Versions(v *registry.View, subject registry.Subject, below int64, limit int) ([]Version, error) {
	if err := requireSchema(v, subject); err != nil {
		return nil, err
	}
	var numbers []int32
	wanted := func(record storage.Version) bool { return !record.Deleted && int64(record.Number) < below }
	for _, record := range take(v.Records.NewestFirst(subject), wanted, limit) {
		numbers = append(numbers, record.Number)
	}
	for _, failed := range failuresOf(v, subject) {
		if int64(failed.Number) < below {
			numbers = append(numbers, failed.Number)
		}
	}
	slices.Sort(numbers)
	slices.Reverse(numbers)
	versions := make([]Version, min(len(numbers), limit))
	for i := range versions {
		versions[i], _ = find(v, storage.VersionKey{Subject: subject, Number: numbers[i]})
	}
	return versions, nil
}

// DeleteVersions soft-deletes the versions in a range of numbers, and erases the failures. It
// returns the numbers that the schema does not have.
func DeleteVersions(tx *registry.Tx, subject registry.Subject, from, to int32) (missing []int32, err error) {
	if err := cmp.Or(tx.Require(registry.Delete, subject), requireSchema(tx.View, subject), tx.RequireWritable(subject)); err != nil {
		return nil, err
	}
	covers := func(number int32) bool { return from <= number && number <= to }
	switch {
	case from < 1 || to < from || to-from >= maxDeletedRange:
		return nil, errcode.InvalidVersion.Errorf(
			"%d-%d is no range of 1 to %d versions. Put the lower number first.", from, to, maxDeletedRange)
	case covers(oldestLive(tx.View, subject).Number):
		return nil, errcode.NotPermitted.Errorf("The first version can be deleted only with its schema. Leave it out of the range.")
	case covers(Checkpoint(tx.View, subject)):
		return nil, errcode.NotPermitted.Errorf("The checkpoint cannot be deleted. Move it with UpdateSchema first.")
	}
	for number := to; number >= from; number-- {
		version, ok := find(tx.View, storage.VersionKey{Subject: subject, Number: number})
		switch {
		case !ok:
			missing = append(missing, number)
		case version.Status == Failure:
			deleteFailure(tx, version.VersionKey)
		default:
			if _, err := tx.DeleteVersion(subject, number); err != nil {
				return nil, err
			}
		}
	}
	slices.Reverse(missing)
	return missing, nil
}
