// Package rollback makes an earlier version of a subject the latest again, and can block
// the schemas that came after it.
//
// A rollback rewrites nothing. It registers the earlier schema as the next version, as
// Confluent does for a request with "version": -1. That version has its number stamped into
// its metadata, and so gets an id of its own: every earlier id keeps its schema and its version.
package rollback

import (
	"slices"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/sources"
	"github.com/schemaregistry/schema-registry/storage"
)

// Action names a rollback in the history.
const Action = "rollback"

// To makes a version's schema, metadata and rules the latest, if they pass the checks of a
// registration. The version may be soft-deleted. With block, the later versions that have
// another schema are soft-deleted and blocked.
func To(tx *registry.Tx, subject registry.Subject, number int32, block bool) error {
	const includeDeleted = true
	listed, err := tx.Versions(subject, includeDeleted)
	if err != nil {
		return err
	}
	versions := slices.Collect(listed)
	at := slices.IndexFunc(versions, func(v storage.Version) bool { return v.Number == number })
	if at < 0 {
		return errcode.VersionNotFound.Errorf("There is no version %d of %s to roll back to. Its highest is %d.",
			number, registry.Describe(subject), versions[len(versions)-1].Number)
	}
	// The later versions are still live during this check, because records have been written with them.
	if err := makeLatest(tx, versions[at]); err != nil {
		return err
	}
	if !block {
		return nil
	}
	return blockLater(tx, versions[:at], versions[at], versions[at+1:])
}

// makeLatest registers a version's content again, unless the latest version has it.
func makeLatest(tx *registry.Tx, record storage.Version) error {
	target, err := tx.Load(record)
	if err != nil {
		return err
	}
	// What a request leaves out is inherited from the latest version. An empty part prevents that.
	content := target.Content
	content.Metadata = content.Metadata.Unstamped()
	if latestRecord, ok := tx.LatestRecord(record.Subject); ok {
		latest, err := tx.Load(latestRecord)
		if err != nil {
			return err
		}
		withDefaults := content.Inherit(nil, tx.EffectiveConfig(record.Subject))
		if latest.Repeats(content) || latest.Repeats(withDefaults) {
			return nil
		}
		if content.RuleSet == nil && latest.RuleSet != nil {
			content.RuleSet = &model.RuleSet{}
		}
	}
	made, err := tx.Register(record.Subject, registry.Request{Content: content, Version: registry.Latest, IgnoreNormalizeConfig: true})
	if err != nil {
		return err
	}
	sources.Carry(tx, target, made)
	return nil
}

// blockLater blocks each later version whose schema is not the target's.
func blockLater(tx *registry.Tx, earlier []storage.Version, target storage.Version, later []storage.Version) error {
	if err := tx.Require(registry.Configure, target.Subject); err != nil {
		return err
	}
	good, err := identifyStored(tx.View, target)
	if err != nil {
		return err
	}
	blockedAny := false
	for _, version := range slices.Backward(later) { // A version may refer to an earlier one of its subject.
		if _, exists := tx.Records.Version(version.VersionKey); !exists {
			continue // The registration has replaced this soft-deleted copy of the target.
		}
		bad, err := identifyStored(tx.View, version)
		if err != nil {
			return err
		}
		if bad.covers(good) {
			continue
		}
		if err := checkNoneLive(tx.View, earlier, bad, version.Number); err != nil {
			return err
		}
		if err := put(tx, version, bad); err != nil {
			return err
		}
		blockedAny = true
	}
	if !blockedAny {
		return errcode.Conflict.Errorf("No version of %s after %d has another schema, so there is nothing to block.",
			registry.Describe(target.Subject), target.Number)
	}
	return nil
}

// checkNoneLive refuses a block that would stop nobody, because producers would find the
// schema in an earlier version.
func checkNoneLive(v *registry.View, earlier []storage.Version, bad identity, badNumber int32) error {
	for _, version := range earlier {
		if version.Deleted {
			continue
		}
		other, err := identifyStored(v, version)
		if errcode.Of(err) == errcode.InvalidSchema {
			continue // A migrated text that does not parse cannot equal one that does.
		}
		if err != nil {
			return err
		}
		if bad.covers(other) {
			return errcode.Conflict.Errorf(
				"Version %d of %s cannot be blocked while version %d has the same schema. Delete that one first.",
				badNumber, registry.Describe(version.Subject), version.Number)
		}
	}
	return nil
}
