package sources

import (
	"encoding/hex"
	"fmt"
	"strconv"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// Kind declares the records of sources. The history shows only those that were written apart
// from their version. An undo skips them, because a source is erased when it is replaced.
// A migration does not copy them.
var Kind = &registry.Kind{
	ID:       storage.KindSource,
	Name:     "source",
	Scope:    registry.ScopeInKey,
	MayRead:  registry.MayReadScope,
	Describe: describe,
	Undo:     registry.Always(registry.UndoSkips),
	Prefix:   func(subject registry.Subject) storage.Key { return storage.KindSource.Key(string(subject)) },
	Hidden:   func(e storage.Edit) bool { return e.After == nil || !model.Decode[stored](e.After.Value).Later },
}

// stored is the value of a source's record. All that the author wrote, even the names of the
// files, is in the record's blob, which a permanent delete erases.
type stored struct {
	// Of is the digest of the version's content. An import can give a version other content,
	// and the source is then ignored.
	Of string `json:"of"`
	// Sent is the digest of the text that the source gives, and Normalize is set if the
	// registration asked for that text to be normalized.
	Sent      string `json:"sent"`
	Normalize bool   `json:"normalize,omitzero"`
	// Later is set if the source was not written together with its version.
	Later bool `json:"later,omitzero"`
}

// blobHeader counts the parts of a blob that come before the paths and texts.
const blobHeader = 2

func keyOf(version storage.VersionKey) storage.Key {
	return storage.KindSource.Key(string(version.Subject), storage.NumberPart(version.Number))
}

// blob has the language and the entry, and then the path and the text of each file.
func (s Source) blob() storage.Blob {
	blob := storage.Blob{s.Language, s.Entry}
	for _, doc := range s.documents() {
		blob = append(blob, doc.Path, doc.Text)
	}
	return blob
}

func contentDigest(v *registry.View, version registry.Version) string {
	record, _ := v.Records.Version(version.VersionKey)
	return hex.EncodeToString(record.Content[:])
}

func textDigest(text string) string {
	digest := storage.Blob{text}.Digest()
	return hex.EncodeToString(digest[:])
}

func store(tx *registry.Tx, version registry.Version, source Source, value stored) {
	value.Of = contentDigest(tx.View, version)
	tx.Records.Put(keyOf(version.VersionKey), storage.Record{Value: model.Encode(value), Blob: tx.Records.PutBlob(source.blob())})
}

// find reads the record of a version's source, without its blob.
func find(v *registry.View, version registry.Version) (value stored, blob storage.Digest, ok bool) {
	record, ok := v.Records.Get(keyOf(version.VersionKey))
	if !ok {
		return stored{}, storage.Digest{}, false
	}
	value = model.Decode[stored](record.Value)
	return value, record.Blob, value.Of == contentDigest(v, version)
}

func load(v *registry.View, version registry.Version) (Source, bool) {
	_, digest, ok := find(v, version)
	if !ok {
		return Source{}, false
	}
	blob, ok := v.Records.Blob(digest)
	if !ok { // This is a read of the past, and the source has been replaced since.
		return Source{}, false
	}
	files := blob[blobHeader:]
	source := Source{Language: blob[0], Entry: blob[1], Path: files[0], Text: files[1]}
	for i := 2; i < len(files); i += 2 {
		source.Imports = append(source.Imports, Import{Path: files[i], Text: files[i+1]})
	}
	return source, true
}

// BeforePurge is the [registry.PurgeHook] that erases sources with their versions.
func BeforePurge(tx *registry.Tx, _ registry.Subject, versions []storage.VersionKey) error {
	for _, version := range versions {
		tx.Records.Delete(keyOf(version))
	}
	return nil
}

func describe(_ *registry.View, e registry.Edit) registry.Description {
	number, _ := strconv.ParseInt(e.Key.Parts()[1], 16, 32)
	summary := fmt.Sprintf("updated the source of version %d of %s", number, registry.Describe(e.Scope()))
	return registry.Description{Summary: summary, Version: int32(number)}
}
