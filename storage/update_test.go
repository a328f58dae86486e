package storage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// crowd runs writes that all reach the writer while it is busy with another, and
// returns their errors. It needs a synctest bubble.
func crowd(t *testing.T, s *Store, writes ...func(*Tx) error) []error {
	t.Helper()
	var running sync.WaitGroup
	busy, errs := make(chan struct{}), make([]error, len(writes))
	running.Go(func() {
		update(t, s, func(tx *Tx) {
			if tx.Put(KindMode.Key("first"), Record{}); tx.InWriter() {
				<-busy
			}
		})
	})
	for i, fn := range writes {
		synctest.Wait()
		running.Go(func() { _, errs[i] = s.Update(t.Context(), Write{}, fn) })
	}
	synctest.Wait()
	close(busy)
	running.Wait()
	return errs
}

func putting(name string, inWriter func(*Tx) error) func(*Tx) error {
	return func(tx *Tx) error {
		if register(tx, Subject(name), 1, name); inWriter != nil && tx.InWriter() {
			return inWriter(tx)
		}
		return nil
	}
}

func TestWaitingWritesShareACommitAndARefusalFailsNoNeighbour(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var commits []int
		s := open(t, t.TempDir(), Options{OnCommit: func(changes int, _ time.Duration) { commits = append(commits, changes) }})
		refusal := errors.New("no")
		errs := crowd(t, s,
			putting("a", nil),
			putting("refused", func(*Tx) error { return refusal }),
			putting("panics", func(*Tx) error { panic("a bug") }),
			putting(strings.Repeat("long", 3000), nil),
			putting("dangling", func(tx *Tx) error { tx.Put(KindKEK.Key("k"), Record{Blob: Digest{1}}); return nil }),
			putting("b", nil))
		for i, want := range []string{"<nil>", "no", "a bug", "too long", "never put", "<nil>"} {
			if !strings.Contains(fmt.Sprint(errs[i]), want) {
				t.Errorf("write %d gives %v, want %q", i, errs[i], want)
			}
		}
		if !slices.Equal(commits, []int{1, 2}) {
			t.Errorf("the commits held %v changes, want [1 2]", commits)
		}
		view(t, s, func(snapshot *Snapshot) {
			if b, _ := snapshot.Version(VersionKey{"b", 1}); b.ID != 2 || snapshot.Count() != (Counts{1, 2, 2, 2}) {
				t.Errorf("b has the id %d among %+v, want 2 of 2", b.ID, snapshot.Count())
			}
		})
	})
}

func TestAFullQueueRefusesAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, t.TempDir(), Options{MaxWaiting: 2})
		if errs := crowd(t, s, putting("a", nil), putting("b", nil)); errs[0] != nil || !errors.Is(errs[1], ErrBusy) {
			t.Errorf("got %v, want the second to be busy", errs)
		}
	})
}

func TestAWriteWhoseCallerHasGoneIsDropped(t *testing.T) {
	s := open(t, t.TempDir(), Options{})
	ctx, cancel := context.WithCancel(t.Context())
	_, err := s.Update(ctx, Write{}, func(tx *Tx) error {
		cancel()
		return putting("a", nil)(tx)
	})
	if revision := must(s.Revision(t.Context())); !errors.Is(err, context.Canceled) || revision != 0 {
		t.Errorf("got %v at revision %d", err, revision)
	}
}

func TestAWriteIsNotSentBackForEver(t *testing.T) {
	s := open(t, t.TempDir(), Options{})
	if revision, err := s.Update(t.Context(), Write{}, putting("a", func(*Tx) error { return ErrRehearse })); revision != 1 {
		t.Errorf("got revision %d and %v", revision, err)
	}
}

func TestConcurrentWritersGetDistinctIDsAndBackupsAreWhole(t *testing.T) {
	s := open(t, t.TempDir(), Options{})
	var writers sync.WaitGroup
	for w := range 16 {
		writers.Go(func() {
			for n := range int32(20) {
				update(t, s, func(tx *Tx) { register(tx, Subject(fmt.Sprint(w)), n+1, fmt.Sprint(w, n)) })
			}
		})
	}
	for revision := uint64(0); revision < 320; {
		check(t, s.Wait(t.Context(), min(revision+40, 319)))
		var backup strings.Builder
		revision = must(s.Backup(t.Context(), &backup)).Revision
		if report := must(VerifyBackup(t.Context(), saved(t, []byte(backup.String())), nil)); report.Schemas != int(revision) {
			t.Errorf("the backup of revision %d has %d ids", revision, report.Schemas)
		}
	}
	writers.Wait()
}

func TestABlobGoesWithItsLastHolderAndDoesNotComeBackForThePast(t *testing.T) {
	s, digest := open(t, t.TempDir(), Options{}), Blob{"AVRO", "text"}.Digest()
	stored := func(revision uint64) (ok bool) {
		view(t, s, func(snapshot *Snapshot) { _, ok = must(snapshot.AsOf(revision)).Blob(digest) })
		return ok
	}
	update(t, s, func(tx *Tx) { register(tx, "a", 1, "text") })
	update(t, s, func(tx *Tx) {
		tx.Delete(VersionKey{"a", 1}.Key())
		register(tx, "b", 1, "text")
	})
	if !stored(1) || !stored(2) {
		t.Error("the blob was lost as it passed from one record to another")
	}
	if update(t, s, func(tx *Tx) { tx.Delete(VersionKey{"b", 1}.Key()) }); stored(1) || stored(3) {
		t.Error("the blob outlives its holders")
	}
	if update(t, s, func(tx *Tx) { register(tx, "c", 1, "text") }); stored(1) || !stored(4) {
		t.Error("the blob should be back from revision 4 only")
	}
}
