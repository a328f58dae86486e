package keys

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// AllVersions stands for every version of a DEK, in a delete or an undelete.
const AllVersions int32 = 0

// Series is the versions of one subject's DEK under one KEK and algorithm.
type Series struct {
	KEK       string
	Subject   registry.Subject
	Algorithm model.Algorithm
}

// Resolve follows a subject's alias for DEKs, or failing that its usual one.
func Resolve(v *registry.View, subject registry.Subject) registry.Subject {
	config, _ := v.OwnConfig(subject)
	return v.Follow(subject, cmp.Or(model.Or(config.AliasForDEKs, ""), model.Or(config.Alias, "")))
}

// DEKOf reads the DEK in a record of storage.KindDEK, without its material. That
// is a blob, so a permanent delete erases it from the history.
func DEKOf(record storage.Record) model.DEK { return model.Decode[model.DEK](record.Value) }

// DEKKey is the key of a DEK's record.
func DEKKey(dek model.DEK) storage.Key {
	return storage.KindDEK.Key(dek.KEKName, dek.Subject, string(dek.Algorithm), storage.NumberPart(dek.Version))
}

// putDEK stores a DEK with the time of the write, and returns it so.
func putDEK(tx *registry.Tx, dek model.DEK) model.DEK {
	dek.Time = tx.Records.Now().UnixMilli()
	AdoptDEK(tx, dek)
	return dek
}

// subjectsOf lists the readable subjects that have a selected DEK under a KEK, sorted.
func subjectsOf(v *registry.View, kek string, deletion registry.Deletion) []string {
	var subjects []string
	for _, record := range v.Records.Scan(storage.KindDEK.Key(kek)) {
		dek := DEKOf(record)
		if deletion.Admits(dek.Deleted) && v.Allows(registry.Read, registry.Subject(dek.Subject)) {
			subjects = append(subjects, dek.Subject)
		}
	}
	return slices.Compact(subjects)
}

// Subjects lists the subjects that have a DEK under a KEK, sorted.
func Subjects(v *registry.View, kek string, deleted bool) ([]string, error) {
	if _, err := KEK(v, kek, deleted); err != nil {
		return nil, err
	}
	return subjectsOf(v, kek, registry.DeletionFor(deleted)), nil
}

// open checks the names and a permission, and reads the series' KEK.
func (s Series) open(v *registry.View, permission registry.Permission, deletion registry.Deletion) (model.KEK, error) {
	if err := cmp.Or(v.Require(permission, s.Subject), validateName(s.KEK)); err != nil {
		return model.KEK{}, err
	}
	if s.Subject == "" || strings.ContainsFunc(string(s.Subject), unicode.IsControl) {
		return model.KEK{}, invalid("A DEK needs a subject without control characters.")
	}
	return findKEK(v, s.KEK, deletion)
}

// load reads one version, the registry.Latest or [AllVersions], in order.
func (s Series) load(v *registry.View, version int32, deletion registry.Deletion) []model.DEK {
	parts := []string{s.KEK, string(s.Subject), string(s.Algorithm)}
	if version > 0 {
		parts = append(parts, storage.NumberPart(version))
	}
	var deks []model.DEK
	for _, record := range v.Records.Scan(storage.KindDEK.Key(parts...)) {
		if dek := LoadDEK(v, record); deletion.Admits(dek.Deleted) {
			deks = append(deks, dek)
		}
	}
	if version == registry.Latest && len(deks) > 0 {
		return deks[len(deks)-1:]
	}
	return deks
}

func (s Series) notFound() error {
	return errcode.KeyNotFound.Errorf("The KEK %q has no such %s DEK for %s.", s.KEK, s.Algorithm, registry.Describe(s.Subject))
}

// Versions lists the series in order.
func (s Series) Versions(v *registry.View, deleted bool) ([]model.DEK, error) {
	deletion := registry.DeletionFor(deleted)
	if _, err := s.open(v, registry.Read, deletion); err != nil {
		return nil, err
	}
	return s.load(v, AllVersions, deletion), nil
}

// Get reads a version by its number, or the registry.Latest.
func (s Series) Get(v *registry.View, version int32, deleted bool) (model.DEK, error) {
	deletion := registry.DeletionFor(deleted)
	if _, err := s.open(v, registry.Read, deletion); err != nil {
		return model.DEK{}, err
	}
	if deks := s.load(v, version, deletion); len(deks) > 0 {
		return deks[0], nil
	}
	return model.DEK{}, s.notFound()
}

