package registry

import (
	"cmp"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/storage"
)

// put writes a version, lists its context and moves the context's counter past
// its id.
func (tx *Tx) put(record storage.Version) {
	tx.Records.PutVersion(record)
	context := tx.Records.Context(record.Subject.Context())
	context.Listed = true
	context.LastID = max(context.LastID, record.ID)
	tx.Records.PutContext(context)
}

// checkVacant refuses a version that would give an id or a version number a
// second meaning.
func (v *View) checkVacant(record storage.Version) error {
	// All holders of an id have the same content, so one is enough to compare with.
	if h, held := first(v.Records.Holders(record.Subject.Context(), record.ID)); held {
		if holder, _ := v.Records.Version(h.VersionKey); holder.Content != record.Content {
			return errcode.NotPermitted.Errorf("The id %d belongs to a different schema in %s. Import into an empty context.",
				record.ID, Describe(ContextScope(record.Subject)))
		}
	}
	taken, exists := v.Records.Version(record.VersionKey)
	same := taken.Content == record.Content && taken.ID == record.ID
	if exists && !same {
		return errcode.NotPermitted.Errorf(
			"Version %d of %s already holds the schema with id %d. Delete it permanently first, or choose another number.",
			record.Number, Describe(record.Subject), taken.ID)
	}
	return nil
}

// Adopt stores a version from another registry exactly as it was found: its
// text need not parse, its references need not exist yet, and the mode is
// ignored. It may repeat a version, or change whether it is soft-deleted, but
// never gives an id or a number a second meaning. A zero time means now.
func (tx *Tx) Adopt(version Version) error {
	if err := tx.Require(Admin, ContextScope(version.Subject)); err != nil {
		return err
	}
	if version.Number < 1 || version.ID < 0 {
		return errcode.InvalidVersion.Errorf("Version %d of %s has the id %d; numbers start at 1 and ids at 0.",
			version.Number, Describe(version.Subject), version.ID)
	}
	content := version.Canonical()
	record := storage.Version{
		VersionKey: version.VersionKey,
		ID:         version.ID,
		Deleted:    version.Deleted,
		Time:       cmp.Or(version.Time, tx.Records.Now()),
		GUID:       cmp.Or(version.GUID, content.GUID()),
		Content:    tx.Records.PutBlob(contentBlob(content)),
		References: targets(version.Subject.Context(), content.References),
	}
	if err := tx.checkVacant(record); err != nil {
		return err
	}
	if present, ok := tx.Records.Version(record.VersionKey); ok {
		present.Deleted = record.Deleted
		tx.put(present)
		return nil
	}
	var err error
	record.Likeness, err = tx.adoptedFingerprint(record.Content, content)
	tx.put(record)
	return err
}

// adoptedFingerprint computes the short fingerprint of an adopted text, which spares
// later lookups from parsing it. It is 0, for unknown, if the text is invalid, is
// large, or has references, which may not have arrived yet.
func (v *View) adoptedFingerprint(digest storage.Digest, content model.Content) (uint64, error) {
	format, err := v.registry.format(content.Type)
	if err != nil || len(content.References) > 0 || len(content.Text) > smallText {
		return 0, nil
	}
	return Remember(v, storage.Blob{"fingerprint", string(digest[:])}.Digest(), func() (uint64, error) {
		schema, err := format.Parse(v.ctx, compat.Source{Text: content.Text, Lenient: true})
		if err != nil {
			return 0, v.ctx.Err()
		}
		return shortFingerprint(schema), nil
	})
}
