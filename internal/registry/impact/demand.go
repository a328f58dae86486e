package impact

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/consumer"
	"github.com/schemaregistry/schema-registry/internal/registry/deprecation"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/readers"
	"github.com/schemaregistry/schema-registry/storage"
)

// maxWritten is how many of the versions in use a new schema is compared with.
const maxWritten = 100

// Demand is the registry's hook that judges a new schema by who uses its subject. It must
// come after the policy's. A plain registration reads no observation unless the subject has
// declared consumers or the policy refuses a warning that needs one.
func (e Evidence) Demand(v *registry.View, subject registry.Subject, verdict *check.Verdict) error {
	d := demand{Evidence: e, view: v, subject: subject, terms: &verdict.Terms, verdict: verdict}
	d.asked = verdict.Reported || v.ChecksUse()
	d.notice = policy.NoticeOf(v, subject)
	return d.addChecks()
}

// Floors adds to the policy's hook, so that a floor can refuse the warnings about users too.
func (e Evidence) Floors() registry.Floors { return floors{evidence: e} }

type floors struct {
	policy.Floors
	evidence Evidence
}

func (f floors) Enforce(v *registry.View, subject registry.Subject, terms *check.Terms, demands model.Policy) error {
	if err := f.Floors.Enforce(v, subject, terms, demands); err != nil {
		return err
	}
	return demand{Evidence: f.evidence, view: v, subject: subject, terms: terms}.addChecks()
}

// demand adds checks to the terms of one verdict.
type demand struct {
	Evidence
	view    *registry.View
	subject registry.Subject
	terms   *check.Terms
	// verdict is nil for a floor.
	verdict *check.Verdict
	// asked is set if the caller wants all warnings.
	asked  bool
	notice policy.Notice
}

func (d demand) refuses(needs func(id string) bool) bool {
	return slices.ContainsFunc(d.terms.Refuse, needs)
}

func (d demand) addChecks() error {
	// Only a schema that passes its level gets warnings unasked.
	warns := d.asked || (d.verdict != nil && len(d.verdict.Findings) == 0)
	var consumers []consumer.Consumer
	if warns || d.refuses(readers.NeedsConsumers) {
		consumers = consumer.Of(d.view, d.subject)
	}
	if d.asked || len(consumers) > 0 || d.refuses(readers.NeedsObservations) {
		if err := d.addAudience(consumers); err != nil {
			return err
		}
	}
	if warns || d.notice.Period > 0 || d.refuses(readers.NeedsSunsets) {
		return d.addPromises()
	}
	return nil
}

func (d demand) addAudience(consumers []consumer.Consumer) error {
	if exists, _ := d.view.Records.Subject(d.subject); !exists {
		return nil
	}
	if d.refuses(readers.NeedsConsumers) || d.refuses(readers.NeedsObservations) {
		d.view.MarkVolatile()
	}
	at, err := now(d.view)
	if err != nil {
		return err
	}
	consumers = unexpired(consumers, at)
	b := audienceBuilder{view: d.view, subject: d.subject}
	if d.verdict != nil { // As elsewhere, no setting of the subject weakens a floor.
		b.Lenient = d.verdict.Config.Lenient()
		b.Refused = d.verdict.Findings
		b.Unenforced = d.verdict.Config.Level == compat.None || len(d.verdict.History.Versions) == 0
	}
	if err := b.addDeclared(consumers); err != nil {
		return err
	}
	seen, err := d.observe(d.view, d.subject)
	switch {
	case errcode.Of(err) != 0 && !d.refuses(readers.NeedsObservations):
		b.Unchecked = append(b.Unchecked, "Producers and topics were not looked at. "+err.Error())
	case err != nil:
		return err
	}
	if err := b.addObserved(seen, consumers); err != nil {
		return err
	}
	d.terms.Checks = append(d.terms.Checks, b.Check(b.digest()))
	return nil
}

// audienceBuilder parses the schemas of an audience, and notes all that went into it.
type audienceBuilder struct {
	readers.Audience
	view    *registry.View
	subject registry.Subject
	parts   storage.Blob
}

func (b *audienceBuilder) digest() string {
	parts := slices.Concat(b.parts, b.Unchecked, storage.Blob{string(b.subject), fmt.Sprint(b.Lenient, b.Unenforced, len(b.Refused))})
	return fmt.Sprintf("%x", parts.Digest())
}

// usable reports whether a schema could be parsed. If not, it notes that, and returns
// only an error that is no fault of the schema or of the caller's grants.
func (b *audienceBuilder) usable(what string, err error) (bool, error) {
	if errcode.Of(err) == 0 {
		return err == nil, err
	}
	reason := "its schema, or one that it refers to, is invalid or has been erased"
	if errcode.Of(err) == errcode.Forbidden { // The error would name a subject that the caller may not see.
		reason = "it refers to a subject that you may not read"
	}
	b.Unchecked = append(b.Unchecked, fmt.Sprintf("%s was not compared with the new schema, because %s.", what, reason))
	return false, nil
}

