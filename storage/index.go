package storage

import (
	"cmp"
	"encoding/hex"
	"iter"
	"strings"
)

// Holder is a version that has a schema id. It is read from an index, and so has only a
// few of the fields of a [Version].
type Holder struct {
	VersionKey
	ID      int32
	Deleted bool
	// Revision is that of the version's last write.
	Revision uint64
}

// Identity is a schema id that at least one version has, and the schema's content.
type Identity struct {
	Context string
	ID      int32
	Content Digest
	// Revision is that of the last write of a live version with the id. If no such
	// version was ever live, it is that of the first write.
	Revision uint64
}

// Subjects lists the subjects of one context whose names start with a prefix,
// sorted, each with whether it has a live version.
func (s *Snapshot) Subjects(context, prefix string) iter.Seq2[Subject, bool] {
	qualified := string(NewSubject(context, prefix))
	all := under(indexSubject.Key().Starting(qualified))
	spans := []span{all}
	if context == DefaultContext && strings.HasPrefix(":.", prefix) {
		// The subjects of other contexts start with ":.", and so sort into the middle
		// of the default context's. Skip them, except for those that start with ":.:",
		// which are the default context's own.
		others := under(indexSubject.Key().Starting(":."))
		spans = []span{
			{from: all.from, to: others.from},
			under(others.from.Starting(":")),
			{from: others.to, to: all.to},
		}
	}
	return s.subjectsIn(spans)
}

// AllSubjects lists the subjects of every context, sorted by qualified name,
// each with whether it has a live version.
func (s *Snapshot) AllSubjects() iter.Seq2[Subject, bool] {
	return s.subjectsIn([]span{under(indexSubject.Key())})
}

// SubjectsAfter is the part of [Snapshot.AllSubjects] that sorts after a subject,
// which need not exist.
func (s *Snapshot) SubjectsAfter(subject Subject) iter.Seq2[Subject, bool] {
	after := span{
		from: under(indexSubject.Key(string(subject))).to,
		to:   under(indexSubject.Key()).to,
	}
	return s.subjectsIn([]span{after})
}

func (s *Snapshot) subjectsIn(spans []span) iter.Seq2[Subject, bool] {
	return func(yield func(Subject, bool) bool) {
		for _, within := range spans {
			for key, e := range s.table.scan(within, ascending) {
				name, _ := cutPart(string(key[1:]))
				if !yield(Subject(name), flagged(e.Record)) {
					return
				}
			}
		}
	}
}

// Subject reports whether a subject has any version, and whether one is live.
func (s *Snapshot) Subject(subject Subject) (exists, live bool) {
	e, exists := s.table.get(indexSubject.Key(string(subject)))
	return exists, flagged(e.Record)
}

// Holders lists the versions that have an id, sorted by subject and number.
func (s *Snapshot) Holders(context string, id int32) iter.Seq[Holder] {
	return s.holdersUnder(indexHolder.Key(context, NumberPart(id)))
}

// HoldersIn lists one subject's versions that have an id, by number.
func (s *Snapshot) HoldersIn(subject Subject, id int32) iter.Seq[Holder] {
	return s.holdersUnder(indexHolder.Key(subject.Context(), NumberPart(id), string(subject)))
}

// Referrers lists the versions that refer to a target, sorted by context and id.
func (s *Snapshot) Referrers(target VersionKey) iter.Seq[Holder] {
	return s.holdersUnder(indexReferrer.Key(string(target.Subject), NumberPart(target.Number)))
}

// holdersUnder reads keys that end in an id, a subject and a number.
func (s *Snapshot) holdersUnder(prefix Key) iter.Seq[Holder] {
	return func(yield func(Holder) bool) {
		for key, e := range s.table.scan(under(prefix), ascending) {
			parts := key.Parts()
			parts = parts[len(parts)-3:]
			id, subject, number := parts[0], parts[1], parts[2]
			holder := Holder{
				VersionKey: VersionKey{Subject: Subject(subject), Number: partNumber(number)},
				ID:         partNumber(id),
				Deleted:    flagged(e.Record),
				Revision:   e.revision,
			}
			if !yield(holder) {
				return
			}
		}
	}
}

