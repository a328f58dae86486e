package registry

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/storage"
)

// VersionKind declares the records of versions.
var VersionKind = &Kind{
	ID:        storage.KindVersion,
	Name:      "version",
	Scope:     ScopeInKey,
	MayRead:   MayReadScope,
	Describe:  describeVersionEdit,
	Undo:      Always(UndoVersions),
	Prefix:    func(subject Subject) storage.Key { return storage.KindVersion.Key(string(subject)) },
	Classify:  classifyVersionEdit,
	Migration: &Migration{Noun: "version", Export: exportVersion},
}

func classifyVersionEdit(e storage.Edit) Operation {
	wasDeleted := e.Before.Version(e.Key).Deleted
	isDeleted := e.After.Version(e.Key).Deleted
	switch {
	case wasDeleted == isDeleted:
		return Updated
	case isDeleted:
		return SoftDeleted
	default:
		return Restored
	}
}

var versionVerbs = map[Operation]string{
	Created:     "registered",
	Updated:     "rewrote",
	Removed:     "permanently deleted",
	SoftDeleted: "soft-deleted",
	Restored:    "restored",
}

func describeVersionEdit(v *View, e Edit) Description {
	version := cmp.Or(e.After, e.Before).Version(e.Key)
	_, hasText := e.Blob(v, version.Content)

	verb := versionVerbs[e.Operation()]
	summary := fmt.Sprintf("%s version %d of %s (id %d)", verb, version.Number, Describe(version.Subject), version.ID)
	if !hasText {
		summary += "; its text is erased"
	}
	return Description{Summary: summary, Version: version.Number, ID: &version.ID, Erased: !hasText}
}

// VersionItem is a version as an [Item], with Confluent's JSON keys. Without a GUID it
// gets that of its content, and without a time that of the import.
type VersionItem struct {
	model.SubjectVersion
	ID   int32  `json:"id"`
	GUID string `json:"guid,omitempty"`
	model.Content
	Time    int64 `json:"ts,omitzero"`
	Deleted bool  `json:"deleted,omitzero"`
}

// maxReferredNameBytes keeps the index key of a reference, which joins the names of
// two subjects, short enough to store.
const maxReferredNameBytes = 2560

func exportVersion(v *View, key storage.Key, record storage.Record) (Item, error) {
	version, err := v.Load(record.Version(key))
	if err != nil {
		return nil, err
	}
	return &VersionItem{
		SubjectVersion: model.SubjectVersion{Subject: string(version.Subject), Version: version.Number},
		ID:             version.ID,
		GUID:           uuid.UUID(version.GUID).String(),
		Content:        version.Content,
		Deleted:        version.Deleted,
	}, nil
}

// VersionKey is the version's subject and number.
func (it *VersionItem) VersionKey() storage.VersionKey {
	return storage.VersionKey{Subject: it.Owner(), Number: it.Version}
}

// Key implements [Item].
func (it *VersionItem) Key() storage.Key { return it.VersionKey().Key() }

// Owner implements [Item].
func (it *VersionItem) Owner() Subject { return Subject(it.Subject) }

// Describe implements [Item].
func (it *VersionItem) Describe() string {
	return fmt.Sprintf("version %d of %s", it.Version, Describe(it.Owner()))
}

// Outline implements [Item].
func (it *VersionItem) Outline() string {
	outline := fmt.Sprintf("id %d, GUID %s", it.ID, it.GUID)
	if it.Deleted {
		outline += ", soft-deleted"
	}
	return outline
}

// Canonicalize implements [Item]. It does not parse the schema.
func (it *VersionItem) Canonicalize() error {
	it.Subject = string(ParseSubject(it.Subject))
	it.Content = it.Canonical()
	guid, err := it.guid()
	switch {
	case err != nil:
		return fmt.Errorf("%.80q is not a GUID", it.GUID)
	case it.Version < 1 || it.ID < 0:
		return errors.New("version numbers start at 1 and ids at 0")
	case ContextScope(it.Owner()) == Everywhere:
		return errors.New("that context holds only settings")
	}
	for _, reference := range it.References {
		if len(reference.Subject) > maxReferredNameBytes {
			return errors.New("the name of a subject that it refers to is too long")
		}
	}
	it.GUID = guid.String()
	return nil
}

func (it *VersionItem) guid() (uuid.UUID, error) {
	if it.GUID == "" {
		return it.Content.GUID(), nil
	}
	return uuid.Parse(it.GUID)
}

// Digest is the identity of a canonical version's content, which is the same in every registry.
func (it *VersionItem) Digest() storage.Digest { return contentBlob(it.Content).Digest() }

// SameSchema reports whether two canonical versions have the same id, GUID and content.
func (it *VersionItem) SameSchema(other *VersionItem) bool {
	return it.ID == other.ID && it.GUID == other.GUID && it.Equal(other.Content)
}

// Same implements [Item].
func (it *VersionItem) Same(other Item) bool {
	version := other.(*VersionItem)
	return it.Deleted == version.Deleted && it.SameSchema(version)
}

// WrittenAt implements [TimedItem].
func (it *VersionItem) WrittenAt() int64 { return it.Time }

// ErasedBy implements [ErasableItem]. A schema's text is erased with its last version.
func (it *VersionItem) ErasedBy(next Item) bool {
	return next == nil || !it.SameSchema(next.(*VersionItem))
}

// Import implements [Item].
func (it *VersionItem) Import(tx *Tx) error {
	version := Version{
		VersionKey: it.VersionKey(),
		ID:         it.ID,
		GUID:       storage.GUID(uuid.MustParse(it.GUID)), // Canonicalize has checked it.
		Deleted:    it.Deleted,
		Content:    it.Content,
	}
	if it.Time != 0 {
		version.Time = time.UnixMilli(it.Time)
	}
	return tx.Adopt(version)
}

// Remove implements [Item].
func (it *VersionItem) Remove(tx *Tx) error {
	return tx.Purge(it.Owner(), []storage.VersionKey{it.VersionKey()})
}
