// Package deprecation stores the announcements that a subject, a version or a field will go.
//
// A deprecation removes nothing, not even after its sunset. It outlives a soft delete, since
// the version is then still served by id, and goes when its version or subject is purged.
package deprecation

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// Target is what is deprecated: a whole subject, or else one version or one field of it.
type Target struct {
	Subject registry.Subject `json:"subject"`
	Version int32            `json:"version,omitzero"`
	// Field is a path such as "customer.email".
	Field string `json:"field,omitempty"`
}

// String names the target in a message.
func (t Target) String() string {
	switch {
	case t.Version != 0:
		return fmt.Sprintf("version %d of %s", t.Version, registry.Describe(t.Subject))
	case t.Field != "":
		return fmt.Sprintf("field %.300q of %s", t.Field, registry.Describe(t.Subject))
	default:
		return registry.Describe(t.Subject)
	}
}

// Deprecation announces that a target will go.
type Deprecation struct {
	Target
	// Since is when it was announced, or when its sunset was last brought forward.
	Since time.Time `json:"since"`
	// Sunset is absent if no date has been set yet.
	Sunset  time.Time `json:"sunset,omitzero"`
	Message string    `json:"message,omitempty"`
}

// Due is the earliest time at which a removal keeps both the sunset and a notice period.
func (d Deprecation) Due(notice time.Duration) time.Time {
	if end := d.Since.Add(notice); end.After(d.Sunset) {
		return end
	}
	return d.Sunset
}

// stored is the value of a record. Its times are in Unix milliseconds.
type stored struct {
	Since   int64  `json:"since"`
	Sunset  int64  `json:"sunset,omitzero"`
	Message string `json:"message,omitempty"`
}

func prefix(subject registry.Subject) storage.Key {
	return storage.KindDeprecation.Key(string(subject))
}

// Key is the key of the target's record.
func (t Target) Key() storage.Key {
	return storage.KindDeprecation.Key(string(t.Subject), storage.NumberPart(t.Version), t.Field)
}

func (d Deprecation) record() storage.Record {
	value := stored{Since: d.Since.UnixMilli(), Message: d.Message}
	if !d.Sunset.IsZero() {
		value.Sunset = d.Sunset.UnixMilli()
	}
	return storage.Record{Value: model.Encode(value)}
}

func decode(key storage.Key, record storage.Record) Deprecation {
	parts := key.Parts()
	version, _ := strconv.ParseInt(parts[1], 16, 32)
	value := model.Decode[stored](record.Value)
	d := Deprecation{
		Target:  Target{Subject: registry.Subject(parts[0]), Version: int32(version), Field: parts[2]},
		Since:   time.UnixMilli(value.Since).UTC(),
		Message: value.Message,
	}
	if value.Sunset != 0 {
		d.Sunset = time.UnixMilli(value.Sunset).UTC()
	}
	return d
}

// Get reads the deprecation of exactly one target. It checks no permission.
func Get(v *registry.View, target Target) (Deprecation, bool) {
	key := target.Key()
	record, ok := v.Records.Get(key)
	if !ok {
		return Deprecation{}, false
	}
	return decode(key, record), true
}

// Covering lists the deprecations of a version and of its whole subject, or for the version 0
// only the latter. It checks no permission.
func Covering(v *registry.View, version storage.VersionKey) []Deprecation {
	var found []Deprecation
	for _, number := range slices.Compact([]int32{0, version.Number}) {
		if d, ok := Get(v, Target{Subject: version.Subject, Version: number}); ok {
			found = append(found, d)
		}
	}
	return found
}

// Of lists a subject's deprecations: its own, those of its fields, and those of its versions.
// It checks no permission.
func Of(v *registry.View, subject registry.Subject) []Deprecation {
	var all []Deprecation
	for key, record := range v.Records.Scan(prefix(subject)) {
		all = append(all, decode(key, record))
	}
	return all
}

// List lists the deprecations that the caller may read, by subject.
func List(v *registry.View, subjects registry.Prefix) iter.Seq[Deprecation] {
	return func(yield func(Deprecation) bool) {
		for key, record := range v.Records.Scan(storage.KindDeprecation.Key()) {
			subject := registry.Subject(key.Parts()[0])
			if subjects.Matches(subject) && v.Allows(registry.Read, subject) && !yield(decode(key, record)) {
				return
			}
		}
	}
}
