package storage

import (
	"bytes"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const year = 365 * 24 * time.Hour

// agedBackup saves a backup of a folder that claims to have been made some time ago.
func agedBackup(t *testing.T, dir string, age time.Duration) (path string) {
	t.Helper()
	var backup bytes.Buffer
	s := open(t, dir, Options{})
	view(t, s, func(snapshot *Snapshot) {
		about := Summary{ID: s.ID(), Revision: snapshot.revision, Time: time.Now().Add(-age)}
		check(t, writeBackup(t.Context(), &backup, about, snapshot.history()))
	})
	check(t, s.Close())
	return saved(t, backup.Bytes())
}

func TestTheSkipGrowsWithTheAgeOfTheBackup(t *testing.T) {
	for age, want := range map[time.Duration]int64{
		-time.Hour:              1_000_000,
		1500 * time.Millisecond: 1_001_500,
		time.Hour:               4_600_000,
		time.Hour + time.Second: 4_600_004,
		time.Hour + 16*year:     2_022_904_000,
	} {
		if got := defaultSkip(age); got != want {
			t.Errorf("a backup of the age %v skips %d ids, want %d", age, got, want)
		}
	}
}

func TestRestoresThatShareReceiptsAreAMillionIDsApart(t *testing.T) {
	source := populated(t, 1)
	backups := []string{agedBackup(t, source, 0), agedBackup(t, source, time.Minute), agedBackup(t, source, 5*year)}
	options := RestoreOptions{Receipts: t.TempDir()}
	skips := make([]int32, 9)
	var restores sync.WaitGroup
	for i := range skips {
		restores.Go(func() {
			skips[i] = must(Restore(t.Context(), backups[i%len(backups)], t.TempDir(), options)).SkippedIDs
		})
	}
	restores.Wait()
	slices.Sort(skips)
	for i := range skips[1:] {
		if skips[i+1]-skips[i] < idRoom {
			t.Fatalf("the restores skip %v ids", skips)
		}
	}
}

func TestARestorePassesOneWithAChosenSkip(t *testing.T) {
	backup := agedBackup(t, populated(t, 1), 0)
	for range 2 {
		must(Restore(t.Context(), backup, t.TempDir(), RestoreOptions{SkipIDs: new(int32(70_000_000))}))
	}
	if done := must(Restore(t.Context(), backup, t.TempDir(), RestoreOptions{})); done.SkippedIDs != 71_000_000 {
		t.Errorf("it skips %d ids", done.SkippedIDs)
	}
}

func TestOnlyANamedFolderOfReceiptsMustBeWritable(t *testing.T) {
	backup := agedBackup(t, populated(t, 1), 0)
	blocked := filepath.Join(filepath.Dir(backup), receiptsFolder)
	check(t, os.WriteFile(blocked, nil, 0o600))
	done := must(Restore(t.Context(), backup, t.TempDir(), RestoreOptions{}))
	if !errors.Is(done.NoReceipt, ErrNoReceipt) || done.SkippedIDs < idRoom {
		t.Errorf("the default folder gives %+v", done)
	}
	if _, err := Restore(t.Context(), backup, t.TempDir(), RestoreOptions{Receipts: blocked}); !errors.Is(err, ErrNoReceipt) {
		t.Errorf("the named folder gives %v", err)
	}
}

func TestTheClockSeparatesRestoresThatCanOnlyReadReceipts(t *testing.T) {
	folder := receipts{dir: t.TempDir(), registry: strings.Repeat("r", 247)}
	// Permissions do not stop root. But this receipt has the longest name that a file can have,
	// so none with a higher total can be written.
	const earlier = 9_999_999
	check(t, folder.add(earlier))
	for _, age := range []time.Duration{time.Second, 2 * time.Second} {
		total, err := folder.claim(0, defaultSkip(age))
		if want := earlier + defaultSkip(age); total != want || !errors.Is(err, ErrNoReceipt) {
			t.Errorf("at the age %v the total is %d, want %d; the error is %v", age, total, want, err)
		}
	}
}

func TestARestoreFailsWhenIDsWouldRunOut(t *testing.T) {
	backup, dir := agedBackup(t, populated(t, 1), 18*year), t.TempDir()
	if _, err := Restore(t.Context(), backup, dir, RestoreOptions{}); !errors.Is(err, ErrIDsUsedUp) {
		t.Fatalf("got %v", err)
	}
	done := must(Restore(t.Context(), backup, dir, RestoreOptions{SkipIDs: new(int32(math.MaxInt32))}))
	if !slices.Equal(done.Exhausted, []string{".", ".eu"}) {
		t.Errorf("skipping all ids exhausts %v", done.Exhausted)
	}
}

func TestPublicRevisionsJumpAtEachRestore(t *testing.T) {
	dir := populated(t, 1)
	// The first release skipped ids in this way, and no revisions.
	s := open(t, dir, Options{})
	released := update(t, s, func(tx *Tx) { tx.PutContext(Context{Name: unusedContexts, LastID: 1000}) })
	check(t, s.Close())
	for range 2 {
		backup := agedBackup(t, dir, 0)
		dir = t.TempDir()
		must(Restore(t.Context(), backup, dir, RestoreOptions{}))
		s = open(t, dir, Options{})
		update(t, s, func(tx *Tx) { tx.Put(KindConfig.Key(dir), Record{Value: "FULL"}) })
		check(t, s.Close())
	}
	must(Verify(t.Context(), dir, nil))

	view(t, open(t, dir, Options{}), func(snapshot *Snapshot) {
		var jumps []uint64
		for revision := range snapshot.revision + 2 {
			public := snapshot.PublicRevision(revision)
			if back, lost := snapshot.InternalRevision(public); back != revision || lost || public >= 1<<53 {
				t.Errorf("the revision %d is shown as %d, which is read as %d (lost: %v)", revision, public, back, lost)
			}
			if next, lost := snapshot.InternalRevision(public + 1); lost && next == revision {
				jumps = append(jumps, revision+1)
			}
		}
		if want := []uint64{released + 1, released + 3}; !slices.Equal(jumps, want) {
			t.Errorf("the numbers jump at %v, want %v", jumps, want)
		}
	})
}
