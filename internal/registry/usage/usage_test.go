package usage

import (
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/node/observedfile"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/observed"
	"github.com/schemaregistry/schema-registry/internal/registry/observed/observedtest"
	"github.com/schemaregistry/schema-registry/internal/registry/registrytest"
	"github.com/schemaregistry/schema-registry/storage"
)

const day = 24 * time.Hour

type fixture struct {
	*testing.T
	registry *registry.Registry
	store    *observed.Store
	tracker  *Tracker
}

func newFixture(t *testing.T) fixture {
	store := observedtest.New(t)
	f := fixture{T: t, registry: registrytest.New(t, registry.Config{}), store: store, tracker: New(store, Options{})}
	f.flush()
	return f
}

func (f fixture) flush() {
	if err := f.store.Flush(f.Context()); err != nil {
		f.Fatal(err)
	}
}

// adopt adds a version of "s" as a migration does, with a time long ago.
func (f fixture) adopt(number int32) registry.Version {
	version := registry.Version{
		VersionKey: storage.VersionKey{Subject: "s", Number: number},
		ID:         1000 * number,
		Time:       time.UnixMilli(1000),
		Content:    model.Content{Type: "AVRO", Text: registrytest.Record(fmt.Sprint("R", number))},
	}
	registrytest.Do(f, f.registry, func(tx *registry.Tx) (any, error) { return nil, tx.Adopt(version) })
	return version
}

func (f fixture) mark(version registry.Version, name string) {
	f.tracker.Mark(Produced(version), []byte(name), Origin{Kind: Login}, time.Now())
}

// report asks from inside a write that changes something, and so runs in the writer too.
func (f fixture) report() Subject {
	return registrytest.Do(f, f.registry, func(tx *registry.Tx) (any, error) {
		if _, err := registrytest.Register(registry.Subject(fmt.Sprint(tx.Records.Revision())), `"int"`)(tx); err != nil {
			return nil, err
		}
		return f.tracker.Of(tx.View, "s")
	}).(Subject)
}

func TestNothingIsUnusedForLongerThanItWasWatched(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		expect := func(want string) {
			t.Helper()
			unused := f.report().UnusedFor(90*day, time.Now())
			var numbers []int32
			for _, version := range unused.Versions {
				numbers = append(numbers, version.Version)
			}
			if got := fmt.Sprint(numbers, " and ", unused.Undecided, " undecided"); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
		f.adopt(1)
		second := f.adopt(2)
		time.Sleep(89 * day)
		expect("[] and 2 undecided")
		f.mark(second, "ann")
		f.adopt(3)
		registrytest.Do(t, f.registry, registrytest.DeleteVersion("s", 1))
		time.Sleep(2 * day)
		expect("[1] and 1 undecided")
		time.Sleep(90 * day)
		expect("[1 2 3] and 0 undecided")

		f.tracker.off = true
		f.mark(second, "ann")
		f.tracker.off = false
		f.flush()
		expect("[] and 3 undecided")
	})
}

func TestDaysAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		version := f.adopt(1)
		for range 100 {
			f.mark(version, "ann")
			f.mark(version, "bob")
			f.tracker.Collect()
			time.Sleep(day)
		}
		f.flush()
		got := f.report().Versions[0]
		if len(got.Days) != keptDays || got.Days[0] != (Day{Date: "2000-01-11", Producers: 2}) || got.Count != 200 {
			t.Errorf("got %+v", got)
		}
	})
}

func TestAFloodOfClientsLosesOnlyNames(t *testing.T) {
	f := newFixture(t)
	quiet, busy := f.adopt(1), f.adopt(2)
	f.mark(quiet, "ann")
	f.flush()
	before := f.report().Since
	const flood = 3 * maxCounters
	for i := range flood {
		f.mark(busy, fmt.Sprint(i))
	}
	f.flush()
	got := f.report()
	if v := got.Versions[0]; v.LastSeen.IsZero() || v.Unlisted != 1 || !got.Since.Equal(before) {
		t.Errorf("the quiet version is %+v, watched since %v", v, got.Since)
	}
	if v := got.Versions[1]; v.Count != flood || len(v.Producers) != maxClients || v.Unlisted != flood-maxClients {
		t.Errorf("%d requests, %d producers, %d unlisted", v.Count, len(v.Producers), v.Unlisted)
	}
}

// BenchmarkAFlood marks a new client in each iteration, of one of a thousand versions or of a new one.
// It reports the largest heap after a flush, and the size of the file. Choose the count with -benchtime.
func BenchmarkAFlood(b *testing.B) {
	for name, versions := range map[string]int{"clients": 1000, "versions": math.MaxInt} {
		b.Run(name, func(b *testing.B) {
			dir := b.TempDir()
			file := observedfile.New(dir, slog.Default())
			defer file.Close()
			store := observed.New(observed.Config{Backend: file})
			tracker := New(store, Options{})
			var memory runtime.MemStats
			var peak uint64
			for i := 0; b.Loop(); i++ {
				key := storage.VersionKey{Subject: registry.Subject(fmt.Sprint("topic-", i%versions, "-value")), Number: 1}
				use := Produced(registry.Version{VersionKey: key, ID: 1, Time: time.UnixMilli(1e12)})
				tracker.Mark(use, fmt.Append(nil, "service-", i), Origin{Kind: Login, Address: "192.0.2.1", UserAgent: "Java/21"}, time.Now())
				if i%maxCounters == 0 {
					if err := store.Flush(b.Context()); err != nil {
						b.Fatal(err)
					}
					runtime.ReadMemStats(&memory)
					peak = max(peak, memory.HeapAlloc)
				}
			}
			info, err := os.Stat(filepath.Join(dir, observedfile.Name))
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(peak>>20), "heap-MiB")
			b.ReportMetric(float64(info.Size()>>20), "file-MiB")
		})
	}
}
