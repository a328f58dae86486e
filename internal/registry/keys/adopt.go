package keys

import (
	"cmp"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// AdoptDEK stores a DEK without applying any rule or permission. A zero time means now.
// The key material goes into a blob, which a permanent delete erases from the history.
func AdoptDEK(tx *registry.Tx, dek model.DEK) {
	material := tx.Records.PutBlob(storage.Blob{dek.Material})
	dek.Material = ""
	dek.Time = cmp.Or(dek.Time, tx.Records.Now().UnixMilli())
	tx.Records.Put(DEKKey(dek), storage.Record{Value: model.Encode(dek), Blob: material})
}

// LoadDEK reads the DEK in a record, with its key material. It checks no permission.
func LoadDEK(v *registry.View, record storage.Record) model.DEK {
	dek := DEKOf(record)
	blob, _ := v.Records.Blob(record.Blob)
	dek.Material = strings.Join(blob, "")
	return dek
}
