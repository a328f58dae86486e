package storage

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"
)

// model is the records at one revision, kept in the plainest way.
type model map[Key]Record

var (
	modelSubjects = []Subject{"a", "ab", "a\x01", ":.eu:a", ":x", "\uFFFD", "\U0001F600"}
	modelPrefixes = []Key{
		KindVersion.Key(), KindConfig.Key(), KindConfig.Key("a"), KindConfig.Key().Starting("a"), KindVersion.Key("ab"),
	}
)

// step is one edit of a random write. Without a record it is a delete.
type step struct {
	key    Key
	record *Record
	blob   Blob
}

func randomSteps(random *rand.Rand) (steps []step) {
	subject := modelSubjects[random.IntN(len(modelSubjects))]
	setting := func(n int) Key { return KindConfig.Key(string(subject), NumberPart(int32(n))) }
	if choice := random.IntN(8); choice < 2 { // A run of keys that fills or empties whole pages.
		from := random.IntN(8)
		for n := from; n < from+24; n++ {
			if steps = append(steps, step{key: setting(n)}); choice == 0 {
				steps[len(steps)-1].record = &Record{Value: strings.Repeat("x", 400+random.IntN(2))}
			}
		}
	}
	for range random.IntN(4) {
		id := random.Int32N(6)
		blob := Blob{"text", fmt.Sprint(id)}
		v := Version{
			VersionKey: VersionKey{Subject: subject, Number: 1 + random.Int32N(3)},
			ID:         id,
			Deleted:    random.IntN(3) == 0,
			GUID:       GUID{byte(id % 3)},
			Content:    blob.Digest(),
		}
		if random.IntN(3) == 0 {
			v.References = []VersionKey{{"a", 1}}
		}
		steps = append(steps, [...]step{
			{v.Key(), new(v.record()), blob},
			{key: v.Key()},
			{setting(random.IntN(32)), &Record{Value: fmt.Sprint(id), Blob: blob.Digest()}, blob},
		}[random.IntN(3)])
	}
	return steps
}

func (m model) after(steps []step) model {
	next := maps.Clone(m)
	for _, s := range steps {
		if delete(next, s.key); s.record != nil {
			next[s.key] = *s.record
		}
	}
	return next
}

func perform(tx *Tx, steps []step) {
	for _, s := range steps {
		if s.record == nil {
			tx.Delete(s.key)
			continue
		}
		tx.PutBlob(s.blob)
		tx.Put(s.key, *s.record)
	}
}

func (m model) keys(prefix Key) []Key {
	sorted := slices.Sorted(maps.Keys(m))
	return slices.DeleteFunc(sorted, func(k Key) bool { return !strings.HasPrefix(string(k), string(prefix)) })
}

// differences compares all that a snapshot can be asked with the model.
func (m model) differences(s *Snapshot) error {
	for _, prefix := range modelPrefixes {
		want := m.keys(prefix)
		for _, o := range []order{ascending, descending} {
			var got []Key
			for key, e := range s.table.scan(under(prefix), o) {
				if record, _ := s.Get(key); e.Record != m[key] || record != m[key] {
					return fmt.Errorf("%v holds %v, want %v", key, e.Record, m[key])
				}
				got = append(got, key)
			}
			if !slices.Equal(got, want) {
				return fmt.Errorf("a scan of %v (descending: %v) gives %v, want %v", prefix, o, got, want)
			}
			slices.Reverse(want)
		}
	}
	return m.indexDifferences(s)
}

