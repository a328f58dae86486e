package keys

import (
	"cmp"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// The functions in this file mirror another registry, which has applied the
// rules. They check no permission.

// AdoptKEK stores a KEK as it was found. A zero time means now.
func AdoptKEK(tx *registry.Tx, kek model.KEK) {
	kek.Time = cmp.Or(kek.Time, tx.Records.Now().UnixMilli())
	tx.Records.Put(storage.KindKEK.Key(kek.Name), storage.Record{Value: model.Encode(kek)})
}

// AdoptDEK stores a DEK as it was found. A zero time means now.
func AdoptDEK(tx *registry.Tx, dek model.DEK) {
	material := tx.Records.PutBlob(storage.Blob{dek.Material})
	dek.Material, dek.Time = "", cmp.Or(dek.Time, tx.Records.Now().UnixMilli())
	tx.Records.Put(DEKKey(dek), storage.Record{Value: model.Encode(dek), Blob: material})
}

// LoadDEK is [DEKOf] with the material.
func LoadDEK(v *registry.View, record storage.Record) model.DEK {
	dek := DEKOf(record)
	blob, _ := v.Records.Blob(record.Blob)
	dek.Material = strings.Join(blob, "")
	return dek
}
