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

// A purged version leaves a record under its subject and its place in the
// history. Versions only ever join a history at its end, so a place never
// changes, and the versions that still exist fill the other places in order.
//
//	KindColumns, subject, place: [mark] | blob of its outline

// entry is one place in a subject's history. Of a purged version only the key
// and the mark are set, and Content is the blob of its outline.
type entry struct {
	storage.Version
	purged bool
}

// mark knows a purged version again, which an undo may put back in its place.
type mark struct {
	Number int32 `json:"version"`
	ID     int32 `json:"id"`
	Time   int64 `json:"ts"`
}

func markOf(v storage.Version) mark { return mark{v.Number, v.ID, v.Time.UnixMilli()} }

func placeKey(subject registry.Subject, place int) storage.Key {
	return storage.KindColumns.Key(string(subject), storage.NumberPart(int32(place)))
}

func entries(records *storage.Snapshot, subject registry.Subject) (all []entry) {
	present := slices.Collect(records.Versions(subject))
	for key, record := range records.Scan(storage.KindColumns.Key(string(subject))) {
		for len(present) > 0 && placeKey(subject, len(all)) < key {
			all, present = append(all, entry{Version: present[0]}), present[1:]
		}
		was := model.Decode[mark](record.Value)
		if len(present) > 0 && markOf(present[0]) == was {
			all, present = append(all, entry{Version: present[0]}), present[1:]
			continue
		}
		purged := storage.Version{ID: was.ID, Time: time.UnixMilli(was.Time), Deleted: true, Content: record.Blob}
		purged.Subject, purged.Number = subject, was.Number
		all = append(all, entry{purged, true})
	}
	for _, version := range present {
		all = append(all, entry{Version: version})
	}
	return all
}

// BeforePurge is the registry's hook: it keeps the outlines of versions that
// are about to lose their text. When the last version goes, they all do, and a
// new subject of that name is a new table.
func BeforePurge(tx *registry.Tx, subject registry.Subject, doomed []storage.VersionKey) error {
	all := entries(tx.View.Records, subject)
	goes := make(map[storage.VersionKey]bool, len(doomed))
	for _, key := range doomed {
		goes[key] = true
	}
	if !slices.ContainsFunc(all, func(e entry) bool { return !e.purged && !goes[e.VersionKey] }) {
		for place := range all {
			tx.Records.Delete(placeKey(subject, place))
		}
		return nil
	}
	for place, e := range all {
		if e.purged || !goes[e.VersionKey] {
			continue
		}
		outline, err := remains(tx.View, e.Version)
		if err != nil {
			return err
		}
		tx.Records.Put(placeKey(subject, place), storage.Record{Value: model.Encode(markOf(e.Version)), Blob: tx.Records.PutBlob(storage.Blob{outline})})
	}
	return nil
}

// remains is the encoded outline of a version, or empty if it has none.
func remains(v *registry.View, record storage.Version) (string, error) {
	schema, err := readable(v.ParseRecord(record))
	if schema == nil {
		return "", err
	}
	key := storage.Blob{"outline", string(record.Key()), string(record.Content[:])}
	return registry.Remember(v, key.Digest(), func() (string, error) {
		return table.Outline(schema), nil
	})
}

// readable passes over a migrated text that cannot be parsed, which no sink can
// have read either.
func readable(schema compat.Schema, err error) (compat.Schema, error) {
	if errors.Is(err, errcode.InvalidSchema) {
		return nil, nil
	}
	return schema, err
}

// load reads a history, and a text that covers it.
func load(v *registry.View, all []entry, parse func(storage.Version) (compat.Schema, error)) (h table.History, key string, err error) {
	var parts storage.Blob
	for _, e := range all {
		version := table.Version{Number: int(e.Number), Deleted: e.Deleted}
		if !e.purged {
			if version.Schema, err = readable(parse(e.Version)); err != nil {
				return nil, "", err
			}
		} else if blob, ok := v.Records.Blob(e.Content); ok {
			version.Outline = blob[0]
		}
		h = append(h, version)
		parts = append(parts, storage.NumberPart(e.Number), string(e.Content[:]), strconv.FormatBool(e.Deleted))
	}
	digest := parts.Digest()
	return h, string(digest[:]), nil
}

// ApplyPolicy adds a policy's demands to the terms of a verdict. Its tables must
// take the schema after all that the subject has ever had.
func ApplyPolicy(v *registry.View, subject registry.Subject, terms *check.Terms, policy model.Policy) error {
	var historyKey string
	before := len(terms.Checks)
	err := table.ApplyPolicy(terms, policy, func() (h table.History, err error) {
		h, historyKey, err = load(v, entries(v.Records, subject), v.ParseRecord)
		return h, err
	})
	for i := before; i < len(terms.Checks); i++ {
		terms.Checks[i].Key += historyKey
	}
	return err
}

// Read gives a subject's history up to a version, or the [registry.Latest], to a
// caller who may read the subject and all that it refers to.
func Read(v *registry.View, subject registry.Subject, number int32) (registry.Subject, table.History, error) {
	last, err := v.Version(subject, number, true)
	if err != nil {
		return "", nil, err
	}
	if _, err := v.Parse(last); err != nil {
		return "", nil, err
	}
	all := entries(v.Records, last.Subject)
	end := slices.IndexFunc(all, func(e entry) bool { return !e.purged && e.Number == last.Number })
	h, _, err := load(v, all[:end+1], func(record storage.Version) (compat.Schema, error) {
		version, err := v.Load(record)
		if err != nil {
			return nil, err
		}
		return v.Parse(version)
	})
	if err == nil {
		markRetracted(v.Records, all, h)
	}
	return last.Subject, h, err
}

// markRetracted finds the versions that were deleted before the next that stayed
// was registered. It asks the past, so no later delete changes the answer.
func markRetracted(records *storage.Snapshot, all []entry, h table.History) {
	var standing []int
	for i := range h {
		for len(standing) > 0 && all[standing[len(standing)-1]].goneBefore(all[i], records) {
			h[standing[len(standing)-1]].Retracted, standing = true, standing[:len(standing)-1]
		}
		standing = append(standing, i)
	}
}

// in finds the version in a snapshot, where its number may be another's.
func (e entry) in(records *storage.Snapshot) (storage.Version, bool) {
	version, found := records.Version(e.VersionKey)
	return version, found && markOf(version) == markOf(e.Version)
}

// goneBefore reports whether a version had been deleted when a later one came.
func (e entry) goneBefore(later entry, records *storage.Snapshot) bool {
	if !e.Deleted {
		return false
	}
	for _, revision := range records.Touched(later.Key()) {
		then, err := records.AsOf(revision)
		if err != nil {
			break
		}
		if _, came := later.in(then); came {
			was, found := e.in(then)
			return !found || was.Deleted
		}
	}
	return false
}
