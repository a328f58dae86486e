package registry

import (
	"slices"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/storage"
)

// target is the version that a reference in a context names.
func target(context string, r model.Reference) storage.VersionKey {
	return storage.VersionKey{Subject: Qualify(context, r.Subject), Number: r.Version}
}

func targets(context string, references []model.Reference) []storage.VersionKey {
	var keys []storage.VersionKey
	for _, r := range references {
		keys = append(keys, target(context, r))
	}
	return keys
}

// pin checks that a request's references exist and may be read, and replaces each
// reference to the latest version with that version's number.
func (v *View) pin(context string, references []model.Reference) ([]model.Reference, error) {
	if len(references) > v.registry.limits.References {
		return nil, v.tooManyReferences()
	}
	pinned := slices.Clone(references)
	for i, r := range references {
		if r.Name == "" || r.Subject == "" || r.Version == 0 {
			return nil, errcode.InvalidSchema.Errorf(`Reference %d needs a "name", a "subject" and a "version".`, i+1)
		}
		key := target(context, r)
		if err := v.Require(Read, key.Subject); err != nil {
			return nil, err
		}
		record, ok := v.find(key.Subject, key.Number, LiveAndDeleted)
		if !ok {
			return nil, unresolved(r, key, "does not exist. Register it first")
		}
		pinned[i].Version = record.Number
	}
	return pinned, nil
}

func (v *View) tooManyReferences() error {
	return errcode.InvalidSchema.Errorf("The schema's references, direct and indirect, exceed the limit of %d. Merge some of them.",
		v.registry.limits.References)
}

// unresolved is the error for a reference whose target cannot be used.
func unresolved(r model.Reference, key storage.VersionKey, fault string) error {
	return errcode.InvalidSchema.Errorf(
		"The reference %.200q names version %d of %s, which %s.", r.Name, key.Number, Describe(key.Subject), fault)
}

// requireReferenced refuses a caller who may not read all that some versions refer
// to, directly or not. It reads no text.
func (v *View) requireReferenced(records ...storage.Version) error {
	if v.caller.Grants == nil {
		return nil
	}
	seen := map[storage.VersionKey]bool{}
	for pending := slices.Clone(records); len(pending) > 0; pending = pending[1:] {
		for _, key := range pending[0].References {
			if seen[key] {
				continue
			}
			if err := v.Require(Read, key.Subject); err != nil {
				return err
			}
			referenced, _ := v.Records.Version(key)
			seen[key] = true
			pending = append(pending, referenced)
		}
	}
	return nil
}

// Referrers lists the distinct ids of the schemas that refer to a version, which
// may be soft-deleted. With deleted, soft-deleted referrers are listed too.
func (v *View) Referrers(subject Subject, number int32, deleted bool) ([]int32, error) {
	record, err := v.findAnywhere(subject, number, LiveAndDeleted)
	if err != nil {
		return nil, err
	}
	deletion := DeletionFor(deleted)
	ids := []int32{}
	var lastContext string
	for r := range v.Records.Referrers(record.VersionKey) {
		// Ids are counted per context, so only the same id in the same context is a repeat.
		repeated := len(ids) > 0 && ids[len(ids)-1] == r.ID && lastContext == r.Subject.Context()
		if !repeated && deletion.Admits(r.Deleted) && v.Allows(Read, r.Subject) {
			ids = append(ids, r.ID)
			lastContext = r.Subject.Context()
		}
	}
	return ids, nil
}
