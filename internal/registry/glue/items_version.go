package glue

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// OfVersion names the version, or the failure, that an item belongs to.
type OfVersion struct {
	Subject string `json:"subject"`
	Version int32  `json:"version"`
}

func ofVersion(key storage.VersionKey) OfVersion {
	return OfVersion{Subject: string(key.Subject), Version: key.Number}
}

// VersionKey is the version's subject and number.
func (of *OfVersion) VersionKey() storage.VersionKey {
	return storage.VersionKey{Subject: of.Owner(), Number: of.Version}
}

// Owner implements [registry.Item].
func (of *OfVersion) Owner() registry.Subject { return registry.Subject(of.Subject) }

func (of *OfVersion) name() string {
	return fmt.Sprintf("version %d of %s", of.Version, registry.Describe(of.Owner()))
}

func (of *OfVersion) canonicalize() error {
	of.Subject = string(registry.ParseSubject(of.Subject))
	if of.Version < 1 {
		return errors.New("version numbers start at 1")
	}
	return nil
}

// canonicalizeUUID rewrites a UUID in lower case and with dashes.
func canonicalizeUUID(text *string) error {
	id, err := uuid.Parse(*text)
	if err != nil {
		return fmt.Errorf("%.80q is not a UUID", *text)
	}
	*text = id.String()
	return nil
}

// DefinitionItem is a version's definition as it was sent, as a [registry.Item].
type DefinitionItem struct {
	OfVersion
	// UUID is set if the version has adopted one.
	UUID string `json:"uuid,omitempty"`
	Text string `json:"definition"`
}

func exportDefinition(v *registry.View, key storage.Key, record storage.Record) (registry.Item, error) {
	blob, ok := v.Records.Blob(record.Blob)
	if !ok {
		return nil, errcode.Erased.Errorf("A definition has been erased by a permanent delete. Ask again.")
	}
	return &DefinitionItem{OfVersion: ofVersion(versionAt(key)), UUID: model.Decode[keptVersion](record.Value).UUID, Text: blob[1]}, nil
}

// Key implements [registry.Item].
func (it *DefinitionItem) Key() storage.Key {
	return numberedKey(storage.KindGlueVersion, it.VersionKey())
}

// Describe implements [registry.Item].
func (it *DefinitionItem) Describe() string { return "the Glue definition of " + it.name() }

// Outline implements [registry.Item].
func (it *DefinitionItem) Outline() string {
	if it.UUID == "" {
		return "a UUID of its own"
	}
	return "the UUID " + it.UUID
}

// Canonicalize implements [registry.Item].
func (it *DefinitionItem) Canonicalize() error {
	if it.UUID == "" {
		return it.canonicalize()
	}
	return cmp.Or(it.canonicalize(), canonicalizeUUID(&it.UUID))
}

// Same implements [registry.Item].
func (it *DefinitionItem) Same(other registry.Item) bool { return *it == *other.(*DefinitionItem) }

// ErasedBy implements [registry.ErasableItem]. The history keeps no definition.
func (it *DefinitionItem) ErasedBy(next registry.Item) bool { return next == nil || !it.Same(next) }

// Import implements [registry.Item]. A UUID that the version had before goes on finding it.
func (it *DefinitionItem) Import(tx *registry.Tx) error {
	tx.Records.Delete(it.Key())
	if it.UUID != "" {
		return Adopt(tx, it.VersionKey(), uuid.MustParse(it.UUID), it.Text) // Canonicalize has checked it.
	}
	record, ok := tx.Records.Version(it.VersionKey())
	if !ok {
		return errcode.VersionNotFound.Errorf("There is no %s. Import it before its definition.", it.name())
	}
	stored, err := tx.Load(record)
	keep(tx, it.VersionKey(), keptVersion{}, Definition{Format: stored.Type, Text: it.Text})
	return err
}

// Remove implements [registry.Item].
func (it *DefinitionItem) Remove(tx *registry.Tx) error {
	tx.Records.Delete(it.Key())
	return nil
}

// FailureItem is a failure as a [registry.Item]. A deleted one only keeps its number used.
type FailureItem struct {
	OfVersion
	Deleted bool     `json:"deleted,omitzero"`
	Time    int64    `json:"ts,omitzero"`
	Format  string   `json:"format,omitempty"`
	Text    string   `json:"definition,omitempty"`
	Reasons []string `json:"reasons,omitempty"`
}

func exportFailure(v *registry.View, key storage.Key, record storage.Record) (registry.Item, error) {
	item := &FailureItem{OfVersion: ofVersion(versionAt(key)), Time: model.Decode[storedFailure](record.Value).Time}
	blob, kept := v.Records.Blob(record.Blob)
	if !kept {
		item.Deleted = true
		return item, nil
	}
	item.Format = blob[0]
	item.Text = blob[1]
	item.Reasons = blob[failureHeader:]
	return item, nil
}

// Key implements [registry.Item].
func (it *FailureItem) Key() storage.Key {
	return numberedKey(storage.KindGlueFailure, it.VersionKey())
}

// Describe implements [registry.Item].
func (it *FailureItem) Describe() string { return "the failed " + it.name() }

// Outline implements [registry.Item].
func (it *FailureItem) Outline() string {
	if it.Deleted {
		return "only its number"
	}
	return "a definition"
}

// Canonicalize implements [registry.Item].
func (it *FailureItem) Canonicalize() error {
	if it.Deleted {
		*it = FailureItem{OfVersion: it.OfVersion, Deleted: true}
	}
	return it.canonicalize()
}

// Same implements [registry.Item].
func (it *FailureItem) Same(other registry.Item) bool {
	o := other.(*FailureItem)
	return it.Deleted == o.Deleted && it.Format == o.Format && it.Text == o.Text
}

