// Package tables reads the history of a subject's lakehouse table from the store.
// A table's column ids follow from all the versions that it ever had, so a purged
// version leaves its outline behind.
package tables

import (
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/table"
	"github.com/schemaregistry/schema-registry/storage"
)

// A purged version leaves a record, keyed by its subject and its place (its index)
// in the history. Versions only ever join a history at its end, so a place never
// changes. The versions that still exist fill the other places in order.
//
//	KindColumns, subject, place: [mark] | blob of its outline

// entry is one place in a subject's history. A purged version has only its key, id
// and time, and its Content is the blob of its outline.
type entry struct {
	storage.Version
	purged bool
}

// mark identifies a purged version, so that it regains its place in the history if
// an undo brings it back. The number alone would not do, since it can be used again.
type mark struct {
	Number int32 `json:"version"`
	ID     int32 `json:"id"`
	Time   int64 `json:"ts"`
}

func markOf(v storage.Version) mark {
	return mark{Number: v.Number, ID: v.ID, Time: v.Time.UnixMilli()}
}

func placeKey(subject registry.Subject, place int) storage.Key {
	return storage.KindColumns.Key(string(subject), storage.NumberPart(int32(place)))
}

// entries merges a subject's stored versions with the records of its purged ones,
// in the order in which they were registered.
func entries(records *storage.Snapshot, subject registry.Subject) []entry {
	var all []entry
	stored := slices.Collect(records.Versions(subject))
	takeStored := func() {
		all = append(all, entry{Version: stored[0]})
		stored = stored[1:]
	}
	for key, record := range records.Scan(storage.KindColumns.Key(string(subject))) {
		// Stored versions fill the places before this purged one.
		for len(stored) > 0 && placeKey(subject, len(all)) < key {
			takeStored()
		}
		purged := model.Decode[mark](record.Value)
		broughtBack := len(stored) > 0 && markOf(stored[0]) == purged
		if broughtBack {
			takeStored()
			continue
		}
		version := storage.Version{
			VersionKey: storage.VersionKey{Subject: subject, Number: purged.Number},
			ID:         purged.ID,
			Time:       time.UnixMilli(purged.Time),
			Deleted:    true,
			Content:    record.Blob,
		}
		all = append(all, entry{Version: version, purged: true})
	}
	for len(stored) > 0 {
		takeStored()
	}
	return all
}

// BeforePurge is the registry's hook: it keeps the outlines of versions that
// are about to lose their text. When the last version goes, the outlines go too,
// so a new subject of that name is a new table.
func BeforePurge(tx *registry.Tx, subject registry.Subject, keys []storage.VersionKey) error {
	all := entries(tx.View.Records, subject)
	purging := make(map[storage.VersionKey]bool, len(keys))
	for _, key := range keys {
		purging[key] = true
	}
	survives := func(e entry) bool { return !e.purged && !purging[e.VersionKey] }
	if !slices.ContainsFunc(all, survives) {
		for place := range all {
			tx.Records.Delete(placeKey(subject, place))
		}
		return nil
	}
	for place, e := range all {
		if e.purged || !purging[e.VersionKey] {
			continue
		}
		outline, err := outlineOf(tx.View, e.Version)
		if err != nil {
			return err
		}
		tx.Records.Put(placeKey(subject, place), storage.Record{
			Value: model.Encode(markOf(e.Version)),
			Blob:  tx.Records.PutBlob(storage.Blob{outline}),
		})
	}
	return nil
}

// outlineOf is the encoded outline of a version, or empty if it has none.
func outlineOf(v *registry.View, record storage.Version) (string, error) {
	schema, err := skipUnparsable(v.ParseRecord(record))
	if schema == nil {
		return "", err
	}
	key := storage.Blob{"outline", string(record.Key()), string(record.Content[:])}
	return registry.Remember(v, key.Digest(), func() (string, error) {
		return table.Outline(schema), nil
	})
}

