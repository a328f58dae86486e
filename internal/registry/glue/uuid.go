package glue

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// A UUID stands in Kafka's records, so it must mean one schema of one subject for ever.
//
// Every version has a UUID that is computed from it, whichever API registered it and whenever:
//
//	00000007-0002-8xxx-xxxx-xxxxxxxxxxxx
//	id       number    digest of the subject and the content
//
// The id leads to the versions that have it, so resolving needs no index. The digest keeps the
// UUID from ever meaning other content, even if an import or a restore brings an id or a number back.
//
// Any other UUID has a claim: a record that says what it means, and that is never removed.

// Where the parts of a computed UUID start.
const (
	numberOffset = 4
	digestOffset = 6
)

// computedVersion is the version of RFC 9562 for a UUID with a layout of its own.
const computedVersion = 8

func computeUUID(record storage.Version) uuid.UUID {
	var id uuid.UUID
	binary.BigEndian.PutUint32(id[:numberOffset], uint32(record.ID))
	binary.BigEndian.PutUint16(id[numberOffset:], uint16(record.Number))
	digest := storage.Blob{"glue", string(record.Subject), string(record.Content[:])}.Digest()
	copy(id[digestOffset:], digest[:])
	id[6] = id[6]&0x0F | computedVersion<<4
	id[8] = id[8]&0x3F | 0x80 // the variant
	return id
}

// UUIDOf is the UUID that a version has adopted, or else its computed one. It checks no permission.
func UUIDOf(v *registry.View, record storage.Version) uuid.UUID {
	kept, _ := v.Records.Get(numberedKey(storage.KindGlueVersion, record.VersionKey))
	if adopted, err := uuid.Parse(model.Decode[keptVersion](kept.Value).UUID); err == nil {
		return adopted
	}
	return computeUUID(record)
}

// UUIDKind declares the records of claims. No undo or delete removes one.
var UUIDKind = &registry.Kind{
	ID:   storage.KindGlueUUID,
	Name: "glueUUID",
	Scope: func(e storage.Edit) registry.Subject {
		return claimIn(e).Subject
	},
	MayRead:   registry.MayReadScope,
	Describe:  describeClaim,
	Undo:      registry.Always(registry.UndoSkips),
	Hidden:    func(e storage.Edit) bool { return claimIn(e).Failed },
	Migration: &registry.Migration{Noun: "UUID", Export: exportClaim},
}

// claim is the stored meaning of a UUID: a failure, or a version with its id and the digest of its content.
type claim struct {
	Subject registry.Subject `json:"subject"`
	Number  int32            `json:"version"`
	Failed  bool             `json:"failed,omitzero"`
	ID      int32            `json:"id,omitzero"`
	Content string           `json:"content,omitempty"`
}

func claimIn(e storage.Edit) claim { return model.Decode[claim](cmp.Or(e.After, e.Before).Value) }

func describeClaim(_ *registry.View, e registry.Edit) registry.Description {
	c := claimIn(e.Edit)
	summary := fmt.Sprintf("gave version %d of %s the UUID %s", c.Number, registry.Describe(c.Subject), e.Key.Parts()[0])
	return registry.Description{Summary: summary, Version: c.Number}
}

func claimOn(record storage.Version) claim {
	return claim{Subject: record.Subject, Number: record.Number, ID: record.ID, Content: hex.EncodeToString(record.Content[:])}
}

func claimOf(v *registry.View, id uuid.UUID) (claim, bool) {
	record, ok := v.Records.Get(storage.KindGlueUUID.Key(id.String()))
	return model.Decode[claim](record.Value), ok
}

func putClaim(tx *registry.Tx, id uuid.UUID, c claim) {
	tx.Records.Put(storage.KindGlueUUID.Key(id.String()), storage.Record{Value: model.Encode(c)})
}

// ByUUID reads the version or the failure that a UUID means. The version may be soft-deleted.
//
// Registering the schema of a soft-deleted version again replaces that version with a new one.
// The old UUID then finds the new version, so that its records stay readable.
func ByUUID(v *registry.View, id uuid.UUID) (Version, error) {
	version, ok := resolve(v, id)
	if !ok {
		return Version{}, versionNotFound("None has the id %s. Check that the record was written with this registry.", id)
	}
	if !v.Allows(registry.Read, version.Subject) {
		return Version{}, errcode.Forbidden.Errorf(
			"User is denied operation %s on the schema version %s. It needs that grant on the version's subject.", registry.Read, id)
	}
	version.UUID = id
	return version, nil
}