func (m model) indexDifferences(s *Snapshot) error {
	live, want, got := map[Subject]bool{}, map[string]bool{}, map[string]bool{}
	for _, key := range m.keys(KindVersion.Key()) {
		v := m[key].Version(key)
		live[v.Subject] = live[v.Subject] || !v.Deleted
		want[fmt.Sprint("holder", v.VersionKey, v.ID, v.Deleted)] = true
		want[fmt.Sprint("identity", v.GUID[0], v.Subject.Context(), v.ID, v.Content)] = true
		if len(v.References) > 0 {
			want[fmt.Sprint("referrer", v.VersionKey, v.ID, v.Deleted)] = true
		}
	}
	note := func(role string, holders iter.Seq[Holder]) {
		for h := range holders {
			got[fmt.Sprint(role, h.VersionKey, h.ID, h.Deleted)] = true
		}
	}
	note("referrer", s.Referrers(VersionKey{"a", 1}))
	for id := range int32(6) {
		note("holder", s.Holders(DefaultContext, id))
		note("holder", s.Holders(".eu", id))
		for identity := range s.Identities(GUID{byte(id)}) {
			got[fmt.Sprint("identity", byte(id), identity.Context, identity.ID, identity.Content)] = true
		}
	}
	if subjects := maps.Collect(s.AllSubjects()); !maps.Equal(got, want) || !maps.Equal(subjects, live) {
		return fmt.Errorf("the indexes hold %v and %v, want %v and %v", got, subjects, want, live)
	}
	return nil
}

// commitRandomBatch applies writes in one bbolt transaction, as the writer does,
// and checks what each sees before and after its edits.
func commitRandomBatch(t *testing.T, db *bolt.DB, random *rand.Rand, past []model) []model {
	t.Helper()
	check(t, db.Update(func(file *bolt.Tx) error {
		for range 1 + random.IntN(4) {
			steps, before := randomSteps(random), past[len(past)-1]
			tx, after := newTx(snapshotOf(file), snapshotOf(file).header(0).Time, true), before.after(steps)
			perform(tx, steps)
			for _, c := range []string{DefaultContext, ".eu"} {
				tx.PutContext(Context{Name: c, LastID: 6})
			}
			check(t, after.differences(tx.Snapshot))
			if edits := tx.Edits(); len(edits) > 0 && random.IntN(5) > 0 {
				check(t, errors.Join(tx.check(edits), apply(file, tx.change(Intent{}, edits), tx.fresh, nil)))
				past = append(past, after)
			}
			check(t, past[len(past)-1].differences(snapshotOf(file)))
		}
		return nil
	}))
	return past
}

func checkPast(t *testing.T, s *Snapshot, past []model) {
	t.Helper()
	for revision, m := range past {
		if err := m.differences(must(s.AsOf(uint64(revision)))); err != nil {
			t.Fatalf("as of %d: %v", revision, err)
		}
	}
	for _, prefix := range modelPrefixes {
		var want []uint64
		for revision := 1; revision < len(past); revision++ {
			before, after := past[revision-1], past[revision]
			keys := append(before.keys(prefix), after.keys(prefix)...)
			if slices.ContainsFunc(keys, func(k Key) bool { return before[k] != after[k] }) {
				want = append(want, uint64(revision))
			}
		}
		if got := s.Touched(prefix); !slices.Equal(got, want) {
			t.Errorf("%v was touched by %v, want %v", prefix, got, want)
		}
	}
	for id := range 6 {
		digest := Blob{"text", fmt.Sprint(id)}.Digest()
		records := slices.Collect(maps.Values(past[len(past)-1]))
		held := slices.ContainsFunc(records, func(r Record) bool { return r.Blob == digest })
		if _, ok := s.Blob(digest); ok != held {
			t.Errorf("blob %d is stored: %v, but held: %v", id, ok, held)
		}
	}
}

func TestRandomWritesAgainstAModel(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			dir, random, past := t.TempDir(), rand.New(rand.NewPCG(seed, 0)), []model{{}}
			db, _, err := openFile(dir)
			check(t, err)
			defer db.Close()
			db.NoSync = true
			for range 40 {
				past = commitRandomBatch(t, db, random, past)
			}
			check(t, inspect(db, func(s *Snapshot) error { checkPast(t, s, past); return nil }))
			check(t, db.Close())

			_, err = Verify(t.Context(), dir, nil)
			check(t, err)
			restored := t.TempDir()
			must(Restore(t.Context(), saved(t, backupOf(t, dir)), restored, RestoreOptions{SkipIDs: new(int32)}))
			if dump(t, restored) != dump(t, dir) {
				t.Error("the restored file differs from the original")
			}
		})
	}
}