// skipUnparsable turns a migrated text that cannot be parsed into a nil schema
// without an error. No sink can have written that version to a table.
func skipUnparsable(schema compat.Schema, err error) (compat.Schema, error) {
	if errors.Is(err, errcode.InvalidSchema) {
		return nil, nil
	}
	return schema, err
}

// parser parses a stored version, with or without a check of the caller's grants.
type parser func(storage.Version) (compat.Schema, error)

// load parses the entries into a history. It also returns a key that changes
// whenever the history does, for remembering checks against it.
func load(v *registry.View, all []entry, parse parser) (history table.History, key string, err error) {
	var parts storage.Blob
	for _, e := range all {
		version := table.Version{Number: int(e.Number), Deleted: e.Deleted}
		if !e.purged {
			version.Schema, err = skipUnparsable(parse(e.Version))
			if err != nil {
				return nil, "", err
			}
		} else if blob, ok := v.Records.Blob(e.Content); ok {
			version.Outline = blob[0]
		}
		history = append(history, version)
		parts = append(parts, storage.NumberPart(e.Number), string(e.Content[:]), strconv.FormatBool(e.Deleted))
	}
	digest := parts.Digest()
	return history, string(digest[:]), nil
}

// ApplyPolicy adds a policy's demands to the terms of a verdict. Each table format
// that it names must be able to take the schema after all of the subject's versions,
// including the deleted and purged ones.
func ApplyPolicy(v *registry.View, subject registry.Subject, terms *check.Terms, policy model.Policy) error {
	var historyKey string
	before := len(terms.Checks)
	err := table.ApplyPolicy(terms, policy, func() (history table.History, err error) {
		history, historyKey, err = load(v, entries(v.Records, subject), v.ParseRecord)
		return history, err
	})
	// The new checks depend on the history, so their keys must cover it.
	for i := before; i < len(terms.Checks); i++ {
		terms.Checks[i].Key += historyKey
	}
	return err
}

// Read gives a subject's history up to a version, or the [registry.Latest], to a
// caller who may read the subject and all that it refers to.
func Read(v *registry.View, subject registry.Subject, number int32) (registry.Subject, table.History, error) {
	const includeDeleted = true
	last, err := v.Version(subject, number, includeDeleted)
	if err != nil {
		return "", nil, err
	}
	if _, err := v.Parse(last); err != nil {
		return "", nil, err
	}
	all := entries(v.Records, last.Subject)
	end := slices.IndexFunc(all, func(e entry) bool { return !e.purged && e.Number == last.Number })
	history, _, err := load(v, all[:end+1], func(record storage.Version) (compat.Schema, error) {
		version, err := v.Load(record)
		if err != nil {
			return nil, err
		}
		return v.Parse(version)
	})
	if err == nil {
		markRetracted(v.Records, all, history)
	}
	return last.Subject, history, err
}

// markRetracted flags the versions that were taken back: those that had already been
// deleted when the next version that stayed was registered. It reads the store as it
// was at that time, so a later delete does not change the answer.
func markRetracted(records *storage.Snapshot, all []entry, history table.History) {
	var standing []int // A stack of the places that are not retracted so far.
	for i := range history {
		for len(standing) > 0 {
			top := standing[len(standing)-1]
			if !all[top].deletedBefore(all[i], records) {
				break
			}
			history[top].Retracted = true
			standing = standing[:len(standing)-1]
		}
		standing = append(standing, i)
	}
}

// in finds the entry's version in a snapshot. Another version that has the same
// number there does not count.
func (e entry) in(records *storage.Snapshot) (storage.Version, bool) {
	version, found := records.Version(e.VersionKey)
	return version, found && markOf(version) == markOf(e.Version)
}

// deletedBefore reports whether a version had been deleted when a later one
// was registered.
func (e entry) deletedBefore(later entry, records *storage.Snapshot) bool {
	if !e.Deleted {
		return false
	}
	for _, revision := range records.Touched(later.Key()) {
		then, err := records.AsOf(revision)
		if err != nil {
			break
		}
		if _, registered := later.in(then); registered {
			was, found := e.in(then)
			return !found || was.Deleted
		}
	}
	return false
}
