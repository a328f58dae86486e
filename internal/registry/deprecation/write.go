package deprecation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/readers"
	"github.com/schemaregistry/schema-registry/internal/text/when"
	"github.com/schemaregistry/schema-registry/storage"
)

// Bounds on what is kept.
const (
	maxMessageBytes = 2 << 10
	maxPathBytes    = 1 << 10
	maxPerSubject   = 1000
	// maxSearchedVersions is how many of the newest versions a field is looked for in.
	maxSearchedVersions = 100
)

// Announcement is what the author of a deprecation chooses.
type Announcement struct {
	// Sunset is a day such as 2030-06-30, or an RFC 3339 time.
	Sunset  string `json:"sunset,omitempty"`
	Message string `json:"message,omitempty"`
}

// Set deprecates a target, or replaces the sunset and the message of its deprecation.
// A field must be in the subject's latest version, unless it is deprecated already.
func Set(tx *registry.Tx, target Target, announcement Announcement) (Deprecation, error) {
	if err := checkChange(tx, target.Subject); err != nil {
		return Deprecation{}, err
	}
	sunset, err := when.Date(announcement.Sunset)
	if err != nil {
		return Deprecation{}, errcode.Unprocessable.Errorf("The sunset is invalid: %v.", err)
	}
	if len(announcement.Message) > maxMessageBytes {
		return Deprecation{}, errcode.Unprocessable.Errorf(
			"The message has %d bytes, over the limit of %d. Shorten it.", len(announcement.Message), maxMessageBytes)
	}
	target, err = Locate(tx.View, target)
	if err != nil {
		return Deprecation{}, err
	}
	return put(tx, Deprecation{Target: target, Sunset: sunset, Message: strings.TrimSpace(announcement.Message)})
}

// put stores a deprecation and sets its Since. An earlier sunset starts the notice anew, so
// that nobody can promise a year and then remove the next day.
func put(tx *registry.Tx, d Deprecation) (Deprecation, error) {
	old, exists := Get(tx.View, d.Target)
	if !exists && len(Of(tx.View, d.Subject)) >= maxPerSubject {
		return Deprecation{}, errcode.Unprocessable.Errorf("The %s has the most deprecations that it may have, %d. Lift some.",
			registry.Describe(d.Subject), maxPerSubject)
	}
	d.Since = old.Since
	if !exists || d.Sunset.Before(old.Sunset) {
		d.Since = tx.Records.Now().UTC()
	}
	tx.Records.Put(d.Key(), d.record())
	return d, nil
}

// Lift takes a deprecation back, and returns what it was.
func Lift(tx *registry.Tx, target Target) (Deprecation, error) {
	if err := checkChange(tx, target.Subject); err != nil {
		return Deprecation{}, err
	}
	target, err := Locate(tx.View, target)
	if err != nil {
		return Deprecation{}, err
	}
	d, ok := Get(tx.View, target)
	if !ok {
		return d, errcode.NotDeclared.Errorf("The %s is not deprecated. List the deprecations to see what is.", target)
	}
	tx.Records.Delete(d.Key())
	return d, nil
}

func checkChange(tx *registry.Tx, subject registry.Subject) error {
	return cmp.Or(tx.Require(registry.Write, subject), tx.RequireWritable(subject))
}

// Locate checks that a target exists or is deprecated, and gives a field the path that it is stored under.
func Locate(v *registry.View, target Target) (Target, error) {
	const includeDeleted = true
	if _, err := v.Versions(target.Subject, includeDeleted); err != nil {
		return target, err
	}
	switch {
	case target.Version != 0 && target.Field != "":
		return target, errcode.Unprocessable.Errorf("A field is deprecated in all versions. Name a version or a field, not both.")
	case len(target.Field) > maxPathBytes:
		return target, errcode.Unprocessable.Errorf("The field's path has %d bytes, over the limit of %d.", len(target.Field), maxPathBytes)
	case target.Field != "":
		return locateField(v, target)
	case target.Version != 0:
		if _, ok := v.Records.Version(storage.VersionKey{Subject: target.Subject, Number: target.Version}); !ok {
			return target, errcode.VersionNotFound.Errorf("There is no %s. List the subject's versions to see which exist.", target)
		}
	}
	return target, nil
}

// locateField finds a field in the latest version. One that has been removed since it was
// deprecated is found in an earlier version, so that a manifest can go on listing it.
func locateField(v *registry.View, target Target) (Target, error) {
	if _, deprecated := Get(v, target); deprecated {
		return target, nil
	}
	latest, _ := v.LatestRecord(target.Subject)
	versions := slices.Collect(v.Records.NewestFirst(target.Subject))
	for _, record := range versions[:min(len(versions), maxSearchedVersions)] {
		path, err := storedPath(v, record, target.Field)
		isLatest := record.Number == latest.Number
		if err != nil && (isLatest || errcode.Of(err) == 0) {
			return target, err
		}
		found := Target{Subject: target.Subject, Field: path}
		if _, deprecated := Get(v, found); path != "" && (isLatest || deprecated) {
			return found, nil
		}
	}
	return target, errcode.Unprocessable.Errorf(
		"The latest version of %s has no field %.300q. Write its path from the top, such as customer.email.",
		registry.Describe(target.Subject), target.Field)
}

// storedPath is the one spelling of a field's path, or empty if the version has no such field.
func storedPath(v *registry.View, record storage.Version, path string) (string, error) {
	key := storage.Blob{"field path", string(record.Key()), string(record.Content[:]), path}.Digest()
	return registry.Remember(v, key, func() (string, error) {
		version, err := v.Load(record)
		if err != nil {
			return "", err
		}
		schema, err := v.Parse(version)
		if err != nil {
			return "", err
		}
		field, _ := readers.FindField(compat.Describe(schema), path)
		return field.Path, nil
	})
}

// BeforePurge is the registry's hook: it removes the deprecations of versions that are
// erased, and with the last version all others, because numbers and names are used again.
func BeforePurge(tx *registry.Tx, subject registry.Subject, keys []storage.VersionKey) error {
	all := Of(tx.View, subject)
	if len(all) == 0 {
		return nil
	}
	wholeSubject := len(slices.Collect(tx.Records.Versions(subject))) == len(keys)
	for _, d := range all {
		if wholeSubject || slices.Contains(keys, storage.VersionKey{Subject: subject, Number: d.Version}) {
			tx.Records.Delete(d.Key())
		}
	}
	return nil
}
