package glue

import (
	"context"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

// These are the [registry.Hooks] by which Glue's records bind every API. A registry installs
// them whether or not it serves Glue's API, since another node or an earlier start may have.

var disabledRule = compat.Rule{
	ID:  "VERSIONING_DISABLED",
	Why: "The schema's compatibility was set to DISABLED through Glue's API.",
	Fix: "Give it another Compatibility with Glue's UpdateSchema, or undo the change that disabled it.",
}

// isDisabled reports whether a schema is disabled and has had its one version.
func isDisabled(v *registry.View, subject registry.Subject) bool {
	e, _ := entryOf(v, subject)
	if !e.Disabled {
		return false
	}
	_, live := v.Records.Subject(subject)
	return live
}

// Demand refuses every new version of a disabled schema, also a forced one.
func Demand(v *registry.View, subject registry.Subject, verdict *check.Verdict) error {
	if !isDisabled(v, subject) {
		return nil
	}
	finding := compat.Finding{ErrorType: disabledRule.ID, Message: disabledRule.Why + " It takes no further version."}
	verdict.Terms.Checks = append(verdict.Terms.Checks, check.Check{
		Key:   disabledRule.ID,
		Firm:  true,
		Rules: []compat.Rule{disabledRule},
		Run: func(context.Context, compat.Schema, *compat.Budget) (check.Result, error) {
			return check.Result{Findings: []compat.Finding{finding}}, nil
		},
	})
	return nil
}

// Reserved is the highest number that a failure of a subject has used up, or 0.
func Reserved(v *registry.View, subject registry.Subject) (highest int32) {
	for key := range v.Records.Scan(storage.KindGlueFailure.Key(string(subject))) {
		highest = versionAt(key).Number
	}
	return highest
}

// Checkpoint is the version that was made a subject's checkpoint, or 0. It counts only while it is live.
func Checkpoint(v *registry.View, subject registry.Subject) int32 {
	e, _ := entryOf(v, subject)
	if record, ok := v.Records.Version(storage.VersionKey{Subject: subject, Number: e.Checkpoint}); !ok || record.Deleted {
		return 0
	}
	return e.Checkpoint
}

// BeforePurge erases what belongs to some versions, and with a subject's last ones all that
// belongs to the subject. The claims on UUIDs stay.
func BeforePurge(tx *registry.Tx, subject registry.Subject, versions []storage.VersionKey) error {
	for _, version := range versions {
		tx.Records.Delete(numberedKey(storage.KindGlueVersion, version))
		deleteUnder(tx, numberedKey(storage.KindGlueMetadata, version))
	}
	if subject.Name() == "" { // Its entry is that of a registry.
		return nil
	}
	anyVersion := func(storage.Version) bool { return true }
	if len(take(tx.Records.Versions(subject), anyVersion, len(versions)+1)) <= len(versions) {
		tx.Records.Delete(entryKey(subject))
		deleteUnder(tx, storage.KindGlueFailure.Key(string(subject)))
		deleteUnder(tx, storage.KindGlueMetadata.Key(string(subject)))
		return nil
	}
	// A later version may get the number of a purged one, and must not become the checkpoint.
	e, _ := entryOf(tx.View, subject)
	if slices.Contains(versions, storage.VersionKey{Subject: subject, Number: e.Checkpoint}) {
		e.Checkpoint = 0
		tx.Records.Put(entryKey(subject), storage.Record{Value: model.Encode(e)})
	}
	return nil
}

// deleteUnder removes the records whose keys start with a prefix.
func deleteUnder(tx *registry.Tx, prefix storage.Key) {
	var keys []storage.Key
	for key := range tx.Records.Scan(prefix) {
		keys = append(keys, key)
	}
	for _, key := range keys {
		tx.Records.Delete(key)
	}
}
