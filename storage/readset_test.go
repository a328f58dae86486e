package storage

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"
)

// snapshotReads has a call of each method of a snapshot, by the method's name.
var snapshotReads = map[string]func(*Snapshot) any{
	"AllSubjects":  func(s *Snapshot) any { return maps.Collect(s.AllSubjects()) },
	"AsOf":         func(s *Snapshot) any { _, err := s.AsOf(50); return err },
	"Blob":         func(s *Snapshot) any { return fmt.Sprint(s.Blob(Blob{"text", "1"}.Digest())) },
	"Change":       func(s *Snapshot) any { _, ok := s.Change(50); return ok },
	"Context":      func(s *Snapshot) any { return s.Context(".3") },
	"ContextNames": func(s *Snapshot) any { return slices.Collect(s.ContextNames()) },
	"Contexts":     func(s *Snapshot) any { return slices.Collect(s.Contexts()) },
	"Count":        func(s *Snapshot) any { return s.Count() },
	"EverExisted":  func(s *Snapshot) any { return s.EverExisted("ab") },
	"EverHeld":     func(s *Snapshot) any { return slices.Collect(s.EverHeld("a", 1)) },
	"FileSize":     func(s *Snapshot) any { return s.FileSize() },
	"FirstContent": func(s *Snapshot) any { return fmt.Sprint(s.FirstContent(GUID{1})) },
	"Get":          func(s *Snapshot) any { return fmt.Sprint(s.Get(KindConfig.Key("a", NumberPart(9)))) },
	"Holders":      func(s *Snapshot) any { return slices.Collect(s.Holders(DefaultContext, 1)) },
	"HoldersIn":    func(s *Snapshot) any { return slices.Collect(s.HoldersIn("a", 2)) },
	"Identities":   func(s *Snapshot) any { return slices.Collect(s.Identities(GUID{1})) },

	"InternalRevision": func(s *Snapshot) any { return fmt.Sprint(s.InternalRevision(1000)) },
	"LastIDs":          func(s *Snapshot) any { return fmt.Sprint(s.LastIDs(Restoration{Revision: 1}, ".3")) },
	"NewestFirst":      func(s *Snapshot) any { return slices.Collect(s.NewestFirst("a\x01")) },
	"PublicRevision":   func(s *Snapshot) any { return s.PublicRevision(1000) },
	"Referrers":        func(s *Snapshot) any { return slices.Collect(s.Referrers(VersionKey{"a", 1})) },
	"Restorations":     func(s *Snapshot) any { return s.Restorations() },
	"Revision":         func(s *Snapshot) any { return s.Revision() },
	"RevisionAt":       func(s *Snapshot) any { return s.RevisionAt(time.Now().Add(time.Hour)) },
	"Scan":             func(s *Snapshot) any { return maps.Collect(s.Scan(KindConfig.Key().Starting("a"))) },
	"Subject":          func(s *Snapshot) any { return fmt.Sprint(s.Subject("\uFFFD")) },
	"Subjects":         func(s *Snapshot) any { return maps.Collect(s.Subjects(DefaultContext, "")) },
	"SubjectsAfter":    func(s *Snapshot) any { return maps.Collect(s.SubjectsAfter("a")) },
	"Touched":          func(s *Snapshot) any { return s.Touched(KindVersion.Key("ab")) },
	"Version":          func(s *Snapshot) any { return fmt.Sprint(s.Version(VersionKey{":.eu:a", 2})) },
	"Versions":         func(s *Snapshot) any { return slices.Collect(s.Versions("a")) },
}

// tracked is the result of a read, and what it read.
type tracked struct {
	result string
	reads  *ReadSet
}

func readTracked(t *testing.T, s *Store, read func(*Snapshot) any) tracked {
	got := tracked{reads: new(ReadSet)}
	check(t, s.View(TrackReads(t.Context(), got.reads), func(snapshot *Snapshot) error {
		got.result = fmt.Sprint(read(snapshot))
		return nil
	}))
	return got
}

func TestAnUnchangedReadSetMeansTheSameResult(t *testing.T) {
	for method := range reflect.TypeFor[*Snapshot]().Methods() {
		if snapshotReads[method.Name] == nil {
			t.Errorf("add %s to snapshotReads, to show that its reads are tracked", method.Name)
		}
	}
	s := open(t, t.TempDir(), Options{})
	random := rand.New(rand.NewPCG(1, 0))
	kept := map[string]tracked{}
	outlived := 0
	for step := range 400 {
		steps, context := randomSteps(random), fmt.Sprint(".", random.IntN(40))
		update(t, s, func(tx *Tx) {
			perform(tx, steps)
			tx.PutContext(Context{Name: context, LastID: int32(step)})
			if step%50 == 49 {
				tx.Put(KindContext.Key(unusedContexts), Restoration{revisionOffset: uint64(step)}.record(int32(step)))
			}
		})
		for name, read := range snapshotReads {
			now := readTracked(t, s, read)
			before, ok := kept[name]
			if !ok || !s.Unchanged(before.reads) {
				kept[name] = now
				continue
			}
			outlived++
			if before.result != now.result {
				t.Fatalf("step %d: %s counts as unchanged, but went from %s to %s", step, name, before.result, now.result)
			}
		}
	}
	if outlived < 400*len(snapshotReads)/2 {
		t.Errorf("only %d results outlived a change", outlived)
	}
}

func TestWhatTheJournalForgetsCountsAsChanged(t *testing.T) {
	s := open(t, t.TempDir(), Options{})
	get := func(name string) tracked {
		return readTracked(t, s, func(s *Snapshot) any { return fmt.Sprint(s.Get(KindMode.Key(name))) })
	}
	written, inUse := get("written"), get("in use")
	update(t, s, func(tx *Tx) { tx.Put(KindMode.Key("written"), Record{}) })
	for round := range 6 {
		revision := update(t, s, func(tx *Tx) { tx.Put(KindConfig.Key(fmt.Sprint(round)), Record{}) })
		for n := range journalRanges / 2 {
			s.journal.note(rangeID(round*journalRanges+n), revision)
		}
		if s.Unchanged(written.reads) || !s.Unchanged(inUse.reads) {
			t.Fatalf("round %d: unchanged are written: %t, in use: %t", round, s.Unchanged(written.reads), s.Unchanged(inUse.reads))
		}
	}
	if s.journal.forgotten == 0 {
		t.Error("the journal has forgotten nothing")
	}
}

func TestTooManyReadsDependOnEverything(t *testing.T) {
	s := open(t, t.TempDir(), Options{})
	many := readTracked(t, s, func(s *Snapshot) any {
		for n := range maxRanges + 1 {
			s.Get(KindMode.Key(fmt.Sprint(n)))
		}
		return nil
	})
	update(t, s, func(tx *Tx) { tx.Put(KindMode.Key(fmt.Sprint(maxRanges)), Record{}) })
	if s.Unchanged(many.reads) {
		t.Error("the last of the reads was not noted")
	}
}