// Import implements [registry.Item]. The claim on the failure's UUID is an item of its own.
func (it *FailureItem) Import(tx *registry.Tx) error {
	if it.Deleted {
		tx.Records.Put(it.Key(), storage.Record{Value: model.Encode(storedFailure{Deleted: true})})
		return nil
	}
	definition := Definition{Format: it.Format, Text: it.Text}
	tx.Records.Put(it.Key(), storage.Record{
		Value: model.Encode(storedFailure{Sent: digestOf(definition), Time: it.Time}),
		Blob:  tx.Records.PutBlob(slices.Concat(definition.blob(), it.Reasons)),
	})
	return nil
}

// Remove implements [registry.Item].
func (it *FailureItem) Remove(tx *registry.Tx) error {
	tx.Records.Delete(it.Key())
	return nil
}

// MetadataItem is one pair of a version's metadata as a [registry.Item].
type MetadataItem struct {
	OfVersion
	Name  string `json:"key"`
	Value string `json:"value"`
	Time  int64  `json:"ts,omitzero"`
}

func exportMetadata(_ *registry.View, key storage.Key, record storage.Record) (registry.Item, error) {
	pair := pairAt(key)
	added := model.Decode[int64](record.Value)
	return &MetadataItem{OfVersion: ofVersion(versionAt(key)), Name: pair.Key, Value: pair.Value, Time: added}, nil
}

func (it *MetadataItem) pair() Pair { return Pair{Key: it.Name, Value: it.Value} }

// Key implements [registry.Item].
func (it *MetadataItem) Key() storage.Key { return it.pair().key(it.VersionKey()) }

// Describe implements [registry.Item].
func (it *MetadataItem) Describe() string {
	return fmt.Sprintf("the Glue metadata %.200q of %s", it.Name, it.name())
}

// Outline implements [registry.Item].
func (it *MetadataItem) Outline() string { return it.Value }

// Canonicalize implements [registry.Item].
func (it *MetadataItem) Canonicalize() error { return cmp.Or(it.canonicalize(), it.pair().validate()) }

// Same implements [registry.Item]. The key has the whole pair.
func (it *MetadataItem) Same(registry.Item) bool { return true }

// Import implements [registry.Item].
func (it *MetadataItem) Import(tx *registry.Tx) error {
	tx.Records.Put(it.Key(), storage.Record{Value: model.Encode(cmp.Or(it.Time, tx.Records.Now().UnixMilli()))})
	return nil
}

// Remove implements [registry.Item].
func (it *MetadataItem) Remove(tx *registry.Tx) error {
	tx.Records.Delete(it.Key())
	return nil
}

// ClaimItem is the meaning of a UUID as a [registry.Item]. It outlives its version.
type ClaimItem struct {
	UUID string `json:"uuid"`
	OfVersion
	Failed bool  `json:"failed,omitzero"`
	ID     int32 `json:"id,omitzero"`
	// Content is the digest of the version's content, in hexadecimal.
	Content string `json:"content,omitempty"`
}

// NewClaimItem says that a UUID means a canonical version.
func NewClaimItem(id string, version *registry.VersionItem) *ClaimItem {
	return claimOn(storage.Version{VersionKey: version.VersionKey(), ID: version.ID, Content: version.Digest()}).item(id)
}

func exportClaim(_ *registry.View, key storage.Key, record storage.Record) (registry.Item, error) {
	return model.Decode[claim](record.Value).item(key.Parts()[0]), nil
}

func (c claim) item(id string) *ClaimItem {
	of := OfVersion{Subject: string(c.Subject), Version: c.Number}
	return &ClaimItem{UUID: id, OfVersion: of, Failed: c.Failed, ID: c.ID, Content: c.Content}
}

func (it *ClaimItem) claim() claim {
	return claim{Subject: it.Owner(), Number: it.Version, Failed: it.Failed, ID: it.ID, Content: it.Content}
}

// Key implements [registry.Item].
func (it *ClaimItem) Key() storage.Key { return storage.KindGlueUUID.Key(it.UUID) }

// Describe implements [registry.Item].
func (it *ClaimItem) Describe() string { return fmt.Sprintf("the UUID %.80s", it.UUID) }

// Outline implements [registry.Item].
func (it *ClaimItem) Outline() string { return it.name() }

// Canonicalize implements [registry.Item].
func (it *ClaimItem) Canonicalize() error {
	digest, err := hex.DecodeString(it.Content)
	if err != nil || !it.Failed && len(digest) != len(storage.Digest{}) {
		return errors.New("its content is no SHA-256 in hexadecimal")
	}
	it.Content = hex.EncodeToString(digest)
	return cmp.Or(it.canonicalize(), canonicalizeUUID(&it.UUID))
}

// Same implements [registry.Item].
func (it *ClaimItem) Same(other registry.Item) bool { return *it == *other.(*ClaimItem) }

// ErasedBy implements [registry.ErasableItem].
func (it *ClaimItem) ErasedBy(next registry.Item) bool {
	return next == nil || !it.claim().meansTheSame(next.(*ClaimItem).claim())
}

// Import implements [registry.Item]. It never gives the UUID a second meaning.
func (it *ClaimItem) Import(tx *registry.Tx) error {
	return addClaim(tx, uuid.MustParse(it.UUID), it.claim()) // Canonicalize has checked it.
}

// Remove implements [registry.Item]. It always fails.
func (it *ClaimItem) Remove(*registry.Tx) error {
	return errcode.Unprocessable.Errorf("The claim on a UUID cannot be removed, since the UUID could then get another meaning.")
}
