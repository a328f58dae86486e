package registry

import (
	"cmp"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/storage"
)

// Names for the boolean arguments of checkUnreferenced.
const (
	soft, permanent          = false, true
	oneVersion, wholeSubject = false, true
)

// DeleteVersion soft-deletes a version, or the [Latest], and gives its number.
// The version is still served by id.
func (tx *Tx) DeleteVersion(subject Subject, number int32) (int32, error) {
	record, err := tx.doomedVersion(subject, number)
	if err != nil {
		return 0, err
	}
	if record.Deleted {
		return 0, errcode.VersionSoftDeleted.Errorf("Version %d of %s is already soft-deleted. Add ?permanent=true to erase it.", record.Number, Describe(subject))
	}
	if err := tx.RequireWritable(subject); err != nil {
		return 0, err
	}
	record.Deleted = true
	tx.Records.PutVersion(record)
	if _, live := tx.Records.Subject(subject); !live && tx.associated(subject) {
		return 0, errcode.NoLiveVersion.Errorf("An association needs a live version of %s. Delete the association first.", Describe(subject))
	}
	return record.Number, tx.checkUnreferenced(record.VersionKey, soft, oneVersion)
}

// PurgeVersion permanently deletes a soft-deleted version and gives its number.
func (tx *Tx) PurgeVersion(subject Subject, number int32) (int32, error) {
	record, err := tx.doomedVersion(subject, number)
	if err != nil {
		return 0, err
	}
	if err := cmp.Or(tx.checkDeletable(subject), tx.checkUnreferenced(record.VersionKey, permanent, oneVersion)); err != nil {
		return 0, err
	}
	if !record.Deleted {
		return 0, errcode.VersionNotSoftDeleted.Errorf("Version %d of %s is live. Soft-delete it first, then erase it by its number.", record.Number, Describe(subject))
	}
	return record.Number, tx.purgeWithSettings(subject, []storage.VersionKey{record.VersionKey})
}

// DeleteSubject soft-deletes a subject's live versions and lists them.
func (tx *Tx) DeleteSubject(subject Subject) ([]int32, error) {
	records, err := tx.doomedVersions(subject)
	if err != nil {
		return nil, err
	}
	if records = slices.DeleteFunc(records, func(r storage.Version) bool { return r.Deleted }); len(records) == 0 {
		return nil, errcode.SubjectSoftDeleted.Errorf("The subject %.300q is already soft-deleted. Add ?permanent=true to erase it.", subject)
	}
	if err := tx.checkDeletable(subject); err != nil {
		return nil, err
	}
	numbers := make([]int32, len(records))
	for i, record := range records {
		if err := tx.checkUnreferenced(record.VersionKey, soft, wholeSubject); err != nil {
			return nil, err
		}
		record.Deleted, numbers[i] = true, record.Number
		tx.Records.PutVersion(record)
	}
	return numbers, nil
}

// PurgeSubject permanently deletes a soft-deleted subject and lists its versions.
func (tx *Tx) PurgeSubject(subject Subject) ([]int32, error) {
	records, err := tx.doomedVersions(subject)
	if err != nil {
		return nil, err
	}
	if err := tx.checkDeletable(subject); err != nil {
		return nil, err
	}
	numbers, keys := make([]int32, len(records)), make([]storage.VersionKey, len(records))
	for i, record := range records {
		if err := tx.checkUnreferenced(record.VersionKey, permanent, wholeSubject); err != nil {
			return nil, err
		}
		if !record.Deleted {
			return nil, errcode.SubjectNotSoftDeleted.Errorf("Version %d of %s is live. Soft-delete the subject first.", record.Number, Describe(subject))
		}
		numbers[i], keys[i] = record.Number, record.VersionKey
	}
	return numbers, tx.purgeWithSettings(subject, keys)
}

func (v *View) doomedVersion(subject Subject, number int32) (storage.Version, error) {
	if err := v.Require(Delete, subject); err != nil {
		return storage.Version{}, err
	}
	record, ok := v.find(subject, number, true)
	if !ok {
		return record, v.notFound(subject, true, versionNotFound(subject, number))
	}
	return record, nil
}

func (v *View) doomedVersions(subject Subject) ([]storage.Version, error) {
	if err := cmp.Or(v.Require(Delete, subject), v.notFound(subject, true, nil)); err != nil {
		return nil, err
	}
	return slices.Collect(v.Records.Versions(subject)), nil
}

func (v *View) associated(subject Subject) bool {
	return slices.ContainsFunc(v.registry.hooks.Protections, func(protects Protection) bool { return protects(v, subject) })
}

func (v *View) checkDeletable(subject Subject) error {
	if err := v.RequireWritable(subject); err != nil {
		return err
	}
	if v.associated(subject) {
		return errcode.SubjectAssociated.Errorf("The subject %.300q has an association. Delete the association first.", subject)
	}
	return nil
}

// checkUnreferenced refuses a delete that would leave a reference dangling. A
// soft delete minds only live referrers, and a subject's own referrers go with it.
func (v *View) checkUnreferenced(key storage.VersionKey, forEver, withSubject bool) error {
	for r := range v.Records.Referrers(key) {
		if r.Deleted && !forEver || withSubject && r.Subject == key.Subject {
			continue
		}
		if !v.Allows(Read, r.Subject) {
			return errcode.Referenced.Errorf("Version %d of %s is referenced by a subject that you may not read. Ask an administrator.",
				key.Number, Describe(key.Subject))
		}
		return errcode.Referenced.Errorf("Version %d of %s is referenced by version %d of %s. Delete that one in the same way first.",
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
	}
	return nil
}

// purgeWithSettings takes a subject's config and mode with its last version.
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
