package storage

import "testing"

func TestTheFormatRisesOnlyWithARecordThatNeedsIt(t *testing.T) {
	for _, kind := range []Kind{KindValue, KindSource} {
		t.Run(string(kind), func(t *testing.T) { testFormatRises(t, kind) })
	}
}

func testFormatRises(t *testing.T, kind Kind) {
	dir := populated(t, 1)
	expect := func(s *Store, want uint64) {
		t.Helper()
		view(t, s, func(snapshot *Snapshot) {
			if got := formatOf(snapshot.file); got != want {
				t.Errorf("the format is %d, want %d", got, want)
			}
		})
	}
	s := open(t, dir, Options{})
	expect(s, firstFormat)
	update(t, s, func(tx *Tx) { tx.Put(kind.Key("digest"), Record{Blob: tx.PutBlob(Blob{"value"})}) })
	expect(s, valuesFormat)
	check(t, s.Close())

	restored := t.TempDir()
	must(Restore(t.Context(), saved(t, backupOf(t, dir)), restored, RestoreOptions{}))
	expect(open(t, restored, Options{}), valuesFormat)
}
