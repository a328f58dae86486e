package glue

import (
	"cmp"
	"fmt"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// Glue's bounds on a version's metadata.
const (
	maxPairs         = 10
	maxMetadataKey   = 128
	maxMetadataValue = 256
	metadataSigns    = "+,-./:;<=_@"
)

// MetadataKind declares the records of a version's metadata, one to a pair, with the time as the value.
// Unlike Confluent's metadata, it can change and is no part of a schema's identity.
var MetadataKind = &registry.Kind{
	ID:        storage.KindGlueMetadata,
	Name:      "glueMetadata",
	Scope:     registry.ScopeInKey,
	MayRead:   registry.MayReadScope,
	Describe:  describeMetadata,
	Undo:      registry.Always(registry.UndoReverts),
	Revert:    revertMetadata,
	Prefix:    prefixOf(storage.KindGlueMetadata),
	Migration: &registry.Migration{Noun: "metadata pair", Export: exportMetadata},
}

// Pair is one item of a version's metadata. A key may have several values.
type Pair struct{ Key, Value string }

// Item is a pair with the time at which it was added.
type Item struct {
	Pair
	Created time.Time
}

func (p Pair) validate() error {
	if !isWord(p.Key, maxMetadataKey, metadataSigns) || !isWord(p.Value, maxMetadataValue, metadataSigns) {
		return errcode.Unprocessable.Errorf("Metadata needs a key of 1 to %d and a value of 1 to %d letters, digits and %s.",
			maxMetadataKey, maxMetadataValue, metadataSigns)
	}
	return nil
}

func (p Pair) key(version storage.VersionKey) storage.Key {
	return numberedKey(storage.KindGlueMetadata, version, p.Key, p.Value)
}

func pairAt(key storage.Key) Pair {
	parts := key.Parts()
	return Pair{Key: parts[2], Value: parts[3]}
}

// Metadata lists a version's metadata, sorted by key and value.
func Metadata(v *registry.View, version Version) []Item {
	var items []Item
	for key, record := range v.Records.Scan(numberedKey(storage.KindGlueMetadata, version.VersionKey)) {
		items = append(items, Item{Pair: pairAt(key), Created: timeOf(model.Decode[int64](record.Value))})
	}
	return items
}

func mayLabel(tx *registry.Tx, subject registry.Subject) error {
	return cmp.Or(tx.Require(registry.Write, subject), tx.RequireWritable(subject))
}

// PutMetadata adds a pair to a version.
func PutMetadata(tx *registry.Tx, version Version, pair Pair) error {
	if err := cmp.Or(mayLabel(tx, version.Subject), pair.validate()); err != nil {
		return err
	}
	key := pair.key(version.VersionKey)
	if _, exists := tx.Records.Get(key); exists {
		return errcode.AlreadyExists.Errorf("Version %d already has the metadata %s=%s.", version.Number, pair.Key, pair.Value)
	}
	if len(Metadata(tx.View, version)) >= maxPairs {
		return errcode.TooManyItems.Errorf(
			"Version %d has the %d pairs of metadata that it may have. Remove one first.", version.Number, maxPairs)
	}
	tx.Records.Put(key, storage.Record{Value: model.Encode(tx.Records.Now().UnixMilli())})
	return nil
}

// RemoveMetadata takes a pair from a version.
func RemoveMetadata(tx *registry.Tx, version Version, pair Pair) error {
	if err := cmp.Or(mayLabel(tx, version.Subject), pair.validate()); err != nil {
		return err
	}
	key := pair.key(version.VersionKey)
	if _, exists := tx.Records.Get(key); !exists {
		return errcode.NotDeclared.Errorf("Version %d has no metadata %s=%s. Query its metadata to see what it has.",
			version.Number, pair.Key, pair.Value)
	}
	tx.Records.Delete(key)
	return nil
}

// revertMetadata passes over a pair whose version is gone, which a later one with that number must not find.
func revertMetadata(tx *registry.Tx, e registry.Edit) error {
	if err := mayLabel(tx, e.Scope()); err != nil {
		return err
	}
	key := versionAt(e.Key)
	_, isVersion := tx.Records.Version(key)
	if _, isFailure := failureAt(tx.View, key); isVersion || isFailure {
		putBack(tx, e)
	}
	return nil
}

func describeMetadata(_ *registry.View, e registry.Edit) registry.Description {
	format := "added the Glue metadata %s=%s to version %d of %s"
	if e.After == nil {
		format = "removed the Glue metadata %s=%s from version %d of %s"
	}
	pair := pairAt(e.Key)
	number := versionAt(e.Key).Number
	return registry.Description{Summary: fmt.Sprintf(format, pair.Key, pair.Value, number, registry.Describe(e.Scope())), Version: number}
}
