package plan

import (
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// maxExcess bounds how much more a run keeps of the registry's data than its manifest has.
// Without it, a few bytes for each subject could ask for a comparison with a large schema.
const maxExcess = 32 << 20

var errTooMuchToCompare = errcode.Unprocessable.Errorf(
	"The schemas and drifted settings that the manifest replaces are larger than it by over the limit of %d bytes. "+
		"Split the manifest.", maxExcess)

// manifestBytes is the size of the manifest's schemas.
func (r *run) manifestBytes() int {
	size := 0
	for _, desired := range r.Subjects {
		size += len(desired.Text)
	}
	return size
}

// storedBytes is the size of the stored data that an outcome keeps for its report. It leaves
// out as much as the new version has beside its text, which the manifest need not spell out:
// inherited metadata and rules, and the types that it refers to.
func (r *run) storedBytes(o *outcome) int {
	size := 0
	if o.verdict != nil && o.previous != nil {
		size = len(o.previous.Text) + contractBytes(o.previous.Content) - contractBytes(o.verdict.Content)
		if shrinks := size > len(o.verdict.Text); shrinks {
			size -= r.referencedBytes(o, size)
		}
		size = max(size, 0)
	}
	for _, drift := range o.Drift {
		for _, edit := range drift.Change.Edits {
			size += len(edit.Before) + len(edit.After)
		}
	}
	return size
}

func contractBytes(content model.Content) int {
	if content.Metadata == nil && content.RuleSet == nil {
		return 0
	}
	return len(model.Encode(content.Metadata)) + len(model.Encode(content.RuleSet))
}

// referencedBytes is the size of the texts that an outcome's new schema refers to, directly
// or not. It stops counting once it has enough.
func (r *run) referencedBytes(o *outcome, enough int) int {
	var pending []storage.VersionKey
	for _, reference := range o.verdict.References {
		target := registry.Qualify(o.subject.Context(), reference.Subject)
		pending = append(pending, storage.VersionKey{Subject: target, Number: reference.Version})
	}
	size := 0
	seen := map[storage.VersionKey]bool{}
	for i := 0; i < len(pending) && size < enough; i++ {
		key := pending[i]
		if seen[key] {
			continue
		}
		seen[key] = true
		record, _ := r.tx.Records.Version(key)
		version, _ := r.tx.Load(record) // One that is missing has no text.
		size += len(version.Text)
		pending = append(pending, record.References...)
	}
	return size
}
