package migrate_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/migrate"
)

// follower runs [migrate.Follow] one pass at a time.
type follower struct {
	kill   context.CancelFunc
	goOn   chan struct{}
	passes chan error
	ended  chan struct{}
	report migrate.Report
	err    error
}

// follow returns after the first pass.
func follow(t *testing.T, o migrate.Options) *follower {
	ctx, kill := context.WithCancel(t.Context())
	f := &follower{kill: kill, goOn: make(chan struct{}), passes: make(chan error), ended: make(chan struct{})}
	go func() {
		defer close(f.ended)
		f.report, f.err = migrate.Follow(ctx, o, time.Millisecond, func(_ migrate.Report, err error) {
			f.passes <- err
			select {
			case <-f.goOn:
			case <-ctx.Done():
			}
		})
	}()
	t.Cleanup(func() { <-f.ended })
	must(t, f.wait())
	return f
}

var errEnded = errors.New("the follower has ended")

func (f *follower) wait() error {
	select {
	case err := <-f.passes:
		return err
	case <-f.ended:
		return fmt.Errorf("%w: %+v, %w", errEnded, f.report, f.err)
	}
}

func (f *follower) pass() error {
	f.goOn <- struct{}{}
	return f.wait()
}

func refusesWrites(n *node) {
	n.t.Helper()
	for _, line := range []string{
		register("new", fixed("New")), "DELETE /subjects/copy", `PUT /config {"compatibility":"FULL"}`, `PUT /mode/copy {"mode":"READWRITE"}`,
		`POST /dek-registry/v1/keks {"name":"new","kmsType":"local-kms","kmsKeyId":"id"}`,
		`POST /associations {"resourceName":"x","resourceNamespace":"n","resourceId":"x","associations":[{"subject":"copy"}]}`,
		`POST /ext/v1/migration/changes {"source":"other","changes":[{"after":{"context":{"name":".x","listed":true}}}]}`,
	} {
		n.expect(line, "follows another")
	}
	n.expect(register("copy", fixed("A")), `"id":1`)
}

func TestFollowUntilCutOver(t *testing.T) {
	t.Parallel()
	// The target has a version of its own, and one that the source has too.
	from, to := start(t).must(richData...), start(t).must(register(":.own:s", `"int"`), register("orders", fixed("A")))
	var down, restarting atomic.Bool
	outage := answering(http.StatusUnauthorized, func(*http.Request) bool { return down.Load() })
	unrouted := answering(http.StatusNotFound, func(*http.Request) bool { return restarting.Load() })
	o := migrate.Options{Source: from.source(confluent, outage), Target: to.via(unrouted)}
	f := follow(t, o)
	refusesWrites(to)

	from.must(slices.Concat([]string{
		register("late", fixed("Late")), "DELETE /subjects/orders/versions/1", "DELETE /mode/zone", "DELETE /config/orders",
		`PUT /config/:.eu: {"compatibility":"FULL"}`, "DELETE /associations/resources/r",
		"DELETE /dek-registry/v1/keks/gone?permanent=true", `POST /dek-registry/v1/keks/k/deks/orders?rewrap=true {"encryptedKeyMaterial":"new"}`,
	}, purge("/subjects/address"), purge("/subjects/orders/versions/4"), []string{register("orders", fixed("SameNumber"))})...)
	down.Store(true)
	mentions(t, f.pass(), "cannot read the source")
	down.Store(false)
	restarting.Store(true)
	mentions(t, f.pass(), "cannot read the target")
	to.restart()
	restarting.Store(false)
	refusesWrites(to)
	must(t, f.pass())
	to.expect("GET /subjects/orders/versions/4", "SameNumber")
	to.expect("GET /subjects/address/versions?deleted=true", "40401")

	// What is purged while no follower runs is purged by the next.
	f.kill()
	<-f.ended
	refusesWrites(to)
	from.must(purge("/subjects/late")...)
	_, err := migrate.Run(t.Context(), o)
	mentions(t, err, "go on with --follow")
	f = follow(t, o)
	to.expect("GET /subjects/late/versions?deleted=true", "40401")

	from.must(register("last", fixed("Last")))
	if report, err := migrate.CutOver(t.Context(), o); err != nil || !report.OK() {
		t.Fatalf("cut-over: %+v, %v", report, err)
	}
	to.must(purge("/subjects/:.own:s")...).must("DELETE /contexts/.own")
	agree(t, from, to, "ts")

	from.must(register("too-late", fixed("TooLate")))
	if err := f.pass(); !errors.Is(err, errEnded) || f.err != nil || !f.report.OK() {
		t.Errorf("the follower after the cut-over: %v", err)
	}
	to.expect("GET /subjects/too-late/versions", "40401")
}

