package consumer

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/readers"
	"github.com/schemaregistry/schema-registry/internal/text/when"
	"github.com/schemaregistry/schema-registry/storage"
)

// Bounds on what a caller who may only read can make the registry keep and check.
const (
	maxPerSubject   = 100
	maxPerOwner     = 10 // in one subject; an administrator has no such bound
	maxSchemaBytes  = 256 << 10
	maxNameBytes    = 100
	maxContactBytes = 200
	// maxTriedVersions is how many of the newest versions a declaration is tried on.
	maxTriedVersions = 20
)

// Declaration states what a consumer reads with: a schema of its own, or one of the subject's versions.
type Declaration struct {
	Type       string            `json:"schemaType,omitempty"`
	Text       string            `json:"schema,omitempty"`
	References []model.Reference `json:"references,omitempty"`
	Version    int32             `json:"version,omitzero"`
	Contact    string            `json:"contact,omitempty"`
	// Expires is a day such as 2030-06-30, or an RFC 3339 time.
	Expires string `json:"expires,omitempty"`
}

// Declare stores a consumer's declaration, or replaces it. Repeating one changes nothing.
func Declare(tx *registry.Tx, subject registry.Subject, name string, d Declaration) (Consumer, error) {
	if _, err := tx.Versions(subject, false); err != nil {
		return Consumer{}, err
	}
	if err := d.validate(name); err != nil {
		return Consumer{}, err
	}
	expires, err := when.Date(d.Expires)
	if err != nil {
		return Consumer{}, errcode.Unprocessable.Errorf("The expiry is invalid: %v.", err)
	}
	content, version, err := d.reader(tx.View, subject)
	if err != nil {
		return Consumer{}, err
	}
	blob := storage.Blob{content.Type, content.Text, model.Encode(content.References)}
	old, exists := Find(tx.View, subject, name)
	c := Consumer{
		Subject:  subject,
		Name:     name,
		Owner:    cmp.Or(old.Owner, registry.CallerOf(tx.Context()).Name),
		Contact:  strings.TrimSpace(d.Contact),
		Version:  version,
		Declared: old.Declared,
		Expires:  expires,
		reader:   blob.Digest(),
	}
	if exists && c.record() == old.record() {
		return old, nil
	}
	if err := admit(tx, c); err != nil {
		return Consumer{}, err
	}
	tx.Records.PutBlob(blob)
	if c.reader != old.reader {
		if err := checkReadsSomething(tx.View, c); err != nil {
			return Consumer{}, err
		}
	}
	c.Declared = tx.Records.Now().UTC()
	tx.Records.Put(Key(subject, name), c.record())
	return c, nil
}

func (d Declaration) validate(name string) error {
	size := len(d.Text) + len(model.Encode(d.References))
	switch {
	case strings.TrimSpace(name) == "" || len(name) > maxNameBytes || strings.ContainsFunc(name, unicode.IsControl):
		return errcode.Unprocessable.Errorf("A consumer needs a name of up to %d bytes, without control characters.", maxNameBytes)
	case len(d.Contact) > maxContactBytes:
		return errcode.Unprocessable.Errorf("The contact has %d bytes, over the limit of %d. Shorten it.", len(d.Contact), maxContactBytes)
	case (d.Text == "") == (d.Version == 0):
		return errcode.Unprocessable.Errorf("A declaration needs either a schema or the number of a version.")
	case size > maxSchemaBytes:
		return errcode.SchemaTooLarge.Errorf(
			"The reader schema has %d bytes, over the limit of %d. Declare only the fields that are read, or a version.", size, maxSchemaBytes)
	}
	return nil
}

// reader gives the declared schema as it is stored, and the number of the version that has it, or 0.
func (d Declaration) reader(v *registry.View, subject registry.Subject) (model.Content, int32, error) {
	const includeDeleted = true
	if d.Version != 0 {
		version, err := v.Version(subject, d.Version, includeDeleted)
		if err == nil && version.Subject != subject { // The read has fallen through to another context.
			err = errcode.VersionNotFound.Errorf("There is no version %d of %s.", d.Version, registry.Describe(subject))
		}
		return version.Content, version.Number, err
	}
	sent := model.Content{Type: d.Type, Text: d.Text, References: d.References}
	_, content, err := v.ParseContent(subject.Context(), sent, check.Parsing{Strict: true})
	if err != nil {
		return content, 0, err
	}
	same, err := v.Lookup(subject, sent, registry.LookupOptions{Deleted: includeDeleted})
	if errcode.Of(err) == errcode.SchemaNotFound || (err == nil && same.Subject != subject) {
		return content, 0, nil
	}
	return content, same.Number, err
}

