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

func locateField(v *registry.View, target Target) (Target, error) {
	if _, deprecated := Get(v, target); deprecated {
		return target, nil
	}
	if _, err := v.Versions(target.Subject, false); err != nil {
		return target, err
	}
	latest, err := v.Version(target.Subject, registry.Latest, false)
	if err != nil {
		return target, err
	}
	schema, err := v.Parse(latest)
	if err != nil {
		return target, err
	}
	key := storage.Blob{"field path", string(latest.Key()), string(latest.GUID[:]), target.Field}.Digest()
	return registry.Remember(v, key, func() (Target, error) {
		field, found := readers.FindField(compat.Describe(schema), target.Field)
		if !found {
			return target, errcode.Unprocessable.Errorf(
				"Version %d of %s has no field %.300q. Write its path from the top, such as customer.email.",
				latest.Number, registry.Describe(target.Subject), target.Field)
		}
		return Target{Subject: target.Subject, Field: field.Path}, nil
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