// Identities lists the ids whose content has a GUID, sorted by context and id.
func (s *Snapshot) Identities(guid GUID) iter.Seq[Identity] {
	return func(yield func(Identity) bool) {
		prefix := indexGUID.Key(hex.EncodeToString(guid[:]))
		for key, e := range s.table.scan(under(prefix), ascending) {
			parts := key.Parts() // GUID, context, id
			identity := Identity{Context: parts[1], ID: partNumber(parts[2]), Revision: e.revision}
			copy(identity.Content[:], e.Value)
			if !yield(identity) {
				return
			}
		}
	}
}

// flag encodes the boolean that an index entry starts with: "live" for a subject, and
// "deleted" for a holder or a referrer.
func flag(set bool) string { return string(appendBool(nil, set)) }

// flagged reads the boolean that flag wrote.
func flagged(r Record) bool { return r.Value != "" && r.Value[0] != 0 }

// edit changes one record in a table and brings the indexes up to date.
func edit(t *overlay, e Edit) {
	t.set(e.Key, e.After)
	if e.Key.Kind() != KindVersion {
		return
	}
	var before, after *Version
	if e.Before != nil {
		before = new(e.Before.Version(e.Key))
		unindex(t, before)
	}
	if e.After != nil {
		after = new(e.After.Version(e.Key))
		index(t, after)
	}
	if before != nil && !stillHeld(t, before) {
		t.set(guidKey(before), nil)
	}
	indexLiveness(t, before, after)
}

func holderKey(v *Version) Key {
	return indexHolder.Key(v.Subject.Context(), NumberPart(v.ID), string(v.Subject), NumberPart(v.Number))
}

func guidKey(v *Version) Key {
	return indexGUID.Key(hex.EncodeToString(v.GUID[:]), v.Subject.Context(), NumberPart(v.ID))
}

func referrerKey(v *Version, target VersionKey) Key {
	return indexReferrer.Key(string(target.Subject), NumberPart(target.Number),
		v.Subject.Context(), NumberPart(v.ID), string(v.Subject), NumberPart(v.Number))
}

// index adds a version to the indexes of holders, GUIDs and referrers.
func index(t *overlay, v *Version) {
	t.set(holderKey(v), &Record{Value: flag(v.Deleted) + string(v.Content[:])})
	// A soft delete leaves the GUID's entry alone, so that [Identity.Revision] stays.
	key := guidKey(v)
	if !v.Deleted || !has(t, key) {
		t.set(key, &Record{Value: string(v.Content[:])})
	}
	for _, target := range v.References {
		t.set(referrerKey(v, target), &Record{Value: flag(v.Deleted)})
	}
}

// unindex removes a version from the indexes of holders and referrers. Its GUID entry may
// be shared with other versions, so edit decides about that.
func unindex(t *overlay, v *Version) {
	t.set(holderKey(v), nil)
	for _, target := range v.References {
		t.set(referrerKey(v, target), nil)
	}
}

func has(t table, key Key) bool {
	_, ok := t.get(key)
	return ok
}

// stillHeld reports whether some version has the id and content that v had.
//
// It scans backwards because a purge removes versions in ascending order. A forward
// scan would step over all the entries that the purge has just removed.
func stillHeld(t table, v *Version) bool {
	holders := indexHolder.Key(v.Subject.Context(), NumberPart(v.ID))
	for _, e := range t.scan(under(holders), descending) {
		if e.Value[1:] == string(v.Content[:]) {
			return true
		}
	}
	return false
}

// indexLiveness updates a subject's index entry, which says whether the subject has
// a live version, after one version has changed. The entry is written only when it
// changes, which saves most registrations a page write.
func indexLiveness(t *overlay, before, after *Version) {
	changed := cmp.Or(after, before)
	if changed == nil {
		return
	}
	key := indexSubject.Key(string(changed.Subject))
	old, existed := t.get(key)
	wasLive := flagged(old.Record)

	live := wasLive
	switch {
	case after != nil && !after.Deleted:
		live = true
	case wasLive && before != nil && !before.Deleted:
		// A live version is gone, and it may have been the last.
		live = anyVersion(t, changed.Subject, true)
	}

	switch {
	case after == nil && !live && !anyVersion(t, changed.Subject, false):
		t.set(key, nil)
	case !existed || live != wasLive:
		t.set(key, &Record{Value: flag(live)})
	}
}

// anyVersion reports whether a subject has a version, or with liveOnly a live one.
func anyVersion(t table, subject Subject, liveOnly bool) bool {
	for v := range scanVersions(t, subject, descending) {
		if !liveOnly || !v.Deleted {
			return true
		}
	}
	return false
}