// admit checks that the caller may replace a declaration, or that there is room for a new one.
// A subject that is full gives up its expired declarations.
func admit(tx *registry.Tx, c Consumer) error {
	if old, exists := Find(tx.View, c.Subject, c.Name); exists {
		return requireOwner(tx.View, old)
	}
	all := Of(tx.View, c.Subject)
	full := len(all) >= maxPerSubject
	kept, owned := 0, 0
	for _, other := range all {
		if full && other.Expired(tx.Records.Now()) {
			tx.Records.Delete(Key(other.Subject, other.Name))
			continue
		}
		kept++
		if other.Owner == c.Owner {
			owned++
		}
	}
	switch {
	case kept >= maxPerSubject:
		return errcode.Unprocessable.Errorf("The %s has the most consumers that it may have, %d. Ask an administrator to withdraw some.",
			registry.Describe(c.Subject), maxPerSubject)
	case owned >= maxPerOwner && !tx.Allows(registry.Admin, c.Subject):
		return errcode.Unprocessable.Errorf("%.80q has declared the most consumers of %s that one login may, %d. Withdraw some.",
			c.Owner, registry.Describe(c.Subject), maxPerOwner)
	}
	return nil
}

func requireOwner(v *registry.View, c Consumer) error {
	if c.Owner == registry.CallerOf(v.Context()).Name || v.Allows(registry.Admin, c.Subject) {
		return nil
	}
	return errcode.Forbidden.Errorf("User is denied operation %s on %s, whose consumer %.100q belongs to %.80q. "+
		"Choose another name, or ask its owner.", registry.Admin, registry.Describe(c.Subject), c.Name, c.Owner)
}

// checkReadsSomething refuses a reader that can read none of the newest versions. It is most
// likely meant for another subject, and under a policy it would refuse every change.
func checkReadsSomething(v *registry.View, c Consumer) error {
	if c.Version != 0 {
		return nil
	}
	reader, err := c.Parse(v)
	if err != nil {
		return err
	}
	lenient := v.EffectiveConfig(c.Subject).InForce().Lenient()
	var ofLatest []compat.Finding
	tried := 0
	budget := v.Budget()
	for record := range v.Records.NewestFirst(c.Subject) {
		if record.Deleted {
			continue
		}
		findings, err := tryVersion(v, c, reader, record, lenient, budget)
		if len(findings) == 0 || err != nil {
			return registry.OverBudget(err)
		}
		if tried == 0 {
			ofLatest = findings
		}
		tried++
		if tried == maxTriedVersions {
			break
		}
	}
	return errcode.Conflict.Errorf("The schema can read no recent version of %s, so check the subject and the file. With the latest: %.500s",
		registry.Describe(c.Subject), cmp.Or(ofLatest[0].Cause, ofLatest[0].Message))
}

// tryVersion lists why a consumer's reader cannot read one version.
func tryVersion(
	v *registry.View, c Consumer, reader compat.Schema, record storage.Version, lenient bool, budget *compat.Budget,
) ([]compat.Finding, error) {
	key := storage.Blob{"reads", string(c.reader[:]), string(record.Key()), string(record.Content[:])}.Digest()
	return registry.Remember(v, key, func() ([]compat.Finding, error) {
		version, err := v.Load(record)
		if err != nil {
			return nil, err
		}
		writer, err := v.Parse(version)
		if err != nil {
			return nil, err
		}
		findings, err := readers.Unreadable(reader, compat.Version{Number: int(record.Number), Schema: writer}, lenient, budget)
		return readers.ForConsumer(findings), err
	})
}

// Withdraw removes a declaration, and returns what it was.
func Withdraw(tx *registry.Tx, subject registry.Subject, name string) (Consumer, error) {
	c, err := Get(tx.View, subject, name)
	if err != nil {
		return c, err
	}
	if err := requireOwner(tx.View, c); err != nil {
		return Consumer{}, err
	}
	tx.Records.Delete(Key(subject, name))
	return c, nil
}

// BeforePurge is the registry's hook: a subject's declarations go with its last version.
// Until then each keeps its own copy of its schema, but no number that may be used again.
func BeforePurge(tx *registry.Tx, subject registry.Subject, keys []storage.VersionKey) error {
	all := Of(tx.View, subject)
	if len(all) == 0 {
		return nil
	}
	wholeSubject := len(slices.Collect(tx.Records.Versions(subject))) == len(keys)
	for _, c := range all {
		switch {
		case wholeSubject:
			tx.Records.Delete(Key(subject, c.Name))
		case slices.Contains(keys, storage.VersionKey{Subject: subject, Number: c.Version}):
			c.Version = 0
			tx.Records.Put(Key(subject, c.Name), c.record())
		}
	}
	return nil
}
