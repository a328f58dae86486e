// Package consumer stores declared consumers: the reader schemas that teams depend on.
//
// Declaring one needs only the grant to read the subject, so the number and size of
// declarations are bounded, and only its owner or an administrator changes one. A declaration
// changes no schema, and so is also taken in a read-only subject.
package consumer

import (
	"iter"
	"time"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

// Consumer is a declaration without its schema.
type Consumer struct {
	Subject registry.Subject `json:"subject"`
	Name    string           `json:"name"`
	// Owner is the login that first declared it, and Contact says how to reach its team.
	Owner   string `json:"owner"`
	Contact string `json:"contact,omitempty"`
	// Version is the subject's version that had the reader schema when it was declared, if any.
	Version int32 `json:"version,omitzero"`
	// Declared is the time of its last change.
	Declared time.Time `json:"declared"`
	Expires  time.Time `json:"expires,omitzero"`

	// reader is the digest of the schema's blob.
	reader storage.Digest
}

// Expired reports whether the declaration no longer counts.
func (c Consumer) Expired(now time.Time) bool { return !c.Expires.IsZero() && !now.Before(c.Expires) }

// stored is the value of a record. Its times are in Unix milliseconds.
type stored struct {
	Owner    string `json:"owner"`
	Contact  string `json:"contact,omitempty"`
	Version  int32  `json:"version,omitzero"`
	Declared int64  `json:"declared"`
	Expires  int64  `json:"expires,omitzero"`
}

// The parts of a record's blob. The references are JSON.
const (
	typePart = iota
	textPart
	referencesPart
)

func prefix(subject registry.Subject) storage.Key { return storage.KindConsumer.Key(string(subject)) }

// Key is the key of a declaration's record.
func Key(subject registry.Subject, name string) storage.Key {
	return storage.KindConsumer.Key(string(subject), name)
}

func (c Consumer) record() storage.Record {
	value := stored{Owner: c.Owner, Contact: c.Contact, Version: c.Version, Declared: c.Declared.UnixMilli()}
	if !c.Expires.IsZero() {
		value.Expires = c.Expires.UnixMilli()
	}
	return storage.Record{Value: model.Encode(value), Blob: c.reader}
}

func decode(key storage.Key, record storage.Record) Consumer {
	parts := key.Parts()
	value := model.Decode[stored](record.Value)
	c := Consumer{
		Subject:  registry.Subject(parts[0]),
		Name:     parts[1],
		Owner:    value.Owner,
		Contact:  value.Contact,
		Version:  value.Version,
		Declared: time.UnixMilli(value.Declared).UTC(),
		reader:   record.Blob,
	}
	if value.Expires != 0 {
		c.Expires = time.UnixMilli(value.Expires).UTC()
	}
	return c
}

// Find reads one declaration. It checks no permission.
func Find(v *registry.View, subject registry.Subject, name string) (Consumer, bool) {
	key := Key(subject, name)
	record, ok := v.Records.Get(key)
	if !ok {
		return Consumer{}, false
	}
	return decode(key, record), true
}

// Get reads a declaration that must exist.
func Get(v *registry.View, subject registry.Subject, name string) (Consumer, error) {
	if err := v.Require(registry.Read, subject); err != nil {
		return Consumer{}, err
	}
	c, ok := Find(v, subject, name)
	if !ok {
		return c, errcode.NotDeclared.Errorf("No consumer %.100q is declared for %s. List the consumers to see which are.",
			name, registry.Describe(subject))
	}
	return c, nil
}

// Of lists a subject's declarations by name, expired ones included. It checks no permission.
func Of(v *registry.View, subject registry.Subject) []Consumer {
	var all []Consumer
	for key, record := range v.Records.Scan(prefix(subject)) {
		all = append(all, decode(key, record))
	}
	return all
}

// List lists the declarations that the caller may read, by subject and name.
func List(v *registry.View, subjects registry.Prefix) iter.Seq[Consumer] {
	return func(yield func(Consumer) bool) {
		for key, record := range v.Records.Scan(storage.KindConsumer.Key()) {
			subject := registry.Subject(key.Parts()[0])
			if subjects.Matches(subject) && v.Allows(registry.Read, subject) && !yield(decode(key, record)) {
				return
			}
		}
	}
}

// Content is the reader schema as it is stored.
func (c Consumer) Content(v *registry.View) model.Content {
	blob, ok := v.Records.Blob(c.reader)
	if !ok { // Only a past revision can lack it.
		return model.Content{}
	}
	return model.Content{
		Type:       blob[typePart],
		Text:       blob[textPart],
		References: model.Decode[[]model.Reference](blob[referencesPart]),
	}
}

// Digest differs whenever the reader schema does.
func (c Consumer) Digest() storage.Digest { return c.reader }

// Parse parses the reader schema. The error has a code if the schema refers to a version that
// has been purged since, or that the caller may not read.
func (c Consumer) Parse(v *registry.View) (compat.Schema, error) {
	key := storage.Blob{"reader", c.Subject.Context(), string(c.reader[:])}.Digest()
	return registry.Remember(v, key, func() (compat.Schema, error) {
		schema, _, err := v.ParseContent(c.Subject.Context(), c.Content(v), check.Parsing{})
		return schema, err
	})
}
