package impact

import (
	"fmt"
	"slices"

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
	b := audienceBuilder{view: d.view, subject: d.subject, refuse: d.terms.Refuse}
	if d.verdict != nil { // As elsewhere, no setting of the subject weakens a floor.
		b.level = d.verdict.Config.Level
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
	if err := b.addUnseen(seen, d.verdict != nil && d.verdict.Reported); err != nil {
		return err
	}
	d.terms.Checks = append(d.terms.Checks, b.Check(b.digest()))
	return nil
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