func TestReleaseNeedsNoSource(t *testing.T) {
	t.Parallel()
	from, to := start(t).must(plainData...), start(t)
	target := to.via()
	follow(t, migrate.Options{Source: from.source(), Target: target}).kill()
	_, err := migrate.CutOver(t.Context(), migrate.Options{Source: start(t).source(), Target: target})
	mentions(t, err, "already follows")
	refusesWrites(to)
	must(t, migrate.Release(t.Context(), target))
	to.must(register("new", fixed("New")))
	if err := migrate.Release(t.Context(), target); !errors.Is(err, migrate.ErrNotFollowing) {
		t.Errorf("releasing twice: %v", err)
	}
}

func TestAFailedCutOverKeepsRefusing(t *testing.T) {
	t.Parallel()
	from, to := start(t).must(plainData...), start(t)
	var lossy atomic.Bool
	o := migrate.Options{Source: from.source(), Target: to.via(answering(http.StatusNoContent, func(r *http.Request) bool {
		return lossy.Load() && r.Method == http.MethodPost
	}))}
	follow(t, o).kill()
	lossy.Store(true)
	from.must(register("late", fixed("Late")))
	report, err := migrate.CutOver(t.Context(), o)
	must(t, err)
	mentions(t, report.Differences, `lacks version 1 of subject "late"`)
	refusesWrites(to)
}

func TestFollowerIsNotMisledIntoErasing(t *testing.T) {
	t.Parallel()
	from, to := start(t).must(richData...), start(t)
	lines := make([]string, 150)
	for i := range lines {
		lines[i] = schemaLine(":.many:s", i+1, i+1, fixed(fmt.Sprint("F", i)))
	}
	succeed(t, dump(t, lines...), from.via())
	var skip, forbid, empty atomic.Bool
	nothing := start(t)
	f := follow(t, migrate.Options{Target: to.via(), Source: from.source(confluent,
		answering(http.StatusForbidden, func(r *http.Request) bool { return forbid.Load() && under("/dek-registry")(r) }),
		before(func(r *http.Request) { // As when a purge elsewhere moves the pages.
			if r.URL.Path == "/schemas" && skip.CompareAndSwap(true, false) {
				r.URL.RawQuery = "subjectPrefix=:*:&deleted=true&offset=1"
			}
		}),
		func(next http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				map[bool]http.Handler{false: next, true: nothing}[empty.Load()].ServeHTTP(w, r)
			})
		})})
	skip.Store(true)
	forbid.Store(true)
	must(t, f.pass())
	agree(t, from, to)

	empty.Store(true)
	mentions(t, f.pass(), "nothing is erased")
	agree(t, from, to)

	nothing.must(register("reborn", fixed("Reborn")))
	mentions(t, f.pass(), "The id 1 of the default context")
	agree(t, from, to)
}

func TestASmallSourceThatComesBackEmptyErasesNothing(t *testing.T) {
	t.Parallel()
	from, to := start(t), start(t)
	for i := range 11 {
		from.must(register(fmt.Sprint("s", i), `"int"`))
	}
	f := follow(t, migrate.Options{Source: from.source(confluent), Target: to.via()})
	from.config.DataDir = t.TempDir()
	from.restart()
	mentions(t, f.pass(), "nothing is erased")
	to.expect("GET /subjects/s10/versions", "[1]")
}

func TestOnlyOursCanFollow(t *testing.T) {
	t.Parallel()
	_, err := migrate.Follow(t.Context(), migrate.Options{Source: start(t).source(), Target: start(t).via(confluent)}, time.Second, nil)
	mentions(t, err, "cannot follow")
}
