package usage

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/schemaregistry/schema-registry/internal/node/observedfile"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/observed"
	"github.com/schemaregistry/schema-registry/storage"
)

// node is a tracker whose backend others share. Its subjects are numbered, and have one version each.
type node struct {
	*testing.T
	db      *database
	store   *observed.Store
	tracker *Tracker
}

// database is a backend whose commits take a while. As with a real one, a commit is stored even if its context ends meanwhile.
type database struct {
	observed.Backend
	commitTime time.Duration
}

func (d *database) Update(ctx context.Context, fn func(observed.Tx) ([]observed.Row, error)) error {
	if err := d.Backend.Update(ctx, fn); err != nil {
		return err
	}
	select {
	case <-time.After(d.commitTime):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func twoNodes(t *testing.T) (node, node) {
	file := observedfile.New(t.TempDir(), slog.New(slog.DiscardHandler))
	t.Cleanup(func() { file.Close() })
	newNode := func() node {
		db := &database{Backend: file}
		store := observed.New(observed.Config{Backend: db, Log: slog.New(slog.DiscardHandler)})
		return node{T: t, db: db, store: store, tracker: New(store, Options{})}
	}
	return newNode(), newNode()
}

func useOf(subject int) Use {
	key := storage.VersionKey{Subject: registry.Subject(fmt.Sprint(subject)), Number: 1}
	return Produced(registry.Version{VersionKey: key})
}

func (n node) mark(subject int, name string) {
	n.tracker.Mark(useOf(subject), []byte(name), Origin{Kind: Login}, time.Now())
}

func (n node) markAll(subjects int) {
	for subject := range subjects {
		n.mark(subject, "ann")
	}
}

func (n node) flush() {
	if err := n.store.Flush(n.Context()); err != nil {
		n.Error(err)
	}
}

func groupsOf(from, to int) []string {
	var groups []string
	for subject := from; subject < to; subject++ {
		groups = append(groups, useOf(subject).target.group())
	}
	return groups
}

// withBacklog has each subject requested twice, of which the second time waits for its turn.
func (n node) withBacklog(subjects int) {
	n.markAll(subjects)
	n.flush()
	n.markAll(subjects)
}

// requests is how many the node reports for the subjects from one number up to another.
func (n node) requests(from, to int) int {
	n.Helper()
	seen, err := n.tracker.read(n.Context(), groupsOf(from, to))
	if err != nil {
		n.Error(err)
	}
	total := 0
	for _, rows := range seen.clients {
		for _, row := range rows {
			total += int(row.Tally.Count)
		}
	}
	return total
}

func (n node) expect(from, to, want int) {
	n.Helper()
	if got := n.requests(from, to); got != want {
		n.Errorf("subjects %d to %d have %d requests, want %d", from, to, got, want)
	}
}

func TestFirstRequestsAreStoredAtOnceAndRepeatsInTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const subjects = 5 * repeatsPerFlush
		busy, other := twoNodes(t)
		busy.mark(subjects, "paused")
		busy.markAll(subjects)
		busy.flush()
		other.expect(0, subjects, subjects)

		time.Sleep(rememberedFor / 2)
		busy.markAll(subjects)
		time.Sleep(rememberedFor)
		busy.flush()
		other.expect(0, subjects, subjects+repeatsPerFlush)

		// Neither a new client nor one that has paused waits behind the repeats.
		busy.mark(subjects, "new")
		busy.mark(subjects, "paused")
		busy.flush()
		other.expect(subjects, subjects+1, 3)
		other.expect(0, subjects, subjects+2*repeatsPerFlush)

		// The node itself reports what still waits.
		busy.expect(subjects-1, subjects, 2)
		for range 3 {
			busy.flush()
		}
		other.expect(0, subjects, 2*subjects)
	})
}

func TestAStopAndAWideReadLoseNoRepeat(t *testing.T) {
	const subjects = repeatsPerPart + 5*repeatsPerFlush
	busy, other := twoNodes(t)
	busy.withBacklog(subjects)
	busy.expect(0, subjects, 2*subjects)

	busy.markAll(subjects)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	busy.store.Run(stopped)
	other.expect(0, subjects, 3*subjects)
}

