package registry

import (
	"encoding/hex"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/storage"
)

// The history keeps each config that a scope ever had, three times over. So a large
// member of a config, such as its default metadata, is stored once as a blob, and the
// config's record has only its digest:
//
//	{"compatibilityLevel":"FULL","defaultMetadata":{"blob":"9f86d0..."}}
//
// The first release stored every config whole. Such a record is read as it is, and takes
// the new form with its next change.

// ValueKind declares the records that hold those blobs. They are never removed, so that
// the history can always show a config and put it back.
var ValueKind = &Kind{
	ID:       storage.KindValue,
	Name:     "value",
	Scope:    ScopeEverywhere,
	MayRead:  MayReadScope,
	Describe: DescribeByKey,
	Undo:     Always(UndoSkips),
	Hidden:   func(storage.Edit) bool { return true },
}

const (
	// largeValue is the size of JSON above which a member becomes a blob.
	largeValue = 2 << 10
	// A digest stands between these. No value of a config has a key "blob" at its top.
	digestPrefix = `{"blob":"`
	digestSuffix = `"}`
)

// putConfig writes a scope's config, given as JSON.
func (tx *Tx) putConfig(scope Subject, config string) {
	key := ConfigKey(scope)
	if stored, ok := tx.Records.Get(key); ok && tx.configJSON(stored) == config {
		return // Another form of the same config would be a change that shows nothing.
	}
	if len(config) > largeValue && !tx.registry.wholeConfigs {
		config = mapMembers(config, tx.storeIfLarge)
	}
	tx.Records.Put(key, storage.Record{Value: config})
}

// storeIfLarge stores a large value as a blob, and returns what stands for it.
func (tx *Tx) storeIfLarge(value string) string {
	if len(value) <= largeValue {
		return value
	}
	digest := tx.Records.PutBlob(storage.Blob{value})
	name := hex.EncodeToString(digest[:])
	tx.Records.Put(storage.KindValue.Key(name), storage.Record{Blob: digest})
	return digestPrefix + name + digestSuffix
}

// configJSON is the config in a record, with all its values in place.
func (v *View) configJSON(record storage.Record) string {
	if !strings.Contains(record.Value, digestPrefix) {
		return record.Value
	}
	return mapMembers(record.Value, v.loadIfLarge)
}

// loadIfLarge undoes [Tx.storeIfLarge].
func (v *View) loadIfLarge(value string) string {
	name, isDigest := strings.CutPrefix(value, digestPrefix)
	if !isDigest {
		return value
	}
	var digest storage.Digest
	_, err := hex.Decode(digest[:], []byte(strings.TrimSuffix(name, digestSuffix)))
	blob, found := v.Records.Blob(digest)
	if err != nil || !found {
		panic("a config's value " + value + " is missing") // It was stored no later than the config.
	}
	return blob[0]
}

// mapMembers replaces the value of each member of an object that [model.Encode] wrote,
// and keeps the members' order.
func mapMembers(object string, convert func(value string) string) string {
	decoder := jsontext.NewDecoder(strings.NewReader(object))
	next := func() string {
		value, err := decoder.ReadValue()
		if err != nil {
			panic(err) // As in [model.Decode], a record cannot hold invalid JSON.
		}
		return string(value)
	}
	_, _ = decoder.ReadToken() // the opening brace
	var members []string
	for decoder.PeekKind() != '}' {
		name := next()
		members = append(members, name+":"+convert(next()))
	}
	return "{" + strings.Join(members, ",") + "}"
}

// decodeConfig reads a config's record. The zero record gives the empty config.
func (v *View) decodeConfig(record storage.Record) model.Config {
	return model.Decode[model.Config](v.configJSON(record))
}
