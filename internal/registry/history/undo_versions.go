package history

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/refs"
	"github.com/schemaregistry/schema-registry/storage"
)

// versionIn is the version that an edit wrote, or else the one that it removed.
func versionIn(edit registry.Edit) storage.Version {
	return cmp.Or(edit.After, edit.Before).Version(edit.Key)
}

func isLive(v *registry.View, key storage.VersionKey) bool {
	version, found := v.Records.Version(key)
	return found && !version.Deleted
}

// staysLive reports whether a version is live and will still be after the undo.
func (u *undo) staysLive(key storage.VersionKey, deleted bool) bool {
	return !deleted && !u.deleting[key]
}

// checkUnused makes an obstacle of each live version that follows, or refers to, one that
// the undo would delete.
func (u *undo) checkUnused() error {
	for _, version := range u.toDelete {
		for later := range u.tx.Records.NewestFirst(version.Subject) {
			if later.Number <= version.Number {
				break
			}
			if u.staysLive(later.VersionKey, later.Deleted) && lastWrite(u.tx.View, later.Key()) > u.revision {
				u.obstacles.add(later.Key(), fmt.Sprintf("which follows version %d", version.Number))
			}
		}
		for referrer := range u.tx.Records.Referrers(version.VersionKey) {
			if u.staysLive(referrer.VersionKey, referrer.Deleted) {
				reason := fmt.Sprintf("which refers to version %d of %s", version.Number, registry.Describe(version.Subject))
				u.obstacles.add(referrer.Key(), reason)
			}
		}
	}
	return nil
}

// restoreVersions puts back the versions that the change deleted, as they were before it.
func (u *undo) restoreVersions() error {
	for _, version := range u.toRestore {
		if err := cmp.Or(u.tx.Require(registry.Write, version.Subject), u.tx.RequireWritable(version.Subject)); err != nil {
			return err
		}
		u.tx.Records.PutVersion(version)
	}
	return nil
}

// softDeleteVersions deletes the versions that the change made live. A version cannot be
// deleted while another refers to it, so its referrers go first.
func (u *undo) softDeleteVersions() error {
	var newestFirst []storage.VersionKey
	for _, version := range slices.Backward(u.toDelete) {
		newestFirst = append(newestFirst, version.VersionKey)
	}
	referrersFirst, _ := refs.Sort(newestFirst, u.referrersToDelete)
	for _, key := range referrersFirst {
		if _, err := u.tx.DeleteVersion(key.Subject, key.Number); err != nil {
			return err
		}
	}
	return nil
}

// referrersToDelete lists the versions that refer to one and that the undo deletes too.
func (u *undo) referrersToDelete(key storage.VersionKey) []storage.VersionKey {
	var referrers []storage.VersionKey
	for referrer := range u.tx.Records.Referrers(key) {
		if u.deleting[referrer.VersionKey] {
			referrers = append(referrers, referrer.VersionKey)
		}
	}
	return referrers
}

// checkRestored checks that the restored versions still have their references, and are
// compatible with the versions that were added while they were deleted.
func (u *undo) checkRestored() error {
	beforeChange, err := u.tx.AsOf(u.revision - 1)
	if err != nil {
		return err
	}
	restored := map[registry.Subject]map[int32]bool{}
	for _, version := range u.toRestore {
		if version.Deleted {
			continue // It was put back as soft-deleted.
		}
		if restored[version.Subject] == nil {
			restored[version.Subject] = map[int32]bool{}
		}
		restored[version.Subject][version.Number] = true
		for _, target := range version.References {
			if !isLive(u.tx.View, target) && isLive(beforeChange, target) {
				reason := fmt.Sprintf("which version %d of %s refers to", version.Number, registry.Describe(version.Subject))
				u.obstacles.add(target.Key(), reason)
			}
		}
	}
	for _, subject := range slices.Sorted(maps.Keys(restored)) {
		if err := u.checkCompatible(subject, restored[subject], beforeChange); err != nil {
			return err
		}
	}
	return nil
}

// checkCompatible compares a subject's restored versions with those added since the
// change. No registration has checked these pairs, because they were never live together.
func (u *undo) checkCompatible(subject registry.Subject, restored map[int32]bool, beforeChange *registry.View) error {
	var live []storage.Version
	added := map[int32]bool{}
	for version := range u.tx.Records.Versions(subject) {
		if version.Deleted {
			continue
		}
		live = append(live, version)
		if !isLive(beforeChange, version.VersionKey) {
			added[version.Number] = true
		}
	}
	if len(added) == 0 {
		return nil
	}

	for _, version := range live {
		neverChecked := func(earlier int32) bool {
			addedAfterRestored := added[version.Number] && restored[earlier]
			restoredAfterAdded := restored[version.Number] && added[earlier]
			return addedAfterRestored || restoredAfterAdded
		}
		findings, err := u.tx.Recheck(version, neverChecked)
		if err != nil {
			return err
		}
		if len(findings) == 0 {
			continue
		}
		// Of the two versions, the one that was added is the obstacle.
		obstacle, other := version.Number, int32(findings[0].Version)
		if !added[obstacle] {
			obstacle, other = other, obstacle
		}
		key := storage.VersionKey{Subject: subject, Number: obstacle}.Key()
		u.obstacles.add(key, fmt.Sprintf("which is incompatible with version %d (%s)", other, findings[0].Message))
	}
	return nil
}
