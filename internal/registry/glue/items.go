package glue

import (
	"cmp"
	"errors"
	"fmt"
	"maps"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// This file and items_version.go have the records in the form in which a migration carries them.

// Kinds lists the kinds of this package's records.
func Kinds() []storage.Kind {
	return []storage.Kind{
		storage.KindGlueEntry, storage.KindGlueVersion, storage.KindGlueFailure, storage.KindGlueMetadata, storage.KindGlueUUID,
	}
}

// EntryItem is what Glue knows about a registry or a schema, as a [registry.Item]. Its members are those of the record.
type EntryItem struct {
	Scope       string            `json:"scope"`
	Description string            `json:"description,omitempty"`
	Tags        map[string]string `json:"tags,omitempty"`
	Created     int64             `json:"created,omitzero"`
	Updated     int64             `json:"updated,omitzero"`
	Format      string            `json:"format,omitempty"`
	First       int64             `json:"first,omitzero"`
	Checkpoint  int32             `json:"checkpoint,omitzero"`
	Disabled    bool              `json:"disabled,omitzero"`
}

func exportEntry(_ *registry.View, key storage.Key, record storage.Record) (registry.Item, error) {
	e := decodeEntry(&record)
	return &EntryItem{
		Scope:       key.Parts()[0],
		Description: e.Description,
		Tags:        e.Tags,
		Created:     e.Created,
		Updated:     e.Updated,
		Format:      e.Format,
		First:       e.First,
		Checkpoint:  e.Checkpoint,
		Disabled:    e.Disabled,
	}, nil
}

func (it *EntryItem) entry() entry {
	return entry{
		Description: it.Description,
		Tags:        it.Tags,
		Created:     it.Created,
		Updated:     it.Updated,
		Format:      it.Format,
		First:       it.First,
		Checkpoint:  it.Checkpoint,
		Disabled:    it.Disabled,
	}
}

// Key implements [registry.Item].
func (it *EntryItem) Key() storage.Key { return entryKey(it.Owner()) }

// Owner implements [registry.Item].
func (it *EntryItem) Owner() registry.Subject { return registry.Subject(it.Scope) }

// Describe implements [registry.Item].
func (it *EntryItem) Describe() string {
	return "the Glue settings of " + registry.Describe(it.Owner())
}

// Outline implements [registry.Item].
func (it *EntryItem) Outline() string {
	return fmt.Sprintf("the description %.80q, the tags %.200s, the checkpoint %d and DISABLED %t",
		it.Description, model.Encode(it.Tags), max(it.Checkpoint, 1), it.Disabled)
}

// Canonicalize implements [registry.Item].
func (it *EntryItem) Canonicalize() error {
	it.Scope = string(registry.ParseSubject(it.Scope))
	if registry.ContextScope(it.Owner()) == registry.Everywhere || it.Checkpoint < 0 {
		return errors.New("its context is reserved, or its checkpoint is negative")
	}
	if it.Format != "" {
		return cmp.Or(checkFormat(it.Format), it.entry().validate())
	}
	return it.entry().validate()
}

// Same implements [registry.Item].
func (it *EntryItem) Same(other registry.Item) bool {
	o := other.(*EntryItem)
	sameLabels := it.Description == o.Description && maps.Equal(it.Tags, o.Tags)
	sameStart := it.Format == o.Format && it.First == o.First
	return sameLabels && sameStart && it.Checkpoint == o.Checkpoint && it.Disabled == o.Disabled
}

// Import implements [registry.Item].
func (it *EntryItem) Import(tx *registry.Tx) error {
	e := it.entry()
	e.Updated = cmp.Or(e.Updated, tx.Records.Now().UnixMilli())
	tx.Records.Put(it.Key(), storage.Record{Value: model.Encode(e)})
	return nil
}

// Remove implements [registry.Item].
func (it *EntryItem) Remove(tx *registry.Tx) error {
	tx.Records.Delete(it.Key())
	return nil
}
