// Package keys is the DEK registry, where client-side field encryption keeps
// its keys.
//
// A key-encryption key (KEK) only names a key in a key management service (KMS).
// A data-encryption key (DEK) is one that a client has wrapped with a KEK. The
// registry stores both and never contacts a KMS. A shared KEK asks the registry to
// make and unwrap DEKs itself, so those requests are refused. Modes do not apply
// to keys.
//
// Changing a KEK needs admin. A DEK obeys the grants on its subject.
package keys

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

const (
	// maxKeys bounds the KEKs, and likewise the DEKs.
	maxKeys = 20000
	// maxKeyBytes bounds what one key may store.
	maxKeyBytes = 64 << 10
)

// keyIDStarts lists how the key ids of the known KMS types start.
var keyIDStarts = map[string][]string{
	"aws-kms":   {"arn:aws:kms:"},
	"azure-kms": {"https://"},
	"gcp-kms":   {"projects/"},
	"hcvault":   {"http://", "https://"},
}

func invalid(format string, args ...any) error { return errcode.InvalidKey.Errorf(format, args...) }

func errNoKMS(kek model.KEK, task string) error {
	return errcode.KMSFailure.Errorf("The KEK %q is shared, but this registry contacts no KMS and cannot %s. "+
		"Set \"shared\" to false and let clients use the KMS.", kek.Name, task)
}

func validateName(name string) error {
	if !model.ValidName(name) {
		return invalid("%.300q cannot name a KEK, which needs %s.", name, model.NameRule)
	}
	return nil
}

func requireAdmin(v *registry.View) error { return v.Require(registry.Admin, registry.Everywhere) }

// KEKOf reads the KEK in a record of storage.KindKEK.
func KEKOf(record storage.Record) model.KEK { return model.Decode[model.KEK](record.Value) }

// putKEK stores a KEK with the time of the write. If it is too large, the error
// discards the write.
func putKEK(tx *registry.Tx, kek model.KEK) (model.KEK, error) {
	kek.Time = tx.Records.Now().UnixMilli()
	record := storage.Record{Value: model.Encode(kek)}
	tx.Records.Put(storage.KindKEK.Key(kek.Name), record)
	return kek, checkSize(record.Value)
}

func checkSize(stored string) error {
	if len(stored) > maxKeyBytes {
		return invalid("The key has %d bytes, over the limit of %d.", len(stored), maxKeyBytes)
	}
	return nil
}

// checkRoom refuses a new key if the limit for its kind is reached.
func checkRoom(v *registry.View, kind storage.Kind) error {
	count := 0
	for range v.Records.Scan(kind.Key()) {
		count++
		if count >= maxKeys {
			return errcode.TooManyKeys.Errorf("The limit of %d such keys is reached. Delete some permanently.", maxKeys)
		}
	}
	return nil
}

// KEKs lists the KEKs' names. With prefixes, it keeps those that have a DEK
// whose subject starts with one.
func KEKs(v *registry.View, prefixes []string, deleted bool) iter.Seq[string] {
	selected := func(subject string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool {
			return prefix == registry.AnyContext || strings.HasPrefix(subject, prefix)
		})
	}
	deletion := registry.DeletionFor(deleted)
	return func(yield func(string) bool) {
		if v.RequireSettings(registry.Everywhere) != nil {
			return
		}
		for _, record := range v.Records.Scan(storage.KindKEK.Key()) {
			kek := KEKOf(record)
			used := len(prefixes) == 0 || slices.ContainsFunc(subjectsOf(v, kek.Name, deletion), selected)
			if used && deletion.Admits(kek.Deleted) && !yield(kek.Name) {
				return
			}
		}
	}
}

// KEK reads a KEK. Any caller with a grant may, since every client that
// encrypts has to.
func KEK(v *registry.View, name string, deleted bool) (model.KEK, error) {
	return findKEK(v, name, registry.DeletionFor(deleted))
}

func findKEK(v *registry.View, name string, deletion registry.Deletion) (model.KEK, error) {
	if err := cmp.Or(v.RequireSettings(registry.Everywhere), validateName(name)); err != nil {
		return model.KEK{}, err
	}
	record, ok := v.Records.Get(storage.KindKEK.Key(name))
	if kek := KEKOf(record); ok && deletion.Admits(kek.Deleted) {
		return kek, nil
	}
	return model.KEK{}, errcode.SeeDeletedKey.For(errcode.KeyNotFound.Errorf(
		"The KEK %q was not found.", name))
}

// kekToChange reads a KEK for a caller who may change it.
func kekToChange(v *registry.View, name string, deletion registry.Deletion) (model.KEK, error) {
	if err := requireAdmin(v); err != nil {
		return model.KEK{}, err
	}
	return findKEK(v, name, deletion)
}

