package registry

import (
	"cmp"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/storage"
)

// removal says what kind of delete a version is part of, which decides whose
// references block it.
type removal struct {
	// permanent makes soft-deleted referrers block the delete too.
	permanent bool
	// wholeSubject ignores referrers in the same subject, which are deleted as well.
	wholeSubject bool
}

// DeleteVersion soft-deletes a version, or the [Latest], and gives its number.
// The version is still served by id.
func (tx *Tx) DeleteVersion(subject Subject, number int32) (int32, error) {
	number, err := tx.RetractVersion(subject, number)
	if err != nil {
		return 0, err
	}
	record, _ := tx.find(subject, number, DeletedOnly)
	return number, tx.checkRemoval(subject, record)
}

// RetractVersion is [Tx.DeleteVersion] without [Hooks.Removals]. It is for a version that does
// harm, and so cannot wait for its users or for a notice period.
func (tx *Tx) RetractVersion(subject Subject, number int32) (int32, error) {
	record, err := tx.versionToDelete(subject, number)
	if err != nil {
		return 0, err
	}
	if record.Deleted {
		return 0, errcode.DeletePermanently.For(errcode.VersionSoftDeleted.Errorf(
			"Version %d of %s is already soft-deleted.", record.Number, Describe(subject)))
	}
	if err := tx.RequireWritable(subject); err != nil {
		return 0, err
	}
	record.Deleted = true
	tx.Records.PutVersion(record)

	// These checks look at the state after the delete. A refusal discards the edit.
	if _, live := tx.Records.Subject(subject); !live && tx.protected(subject) {
		return 0, errcode.NoLiveVersion.Errorf(
			"An association needs a live version of %s. Delete the association first.", Describe(subject))
	}
	return record.Number, tx.checkUnreferenced(record.VersionKey, removal{})
}

// PurgeVersion permanently deletes a soft-deleted version and gives its number.
func (tx *Tx) PurgeVersion(subject Subject, number int32) (int32, error) {
	record, err := tx.versionToDelete(subject, number)
	if err != nil {
		return 0, err
	}
	if err := tx.checkDeletable(subject); err != nil {
		return 0, err
	}
	if err := tx.checkUnreferenced(record.VersionKey, removal{permanent: true}); err != nil {
		return 0, err
	}
	if !record.Deleted {
		return 0, errcode.VersionNotSoftDeleted.Errorf(
			"Version %d of %s is live. Soft-delete it first, then erase it by its number.", record.Number, Describe(subject))
	}
	if err := tx.checkRemoval(subject, record); err != nil {
		return 0, err
	}
	return record.Number, tx.purgeWithSettings(subject, []storage.VersionKey{record.VersionKey})
}

// DeleteSubject soft-deletes a subject's live versions and lists them.
func (tx *Tx) DeleteSubject(subject Subject) ([]int32, error) {
	records, err := tx.versionsToDelete(subject)
	if err != nil {
		return nil, err
	}
	records = slices.DeleteFunc(records, func(r storage.Version) bool { return r.Deleted })
	if len(records) == 0 {
		return nil, errcode.DeletePermanently.For(errcode.SubjectSoftDeleted.Errorf(
			"The subject %.300q is already soft-deleted.", subject))
	}
	if err := tx.checkDeletable(subject); err != nil {
		return nil, err
	}
	numbers := make([]int32, len(records))
	for i, record := range records {
		if err := tx.checkUnreferenced(record.VersionKey, removal{wholeSubject: true}); err != nil {
			return nil, err
		}
		numbers[i] = record.Number
		record.Deleted = true
		tx.Records.PutVersion(record)
	}
	return numbers, tx.checkRemoval(subject, records...)
}