func (b *audienceBuilder) addDeclared(consumers []consumer.Consumer) error {
	if record, ok := b.view.LatestRecord(b.subject); ok && (len(consumers) > 0 || b.Unenforced) {
		schema, err := parse(b.view, record)
		if err != nil && errcode.Of(err) == 0 {
			return err
		}
		b.Latest = compat.Version{Number: int(record.Number), Schema: schema}
		b.parts = append(b.parts, string(record.Content[:]))
	}
	for _, c := range consumers {
		label := declaredUser(c).label()
		schema, err := c.Parse(b.view)
		ok, err := b.usable("The "+label, err)
		if err != nil {
			return err
		}
		if ok {
			digest := c.Digest()
			b.Consumers = append(b.Consumers, readers.Consumer{Label: label, Schema: schema})
			b.parts = append(b.parts, label, string(digest[:]))
		}
	}
	return nil
}

func (b *audienceBuilder) addObserved(seen observed, consumers []consumer.Consumer) error {
	b.Watched = strings.Join(seen.watched, " ")
	b.Undeclared = nameSome(undeclared(seen.users, consumers), User.String)
	writers := map[int32][]User{}
	for _, u := range seen.users {
		if u.Role == Producer || u.Role == Topic {
			writers[u.Version] = append(writers[u.Version], u)
		}
	}
	numbers := slices.Sorted(maps.Keys(writers))
	if excess := len(numbers) - maxWritten; excess > 0 {
		b.Unchecked = append(b.Unchecked, fmt.Sprintf("Over %d versions are in use, so those before version %d were not compared.",
			maxWritten, numbers[excess]))
		numbers = numbers[excess:]
	}
	for _, number := range numbers {
		if err := b.addWritten(number, writers[number]); err != nil {
			return err
		}
	}
	return nil
}

func (b *audienceBuilder) addWritten(number int32, users []User) error {
	record, exists := b.view.Records.Version(storage.VersionKey{Subject: b.subject, Number: number})
	if !exists {
		return nil
	}
	schema, err := parse(b.view, record)
	if ok, err := b.usable(fmt.Sprintf("Version %d, which is in use,", number), err); !ok {
		return err
	}
	written := readers.Written{
		Version:   compat.Version{Number: int(number), Schema: schema},
		Producers: nameSome(where(users, func(u User) bool { return u.Role == Producer }), User.label),
		Topics:    nameSome(where(users, func(u User) bool { return u.Role == Topic }), User.label),
	}
	b.Written = append(b.Written, written)
	b.parts = append(b.parts, storage.NumberPart(number), string(record.Content[:]), written.Producers, written.Topics)
	return nil
}

// undeclared lists the clients that consume and have no declaration of their name, each with its newest version.
func undeclared(users []User, consumers []consumer.Consumer) []User {
	named := map[string]bool{}
	for _, c := range consumers {
		named[c.Name] = true
	}
	var found []User
	for _, u := range slices.Backward(users) {
		if u.Role == Consumer && !named[u.login] {
			named[u.login] = true
			found = append(found, u)
		}
	}
	return found
}

// parse reads a version for a caller who may read all that it refers to, since examples show those fields.
func parse(v *registry.View, record storage.Version) (compat.Schema, error) {
	key := storage.Blob{"granted parse", string(record.Key()), string(record.Content[:])}.Digest()
	return registry.Remember(v, key, func() (compat.Schema, error) {
		version, err := v.Load(record)
		if err != nil {
			return nil, err
		}
		return v.Parse(version)
	})
}

// addPromises adds the check for fields that go before their sunset, or without notice.
func (d demand) addPromises() error {
	promises := readers.Promises{Notice: d.notice.Text}
	for _, announced := range deprecation.Of(d.view, d.subject) {
		if announced.Field != "" {
			field := readers.DeprecatedField{Path: announced.Field, Sunset: announced.Sunset, Due: announced.Due(d.notice.Period)}
			promises.Fields = append(promises.Fields, field)
		}
	}
	if promises.Notice == "" && len(promises.Fields) == 0 {
		return nil
	}
	latest, exists := d.view.LatestRecord(d.subject)
	if !exists {
		return nil
	}
	var err error
	promises.Latest, err = parse(d.view, latest)
	if errcode.Of(err) != 0 && promises.Notice == "" {
		return nil // The report already says that this version cannot be read.
	}
	if err != nil {
		return err
	}
	if promises.Notice != "" || d.refuses(readers.NeedsSunsets) {
		d.view.MarkVolatile()
	}
	promises.Now, err = now(d.view)
	d.terms.Checks = append(d.terms.Checks, promises.Check(fmt.Sprintf("%x", latest.Content)))
	return err
}