// CreateKEK stores a KEK. One that exists is refused even if it is the same, so that
// clients that race to create it go on to read the winner's. The exception is a
// request that only flips whether the KEK is soft-deleted.
func CreateKEK(tx *registry.Tx, kek model.KEK, testSharing bool) (model.KEK, error) {
	if err := cmp.Or(requireAdmin(tx.View), validateName(kek.Name), validateKMS(kek)); err != nil {
		return kek, err
	}
	for _, cloud := range []string{"aws", "azure", "gcp"} {
		if strings.HasPrefix(strings.ToLower(kek.KMSType), cloud) {
			kek.KMSType = cloud + "-kms"
		}
	}
	if testSharing && kek.Shared {
		return kek, errNoKMS(kek, "test it")
	}
	old, err := findKEK(tx.View, kek.Name, registry.LiveAndDeleted)
	if err != nil {
		if err := checkRoom(tx.View, storage.KindKEK); err != nil {
			return kek, err
		}
	} else if old.Deleted == kek.Deleted || !sameKEK(old, kek) {
		return kek, errcode.KeyExists.Errorf("The KEK %q already exists. Read it, or choose another name.", kek.Name)
	}
	return putKEK(tx, kek)
}

// validateKMS checks that a KEK names a key, in the form that its KMS uses if that is known.
func validateKMS(kek model.KEK) error {
	if kek.KMSType == "" || kek.KMSKeyID == "" {
		return invalid(`A KEK needs a "kmsType" and a "kmsKeyId".`)
	}
	starts, known := keyIDStarts[kek.KMSType]
	if known && !slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(kek.KMSKeyID, start) }) {
		return invalid(`The "kmsKeyId" of a %s key starts with %s.`, kek.KMSType, strings.Join(starts, " or "))
	}
	return nil
}

// sameKEK compares two KEKs apart from their name, time and deletion.
func sameKEK(a, b model.KEK) bool {
	return a.KMSType == b.KMSType &&
		a.KMSKeyID == b.KMSKeyID &&
		maps.Equal(a.KMSProps, b.KMSProps) &&
		model.Or(a.Doc, "") == model.Or(b.Doc, "") &&
		a.Shared == b.Shared
}

// UpdateKEK patches a live KEK.
func UpdateKEK(tx *registry.Tx, name string, patch KEKPatch, testSharing bool) (model.KEK, error) {
	kek, err := kekToChange(tx.View, name, registry.LiveOnly)
	if err != nil {
		return kek, err
	}
	shared := patch.Shared.Over(&kek.Shared)
	if shared == nil {
		return kek, invalid(`"shared" cannot be null. Send true or false, or leave it out.`)
	}
	kek.Shared = *shared
	kek.Doc = patch.Doc.Over(kek.Doc)
	kek.KMSProps = model.Or(patch.KMSProps.Over(&kek.KMSProps), nil)
	if testSharing && kek.Shared {
		return kek, errNoKMS(kek, "test it")
	}
	return putKEK(tx, kek)
}

// TestKEK would try a shared KEK's KMS, so it always fails.
func TestKEK(v *registry.View, name string) error {
	kek, err := findKEK(v, name, registry.LiveOnly)
	switch {
	case err != nil:
		return err
	case kek.Shared:
		return errNoKMS(kek, "test it")
	default:
		return invalid("The KEK %q is not shared, so there is nothing to test.", name)
	}
}

// DeleteKEK soft-deletes a KEK without live DEKs, or permanently deletes a
// soft-deleted one without any.
func DeleteKEK(tx *registry.Tx, name string, permanent bool) error {
	kek, err := kekToChange(tx.View, name, registry.LiveAndDeleted)
	if err != nil {
		return err
	}
	blocking := registry.LiveOnly
	if permanent {
		blocking = registry.LiveAndDeleted
	}
	if subjects := subjectsOf(tx.View, name, blocking); len(subjects) > 0 {
		return errcode.KEKInUse.Errorf(
			"The KEK %q still has a DEK for %.300q. Delete its DEKs in the same way first.", name, subjects[0])
	}
	switch {
	case permanent && !kek.Deleted:
		return errcode.KeyNotSoftDeleted.Errorf("The KEK %q is live. Soft-delete it first.", name)
	case permanent:
		tx.Records.Delete(storage.KindKEK.Key(name))
	case !kek.Deleted:
		kek.Deleted = true
		_, err = putKEK(tx, kek)
	}
	return err
}

// UndeleteKEK makes a KEK live. Its DEKs stay as they are.
func UndeleteKEK(tx *registry.Tx, name string) error {
	kek, err := kekToChange(tx.View, name, registry.LiveAndDeleted)
	if err != nil || !kek.Deleted {
		return err
	}
	kek.Deleted = false
	_, err = putKEK(tx, kek)
	return err
}
