package plan

import (
	"cmp"
	"fmt"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/consumer"
	"github.com/schemaregistry/schema-registry/internal/registry/deprecation"
	"github.com/schemaregistry/schema-registry/internal/text/when"
)

// DesiredDeprecation deprecates its subject, or else one version or one field of it.
type DesiredDeprecation struct {
	Version int32  `json:"version,omitzero"`
	Field   string `json:"field,omitempty"`
	deprecation.Announcement
}

// DesiredConsumer declares a consumer of a subject, which the manifest need not list.
type DesiredConsumer struct {
	Name    string `json:"name"`
	Subject string `json:"subject"`
	consumer.Declaration
}

// deprecate makes a subject's deprecations, and leaves its others alone.
func (r *run) deprecate(o *outcome, desired []DesiredDeprecation) error {
	for _, d := range desired {
		target, err := deprecation.Locate(r.tx.View, deprecation.Target{Subject: o.subject, Version: d.Version, Field: d.Field})
		if err != nil {
			return err
		}
		before, existed := deprecation.Get(r.tx.View, target)
		after, err := deprecation.Set(r.tx, target, d.Announcement)
		if err != nil {
			return err
		}
		change := SettingChange{Name: deprecationName(target), After: describeDeprecation(after)}
		if existed {
			change.Before = describeDeprecation(before)
		}
		if change.Before != change.After {
			r.noteMissingGrant(o, registry.Write)
			o.addChange(change)
		}
	}
	return nil
}

func deprecationName(target deprecation.Target) string {
	switch {
	case target.Version != 0:
		return fmt.Sprint("deprecation of version ", target.Version)
	case target.Field != "":
		return "deprecation of " + target.Field
	default:
		return "deprecation"
	}
}

func describeDeprecation(d deprecation.Deprecation) string {
	text := "sunset " + cmp.Or(when.Text(d.Sunset), "not set")
	if d.Message != "" {
		text += fmt.Sprintf(", %q", d.Message)
	}
	return text
}

// addChange lists a change that needs no grant to configure.
func (o *outcome) addChange(change SettingChange) {
	o.Settings = append(o.Settings, change)
	if o.Action == Unchanged || o.Action == Drifted {
		o.Action = SettingChanged
	}
}

// declareConsumers comes after the subjects, which may be new. A subject that is only consumed
// gets an outcome, but does not count as listed.
func (r *run) declareConsumers() error {
	consumed := map[registry.Subject]*outcome{}
	seen := map[string]bool{}
	for _, desired := range r.Consumers {
		subject := r.resolve(desired.Subject)
		key := string(consumer.Key(subject, desired.Name))
		if desired.Subject == "" || seen[key] {
			return errcode.Unprocessable.Errorf(`The consumer %.100q needs a "subject", and may be listed once for each.`, desired.Name)
		}
		seen[key] = true
		if err := r.tx.Require(registry.Read, subject); err != nil {
			return err
		}
		o := cmp.Or(r.listed[subject], consumed[subject])
		if o == nil {
			latest, _ := r.tx.LatestRecord(subject)
			o = &outcome{PlannedSubject: PlannedSubject{Name: desired.Subject, Action: Unchanged, Version: latest.Number}, subject: subject}
			consumed[subject] = o
			r.outcomes = append(r.outcomes, o)
		}
		if o.Action == Refused || o.Action == Blocked {
			continue
		}
		if err := o.recordRefusal(r.declare(o, desired)); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) declare(o *outcome, desired DesiredConsumer) error {
	before, existed := consumer.Find(r.tx.View, o.subject, desired.Name)
	after, err := consumer.Declare(r.tx, o.subject, desired.Name, desired.Declaration)
	if err != nil || after == before {
		return err
	}
	change := SettingChange{Name: fmt.Sprintf("consumer %q", desired.Name), After: describeConsumer(after)}
	if existed {
		change.Before = describeConsumer(before)
	}
	if after.Owner != r.caller.Name {
		r.noteMissingGrant(o, registry.Admin)
	}
	o.addChange(change)
	return nil
}

func describeConsumer(c consumer.Consumer) string {
	text := fmt.Sprint("version ", c.Version)
	if c.Version == 0 {
		digest := c.Digest()
		text = fmt.Sprintf("its own schema %x", digest[:4])
	}
	if !c.Expires.IsZero() {
		text += " until " + when.Text(c.Expires)
	}
	if c.Contact != "" {
		text += fmt.Sprintf(", contact %q", c.Contact)
	}
	return text
}
