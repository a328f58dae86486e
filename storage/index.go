package storage

import (
	"encoding/hex"
	"iter"
	"strings"
)

// Holder is a version as the indexes know it.
type Holder struct {
	VersionKey
	ID      int32
	Deleted bool
	// Revision is that of the version's last write.
	Revision uint64
}

// Identity is an id that has a holder, and the content behind it.
type Identity struct {
	Context string
	ID      int32
	Content Digest
	// Revision is that of the last write of a live holder, or of the first.
	Revision uint64
}

// Subjects lists the subjects of one context whose names start with a prefix,
// sorted, each with whether it has a live version.
func (s *Snapshot) Subjects(context, prefix string) iter.Seq2[Subject, bool] {
	all := under(indexSubject.Key().Starting(string(NewSubject(context, prefix))))
	spans := []span{all}
	if context == DefaultContext && strings.HasPrefix(":.", prefix) {
		// The other contexts' qualified names sort into the middle of this one.
		named := under(indexSubject.Key().Starting(":."))
		spans = []span{{all.from, named.from}, under(named.from.Starting(":")), {named.to, all.to}}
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
	return s.subjectsIn([]span{{under(indexSubject.Key(string(subject))).to, under(indexSubject.Key()).to}})
}

func (s *Snapshot) subjectsIn(spans []span) iter.Seq2[Subject, bool] {
	return func(yield func(Subject, bool) bool) {
		for _, within := range spans {
			for key, e := range s.table.scan(within, ascending) {
				if name, _ := cutPart(string(key[1:])); !yield(Subject(name), flagged(e.Record)) {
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
			at := VersionKey{Subject(parts[1]), partNumber(parts[2])}
			if !yield(Holder{at, partNumber(parts[0]), flagged(e.Record), e.revision}) {
				return
			}
		}
	}
}

// Identities lists the ids whose content has a GUID, sorted by context and id.
func (s *Snapshot) Identities(guid GUID) iter.Seq[Identity] {
	return func(yield func(Identity) bool) {
		for key, e := range s.table.scan(under(indexGUID.Key(hex.EncodeToString(guid[:]))), ascending) {
			parts := key.Parts()
			identity := Identity{Context: parts[1], ID: partNumber(parts[2]), Revision: e.revision}
			copy(identity.Content[:], e.Value)
			if !yield(identity) {
				return
			}
		}
	}
}

func flag(set bool) string { return string(appendBool(nil, set)) }

func flagged(r Record) bool { return r.Value != "" && r.Value[0] != 0 }

// edit changes one record in a table and brings the indexes up to date.
func edit(t editable, e Edit) {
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
	if before != nil && !held(t, before) {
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

func index(t editable, v *Version) {
	t.set(holderKey(v), &Record{Value: flag(v.Deleted) + string(v.Content[:])})
	if key := guidKey(v); !v.Deleted || !has(t, key) {
		t.set(key, &Record{Value: string(v.Content[:])})
	}
	for _, target := range v.References {
		t.set(referrerKey(v, target), &Record{Value: flag(v.Deleted)})
	}
}

func unindex(t editable, v *Version) {
	t.set(holderKey(v), nil)
	for _, target := range v.References {
		t.set(referrerKey(v, target), nil)
	}
}

func has(t table, key Key) bool {
	_, ok := t.get(key)
	return ok
}

// held reports whether some version has the id and content that v had. Purges
// run upwards, so it looks from the top and steps over none of their gaps.
func held(t table, v *Version) bool {
	for _, e := range t.scan(under(indexHolder.Key(v.Subject.Context(), NumberPart(v.ID))), descending) {
		if e.Value[1:] == string(v.Content[:]) {
			return true
		}
	}
	return false
}

// indexLiveness keeps a subject's entry. It is written only when it changes,
// which spares most registrations a page.
func indexLiveness(t editable, before, after *Version) {
	either := after
	if either == nil {
		either = before
	}
	if either == nil {
		return
	}
	key := indexSubject.Key(string(either.Subject))
	was, existed := t.get(key)
	live := after != nil && !after.Deleted
	if !live && flagged(was.Record) {
		live = before == nil || before.Deleted || anyVersion(t, either.Subject, true)
	}
	switch {
	case after == nil && !live && !anyVersion(t, either.Subject, false):
		t.set(key, nil)
	case !existed || live != flagged(was.Record):
		t.set(key, &Record{Value: flag(live)})
	}
}

func anyVersion(t table, subject Subject, liveOnly bool) bool {
	for v := range scanVersions(t, subject, descending) {
		if !liveOnly || !v.Deleted {
			return true
		}
	}
	return false
}