// Writer reads the version that records with a UUID were written with. Its errors are those of
// a search by id, and a failure is not found, since it has no records.
func Writer(v *registry.View, id uuid.UUID) (registry.Version, error) {
	version, err := ByUUID(v, id)
	if errors.Is(err, errcode.VersionNotFound) || version.Status == Failure {
		return registry.Version{}, errcode.SchemaNotFound.Errorf(
			"No version has that UUID. If the record was written with AWS Glue, copy its schemas with `registry migrate --from-glue`.")
	}
	if err != nil {
		return registry.Version{}, err
	}
	return v.Load(version.record)
}

func resolve(v *registry.View, id uuid.UUID) (Version, bool) {
	c, claimed := claimOf(v, id)
	if c.Failed {
		failed, ok := failureAt(v, storage.VersionKey{Subject: c.Subject, Number: c.Number})
		return failed.version(), ok && failed.uuid() == id
	}
	var record storage.Version
	switch {
	case claimed:
		record = holderOfClaim(v, c)
	case id.Version() == computedVersion:
		record = holderOfComputed(v, id)
	}
	if record.Number == 0 {
		return Version{}, false
	}
	return versionOf(v, record), true
}

// holderOfClaim is the claimed version, or else the subject's highest with its schema, or the zero value.
func holderOfClaim(v *registry.View, c claim) (found storage.Version) {
	for holder := range v.Records.HoldersIn(c.Subject, c.ID) {
		record, _ := v.Records.Version(holder.VersionKey)
		if claimOn(record).Content != c.Content {
			break // All holders of an id have the same content.
		}
		found = record
		if record.Number == c.Number {
			break
		}
	}
	return found
}

// holderOfComputed is [holderOfClaim] for a computed UUID, which does not name its context.
func holderOfComputed(v *registry.View, id uuid.UUID) storage.Version {
	schemaID := int32(binary.BigEndian.Uint32(id[:numberOffset]))
	var found storage.VersionKey
search:
	for context := range v.Records.ContextNames() {
		// Thousands of subjects may hold an id. They have the same content, so one record serves for all.
		var candidate storage.Version
		for holder := range v.Records.Holders(context, schemaID) {
			if candidate.Number == 0 {
				candidate, _ = v.Records.Version(holder.VersionKey)
			}
			candidate.VersionKey = holder.VersionKey
			computed := computeUUID(candidate)
			if bytes.Equal(computed[digestOffset:], id[digestOffset:]) {
				found = holder.VersionKey
			}
			if computed == id {
				break search
			}
		}
	}
	record, _ := v.Records.Version(found)
	return record
}

// Adopt gives a stored version the UUID and the definition that it has in another registry. It may
// be repeated, and it never gives a UUID a second meaning. The version's computed UUID still finds it.
func Adopt(tx *registry.Tx, key storage.VersionKey, id uuid.UUID, text string) error {
	if err := tx.Require(registry.Admin, registry.ContextScope(key.Subject)); err != nil {
		return err
	}
	record, ok := tx.Records.Version(key)
	if !ok {
		return versionNotFound("%.300q has no version %d.", key.Subject.Name(), key.Number)
	}
	if own := UUIDOf(tx.View, record); own != id && own != computeUUID(record) {
		return errcode.Conflict.Errorf("Version %d of %s has the UUID %s for good, and cannot take %s.",
			key.Number, registry.Describe(key.Subject), own, id)
	}
	stored, err := tx.Load(record)
	if err := cmp.Or(err, addClaim(tx, id, claimOn(record))); err != nil {
		return err
	}
	keep(tx, key, keptVersion{UUID: id.String()}, Definition{Format: stored.Type, Text: text})
	return nil
}

// addClaim stores a claim from another registry, unless the UUID means or has meant anything else.
func addClaim(tx *registry.Tx, id uuid.UUID, c claim) error {
	if meansOther(tx.View, id, c) {
		return errcode.Conflict.Errorf("The UUID %s has belonged to another version, so version %d of %s cannot take it.",
			id, c.Number, registry.Describe(c.Subject))
	}
	putClaim(tx, id, c)
	return nil
}

func meansOther(v *registry.View, id uuid.UUID, c claim) bool {
	if earlier, claimed := claimOf(v, id); claimed {
		return !earlier.meansTheSame(c)
	}
	if id.Version() != computedVersion {
		return false
	}
	// Another registry of this kind computed it, perhaps with another id. Its digest tells for which content.
	record := storage.Version{VersionKey: storage.VersionKey{Subject: c.Subject, Number: c.Number}}
	content, _ := hex.DecodeString(c.Content)
	copy(record.Content[:], content)
	computed := computeUUID(record)
	return c.Failed || !bytes.Equal(computed[numberOffset:], id[numberOffset:])
}

// meansTheSame ignores the id, since the same version gets a new one if it is copied again after a purge.
func (c claim) meansTheSame(other claim) bool {
	other.ID = c.ID
	return c == other
}
