package observed_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/schemaregistry/schema-registry/internal/node/observedfile"
	"github.com/schemaregistry/schema-registry/internal/registry/observed"
	"github.com/schemaregistry/schema-registry/internal/registry/observed/observedtest"
)

var quiet = slog.New(slog.DiscardHandler)

func sums(store *observed.Store, maxBytes int) *observed.Table[int] {
	return observed.NewTable(store, observed.Spec[int]{Name: "sums", Merge: func(a, b int) int { return a + b }, MaxBytes: maxBytes})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// link is one node's way to a file that stands in for a cluster's database.
type link struct {
	*observedfile.File
	down atomic.Bool
}

func (*link) Shared() bool { return true }

func (l *link) node() *observed.Store {
	return observed.New(observed.Config{Backend: l, Log: quiet, Writable: func(context.Context) error {
		if l.down.Load() {
			return errors.New("down")
		}
		return nil
	}})
}

func TestEveryNoteIsCountedOnceThroughFlushesAndOutages(t *testing.T) {
	file := observedfile.New(t.TempDir(), quiet)
	defer file.Close()
	var nodes sync.WaitGroup
	for n := range uint64(3) {
		nodes.Go(func() {
			random := rand.New(rand.NewPCG(n, 0))
			way := &link{File: file}
			store := way.node()
			table := sums(store, 1<<20)
			for i := range 200 {
				table.Note("all", "k", 1)
				table.Note(fmt.Sprint(n), "k", 1)
				if random.IntN(20) == 0 {
					way.down.Store(random.IntN(2) == 0)
					_ = store.Flush(t.Context())
				}
				if own, _, err := table.Get(t.Context(), fmt.Sprint(n), "k"); own != i+1 {
					t.Errorf("after %d notes the sum is %d, %v", i+1, own, err)
				}
			}
			way.down.Store(false)
			_ = store.Flush(t.Context())
		})
	}
	nodes.Wait()
	all, _, err := sums((&link{File: file}).node(), 1<<20).Groups(t.Context(), "all", "all")
	if !slices.Equal(all, []int{600}) {
		t.Errorf("the nodes' sum is %v, %v", all, err)
	}
}

func TestDroppingRowsMovesTheCoverage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := observedtest.New(t)
		table := sums(store, 2000)
		start := time.Now()
		for i := range 100 {
			table.Note("g", fmt.Sprint(i), i)
			time.Sleep(time.Second)
			if i%10 == 9 {
				check(t, store.Flush(t.Context()))
			}
		}
		kept, coverage, err := table.All(t.Context())
		check(t, err)
		oldest := slices.Min(kept)
		lastDropped := start.Add(time.Duration(oldest-1) * time.Second)
		if len(kept) > 26 || oldest != 100-len(kept) || coverage.Dropped != oldest || !coverage.Since.Equal(lastDropped) {
			t.Errorf("kept %v with %+v", kept, coverage)
		}
	})
}

func TestCoverageDoesNotWaitForTheFirstFlush(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := observedtest.New(t)
		table := sums(store, 1<<20)
		declared := time.Now()
		time.Sleep(time.Second)
		check(t, store.Flush(t.Context()))
		if _, coverage, err := table.All(t.Context()); err != nil || !coverage.Since.Equal(declared) {
			t.Errorf("the coverage starts at %v (%v), want %v", coverage.Since, err, declared)
		}
	})
}

func TestUpdateReplacesAndDeletes(t *testing.T) {
	table := sums(observedtest.New(t), 1000)
	check(t, table.Put(t.Context(), "g", "k", 2))
	check(t, table.Update(t.Context(), "g", "k", func(kept *int) (*int, error) { return new(*kept * 5), nil }))
	if got, _, err := table.Get(t.Context(), "g", "k"); got != 10 {
		t.Errorf("got %d, %v", got, err)
	}
	check(t, table.Delete(t.Context(), "g", "k"))
	if _, found, err := table.Get(t.Context(), "g", "k"); found || err != nil {
		t.Errorf("found after its delete: %t, %v", found, err)
	}
}

func TestADamagedFileIsReplacedAndSaysSo(t *testing.T) {
	const page = 4096
	for name, damage := range map[string]func([]byte) []byte{
		"empty":     func([]byte) []byte { return nil },
		"foreign":   func([]byte) []byte { return []byte("hello") },
		"cut short": func(file []byte) []byte { return file[:2*page] },
		"garbage":   func(file []byte) []byte { return append(file[:2*page], bytes.Repeat([]byte{0xab}, len(file))...) },
		"one value": func(file []byte) []byte { return bytes.ReplaceAll(file, []byte("7654321"), []byte("7654322")) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			run := func(value int) ([]int, observed.Coverage) {
				file := observedfile.New(dir, quiet)
				defer file.Close()
				store := observed.New(observed.Config{Backend: file})
				table := sums(store, 1000)
				table.Note("g", "k", value)
				_ = store.Flush(t.Context()) // It may be the one that finds the damage.
				check(t, store.Flush(t.Context()))
				values, coverage, err := table.All(t.Context())
				check(t, err)
				return values, coverage
			}
			run(7654321)
			path := filepath.Join(dir, observedfile.Name)
			content, err := os.ReadFile(path)
			check(t, err)
			check(t, os.WriteFile(path, damage(content), 0o600))
			damaged := time.Now().Truncate(time.Millisecond)
			if values, coverage := run(1); !slices.Equal(values, []int{1}) || coverage.Since.Before(damaged) {
				t.Errorf("got %v with %+v", values, coverage)
			}
		})
	}
}

func TestOneNodeAtATimeLeads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		file := observedfile.New(t.TempDir(), quiet)
		defer file.Close()
		var leader atomic.Pointer[link]
		var nodes sync.WaitGroup
		ctx, stop := context.WithCancel(t.Context())
		for range 3 {
			way := &link{File: file}
			nodes.Go(func() {
				way.node().Lead(ctx, "job", func(held context.Context) {
					if !leader.CompareAndSwap(nil, way) {
						t.Error("two nodes lead at once")
					}
					<-held.Done()
					leader.Store(nil)
				})
			})
		}
		time.Sleep(time.Second)
		first := leader.Load()
		time.Sleep(20 * time.Second)
		if leader.Load() != first {
			t.Error("the lease was not renewed")
		}
		first.down.Store(true)
		time.Sleep(20 * time.Second)
		if next := leader.Load(); next == nil || next == first {
			t.Error("no other node has taken over")
		}
		stop()
		nodes.Wait()
	})
}
