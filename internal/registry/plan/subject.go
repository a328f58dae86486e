package plan

import (
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/internal/schema/formats"
	"github.com/schemaregistry/schema-registry/storage"
)

// carryOut does all that the manifest asks for one subject.
func (r *run) carryOut(o *outcome, desired DesiredSubject) error {
	if err := r.converge(o, desired); err != nil || o.Action == Blocked {
		return err
	}
	if err := r.deprecate(o, desired.Deprecated); err != nil {
		return err
	}
	if desired.Source == nil && len(desired.Examples) == 0 {
		return nil
	}
	version, err := r.versionOf(o)
	if err != nil {
		return err
	}
	if err := r.checkExamples(version, desired.Examples); err != nil {
		o.Version = 0
		o.ID = nil
		return err
	}
	return r.keepSource(o, version, desired)
}

// versionOf loads the version that has the desired schema, once the subject has converged.
func (r *run) versionOf(o *outcome) (registry.Version, error) {
	record, _ := r.tx.Records.Version(storage.VersionKey{Subject: o.subject, Number: o.Version})
	return r.tx.Load(record)
}

// converge brings one subject to its desired state. Settings come first, so that
// the schema is judged by the level and the policy that the manifest gives it.
func (r *run) converge(o *outcome, desired DesiredSubject) error {
	if err := desired.Accept.Validate(); err != nil {
		return err
	}
	if err := r.setLevel(o, desired.Compatibility); err != nil {
		return err
	}
	if err := r.setOptions(o, desired.Config); err != nil {
		return err
	}
	if err := r.setPolicy(o, desired.Policy); err != nil {
		return err
	}
	if record, ok := r.tx.LatestRecord(o.subject); ok {
		previous, err := r.tx.Load(record)
		if err != nil {
			return err
		}
		o.previous = &previous
	}
	content := desired.Canonical()
	if content.Metadata != nil {
		// A version number in the metadata would make every apply a new version.
		content.Metadata = content.Metadata.Unstamped()
	}
	references, err := r.pinReferences(o, content.References)
	if err != nil || o.Action == Blocked {
		return err
	}
	content.References = references
	if o.previous != nil && satisfies(*o.previous, r.asStored(*o.previous, content, desired.Normalize)) {
		o.keep(*o.previous)
		return nil
	}
	request := registry.Request{Content: content, Normalize: desired.Normalize, Force: desired.Accept.force(), Reported: true}
	return r.register(o, request)
}

// keep notes that an existing version is the desired one.
func (o *outcome) keep(version registry.Version) {
	o.Version = version.Number
	o.ID = &version.ID
	o.Action = Unchanged
	if len(o.Settings) > 0 {
		o.Action = SettingChanged
	}
}

// satisfies reports whether a version is what some content asks for, without
// parsing it. So an exported schema is unchanged even if it could not be
// registered today, or would now be normalized or given default metadata.
func satisfies(version registry.Version, content model.Content) bool {
	if version.Type != content.Type || !slices.Equal(version.References, content.References) {
		return false
	}
	// Metadata and rules that the manifest leaves out may be anything.
	metadataMatches := content.Metadata == nil || content.Metadata.Equal(version.Metadata.Unstamped())
	rulesMatch := content.RuleSet == nil || content.RuleSet.Equal(version.RuleSet)
	return metadataMatches && rulesMatch && formats.SameButForLayout(version.Text, content.Text)
}

// register registers the desired schema, which may turn out to exist already.
func (r *run) register(o *outcome, request registry.Request) error {
	if request.Text == "" { // A registration would take that to mean the previous text.
		return errcode.InvalidSchema.Errorf("The schema is empty.")
	}
	highest := r.highestVersion(o.subject)
	version, verdict, refusal := r.tx.RegisterJudged(o.subject, request)
	o.verdict = verdict
	isNew := verdict != nil
	if isNew {
		r.noteForce(o, request.Force, version)
		// The diff is shown for a refused schema too.
		if err := r.parsePrevious(o); err != nil {
			return err
		}
	}
	if refusal != nil {
		return refusal
	}
	if !isNew && request.Version == registry.Latest { // Only the latest version was searched.
		o.keep(version)
		return nil
	}
	if !isNew {
		return r.settle(o, version, request)
	}

	o.Action = NewVersion
	o.Version = version.Number
	o.ID = &version.ID
	r.noteMissingGrant(o, registry.Write)
	// It is drift if the apply brings back a subject or a schema that somebody deleted.
	bringsBack := o.previous == nil || highest.ID == version.ID
	if highest.Deleted && bringsBack {
		r.noteDrift(o, highest.Key(), fmt.Sprintf("version %d was deleted", highest.Number))
	}
	return nil
}

// highestVersion is a subject's highest version, live or soft-deleted, or the zero value.
func (r *run) highestVersion(subject registry.Subject) storage.Version {
	for version := range r.tx.Records.NewestFirst(subject) {
		return version
	}
	return storage.Version{}
}

// parsePrevious parses the previous version for the diff. An invalid one, which a
// migration may have stored, only means that there is no diff.
func (r *run) parsePrevious(o *outcome) error {
	if o.previous == nil {
		return nil
	}
	record, _ := r.tx.Records.Version(o.previous.VersionKey)
	schema, err := r.tx.ParseRecord(record)
	if err != nil && errcode.Of(err) == 0 {
		return err
	}
	o.previousSchema = schema
	return nil
}

// noteDrift notes drift in a record, unless an apply wrote it last. In that case it is the
// manifest that has changed, and not the registry.
func (r *run) noteDrift(o *outcome, key storage.Key, message string) {
	if change := history.Blame(r.tx.View, key); change != nil && change.Action != r.task.action {
		o.Drift = append(o.Drift, Drift{Message: message, Change: *change})
	}
}