// Create stores a DEK. As with [CreateKEK], a version that exists is refused, unless
// the request only flips whether it is soft-deleted. With rewrap the request may
// replace the material. Both need the permission to delete the DEK.
func (s Series) Create(tx *registry.Tx, request NewDEK, rewrap bool) (model.DEK, error) {
	dek := model.DEK{
		KEKName:   s.KEK,
		Subject:   string(s.Subject),
		Version:   model.Or(request.Version, 1),
		Algorithm: s.Algorithm,
		Material:  request.Material,
		Deleted:   request.Deleted,
	}
	kek, err := s.open(tx.View, registry.Write, registry.DeletionFor(request.Deleted))
	if err != nil {
		return dek, err
	}
	if dek.Version < 1 {
		return dek, errcode.InvalidVersion.Errorf("%d is not a version of a DEK. Count from 1.", dek.Version)
	}

	// Invalid material is reported first, and the lack of a KMS only if nothing
	// else is wrong.
	materialErr := s.checkMaterial(tx.View, kek, dek.Material)
	if errors.Is(materialErr, errcode.InvalidKey) {
		return dek, materialErr
	}
	// Under a shared KEK only the KMS may rewrap, so a request cannot bring the material.
	bringsSharedMaterial := kek.Shared && dek.Material != ""
	mayReplace := rewrap && !bringsSharedMaterial
	old := s.load(tx.View, dek.Version, registry.LiveAndDeleted)
	switch {
	case len(old) == 0:
		err = checkRoom(tx.View, storage.KindDEK)
	case mayReplace || flipsOnlyDeletion(old[0], dek):
		err = tx.Require(registry.Delete, s.Subject)
	default:
		err = errcode.KeyExists.Errorf("Version %d of that DEK already exists. Read it, or create the next.", dek.Version)
	}
	if err := cmp.Or(err, materialErr); err != nil {
		return dek, err
	}
	return putDEK(tx, dek), nil
}

func flipsOnlyDeletion(old, dek model.DEK) bool {
	return old.Material == dek.Material && old.Deleted != dek.Deleted
}

// checkMaterial refuses material that is missing or too large, or that only the KMS of
// a shared KEK could make or verify. An import is taken on trust.
func (s Series) checkMaterial(v *registry.View, kek model.KEK, material string) error {
	switch {
	case kek.Shared && material == "":
		return errNoKMS(kek, "generate a DEK")
	case kek.Shared && !v.EffectiveMode(s.Subject).Imports():
		return errNoKMS(kek, "check that a DEK unwraps")
	case material == "":
		return invalid(`A DEK needs its "encryptedKeyMaterial".`)
	default:
		return checkSize(material)
	}
}

// Delete soft-deletes one version or [AllVersions], or permanently deletes
// soft-deleted ones.
func (s Series) Delete(tx *registry.Tx, version int32, permanent bool) error {
	if _, err := s.open(tx.View, registry.Delete, registry.LiveAndDeleted); err != nil {
		return err
	}
	deletion := registry.LiveAndDeleted
	if version == registry.Latest && !permanent {
		deletion = registry.LiveOnly // A soft delete of the latest means the latest live one.
	}
	deks := s.load(tx.View, version, deletion)
	if len(deks) == 0 {
		return s.notFound()
	}
	if !permanent {
		for _, dek := range deks {
			if !dek.Deleted {
				dek.Deleted = true
				putDEK(tx, dek)
			}
		}
		return nil
	}
	for _, dek := range deks {
		if !dek.Deleted {
			return errcode.KeyNotSoftDeleted.Errorf("Version %d of that DEK is live. Soft-delete it first.", dek.Version)
		}
		tx.Records.Delete(DEKKey(dek))
	}
	return nil
}

// Undelete makes one version or [AllVersions] live.
func (s Series) Undelete(tx *registry.Tx, version int32) error {
	kek, err := s.open(tx.View, registry.Delete, registry.LiveAndDeleted)
	if err != nil {
		return err
	}
	deks := s.load(tx.View, version, registry.LiveAndDeleted)
	switch {
	case len(deks) == 0:
		return s.notFound()
	case kek.Deleted:
		return errcode.KEKSoftDeleted.Errorf("The KEK %q is soft-deleted. Undelete it first.", s.KEK)
	}
	for _, dek := range deks {
		if dek.Deleted {
			dek.Deleted = false
			putDEK(tx, dek)
		}
	}
	return nil
}