func TestARequestAfterAPauseDoesNotWaitWithEarlierRepeats(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const subjects, last = 3 * repeatsPerFlush, 3*repeatsPerFlush - 1
		busy, other := twoNodes(t)
		busy.withBacklog(subjects)
		time.Sleep(2 * rememberedFor)
		busy.mark(last, "ann")
		busy.flush()
		other.expect(last, subjects, 2)
		busy.expect(last, subjects, 3)
	})
}

func TestAStopWaitsForABusyDatabaseButNotForOneThatHangs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const subjects = repeatsPerPart + 5*repeatsPerFlush
		busy, other := twoNodes(t)
		// The stop comes a second into a flush.
		stop := func() time.Duration {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			began := time.Now()
			busy.store.Run(ctx)
			return time.Since(began) - time.Second
		}
		busy.withBacklog(subjects)
		busy.db.commitTime = 4 * time.Second
		stop()
		other.expect(0, subjects, 2*subjects)

		busy.mark(0, "ann")
		busy.db.commitTime = time.Hour
		if took := stop(); took != 5*time.Second {
			t.Errorf("the stop took %v", took)
		}
	})
}

func TestAReaderThatLeavesDuringItsFlushDoublesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const subjects = repeatsPerPart + 5*repeatsPerFlush
		busy, _ := twoNodes(t)
		busy.withBacklog(subjects)
		busy.db.commitTime = 2 * time.Second
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, _ = busy.tracker.read(ctx, groupsOf(0, subjects)) // Nobody waits for the answer.
		busy.expect(0, subjects, 2*subjects)
	})
}

func TestEachRequestCountsOnceAmidFlushesAndReads(t *testing.T) {
	const subjects, rounds = 3 * repeatsPerFlush, 10
	busy, _ := twoNodes(t)
	var group sync.WaitGroup
	for range 2 {
		group.Go(func() {
			for round := range rounds {
				busy.markAll(subjects)
				if got := busy.requests(0, 1); got <= round {
					t.Errorf("a read after %d requests has %d", round+1, got)
				}
			}
		})
	}
	for range rounds {
		busy.flush()
	}
	group.Wait()
	busy.expect(0, subjects, 2*rounds*subjects)
}

// The manual promises that a version in use never looks unused for twenty minutes.
func TestAStoredTimeIsNeverTwentyMinutesBehind(t *testing.T) {
	const marks, flushInterval = maxRemembered + 1000, 2 * time.Second
	random := rand.New(rand.NewPCG(1, 2))
	r := newRepeats()
	stored := make([]time.Time, marks)
	now := time.UnixMilli(0)
	request := func(n int) {
		if !r.count(fingerprint(n), now.UnixMilli()) {
			first := counter{mark: mark{use: Use{target: target{ID: int32(n)}}}, tally: tally{Last: now.UnixMilli()}}
			r.remember(fingerprint(n), first)
			stored[n] = now
		}
	}
	for n := range 2 * marks {
		request(n % marks)
	}
	var longest time.Duration
	for ; now.Before(time.UnixMilli(0).Add(40 * time.Minute)); now = now.Add(flushInterval) {
		for range 1000 {
			request(random.IntN(marks))
		}
		r.forgetIdle(now)
		for _, c := range r.take(r.next(repeatsPerFlush)) {
			n := c.mark.use.target.ID
			longest = max(longest, now.Sub(stored[n]))
			stored[n] = timeOf(c.tally.Last)
		}
	}
	if longest < 15*time.Minute || longest >= MaxLag || len(r.counts) > maxRemembered {
		t.Errorf("a stored time was %v old, with %d marks remembered", longest, len(r.counts))
	}

	r.take(r.next(maxRemembered))
	r.forgetIdle(now.Add(2 * rememberedFor))
	if left := len(r.counts) + len(r.marks) + len(r.byGroup); left > 0 {
		t.Errorf("%d entries are left after a pause", left)
	}
}