// PurgeSubject permanently deletes a soft-deleted subject and lists its versions.
func (tx *Tx) PurgeSubject(subject Subject) ([]int32, error) {
	records, err := tx.versionsToDelete(subject)
	if err != nil {
		return nil, err
	}
	if err := tx.checkDeletable(subject); err != nil {
		return nil, err
	}
	numbers := make([]int32, len(records))
	keys := make([]storage.VersionKey, len(records))
	for i, record := range records {
		if err := tx.checkUnreferenced(record.VersionKey, removal{permanent: true, wholeSubject: true}); err != nil {
			return nil, err
		}
		if !record.Deleted {
			return nil, errcode.SubjectNotSoftDeleted.Errorf(
				"Version %d of %s is live. Soft-delete the subject first.", record.Number, Describe(subject))
		}
		numbers[i] = record.Number
		keys[i] = record.VersionKey
	}
	if err := tx.checkRemoval(subject, records...); err != nil {
		return nil, err
	}
	return numbers, tx.purgeWithSettings(subject, keys)
}

// versionToDelete checks the permission to delete and finds the version, which
// may be soft-deleted. Unlike a read, it never falls through to another context.
func (v *View) versionToDelete(subject Subject, number int32) (storage.Version, error) {
	if err := v.Require(Delete, subject); err != nil {
		return storage.Version{}, err
	}
	record, ok := v.find(subject, number, LiveAndDeleted)
	if !ok {
		return record, v.notFound(subject, LiveAndDeleted, versionNotFound(subject, number))
	}
	return record, nil
}

// versionsToDelete checks the permission to delete and lists all of a subject's versions.
func (v *View) versionsToDelete(subject Subject) ([]storage.Version, error) {
	if err := cmp.Or(v.Require(Delete, subject), v.notFound(subject, LiveAndDeleted, nil)); err != nil {
		return nil, err
	}
	return slices.Collect(v.Records.Versions(subject)), nil
}

// protected reports whether any hook wants the subject to keep a live version.
func (v *View) protected(subject Subject) bool {
	return slices.ContainsFunc(v.registry.hooks.Protections, func(protects Protection) bool { return protects(v, subject) })
}

// checkRemoval asks the hooks whether some versions may go.
func (v *View) checkRemoval(subject Subject, versions ...storage.Version) error {
	for _, hook := range v.registry.hooks.Removals {
		if err := hook(v, subject, versions); err != nil {
			return err
		}
	}
	return nil
}

// checkDeletable refuses a delete in a subject that is read-only or protected.
func (v *View) checkDeletable(subject Subject) error {
	if err := v.RequireWritable(subject); err != nil {
		return err
	}
	if v.protected(subject) {
		return errcode.SubjectAssociated.Errorf("The subject %.300q has an association. Delete the association first.", subject)
	}
	return nil
}

// checkUnreferenced refuses a delete that would leave a reference dangling.
func (v *View) checkUnreferenced(key storage.VersionKey, how removal) error {
	for r := range v.Records.Referrers(key) {
		blocks := !r.Deleted || how.permanent
		deletedTogether := how.wholeSubject && r.Subject == key.Subject
		if !blocks || deletedTogether {
			continue
		}
		if !v.Allows(Read, r.Subject) {
			return errcode.Referenced.Errorf(
				"Version %d of %s is referenced by a subject that you may not read. Ask an administrator.",
				key.Number, Describe(key.Subject))
		}
		return errcode.Referenced.Errorf(
			"Version %d of %s is referenced by version %d of %s. Delete that one in the same way first.",
			key.Number, Describe(key.Subject), r.Number, Describe(r.Subject))
	}
	return nil
}

// Purge erases versions of one subject without any check. It is for mirroring a
// registry that has already made those checks.
func (tx *Tx) Purge(subject Subject, keys []storage.VersionKey) error {
	if len(keys) == 0 {
		return nil
	}
	for _, hook := range tx.registry.hooks.BeforePurge {
		if err := hook(tx, subject, keys); err != nil {
			return err
		}
	}
	for _, key := range keys {
		tx.Records.Delete(key.Key())
		tx.Records.Delete(breakKey(key))
	}
	return nil
}

// purgeWithSettings erases versions. If the subject has none left, its config and
// mode are removed too.
func (tx *Tx) purgeWithSettings(subject Subject, keys []storage.VersionKey) error {
	if err := tx.Purge(subject, keys); err != nil {
		return err
	}
	if exists, _ := tx.Records.Subject(subject); !exists && subject.Name() != "" {
		tx.Records.Delete(ConfigKey(subject))
		tx.Records.Delete(ModeKey(subject))
	}
	return nil
}
