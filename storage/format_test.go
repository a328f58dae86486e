package storage

import "testing"

func TestTheFormatRisesOnlyWithARecordThatNeedsIt(t *testing.T) {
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
	update(t, s, func(tx *Tx) { tx.Put(KindValue.Key("digest"), Record{Blob: tx.PutBlob(Blob{"value"})}) })
	expect(s, valuesFormat)
	check(t, s.Close())

	restored := t.TempDir()
	must(Restore(t.Context(), saved(t, backupOf(t, dir)), restored, RestoreOptions{}))
	expect(open(t, restored, Options{}), valuesFormat)
}
