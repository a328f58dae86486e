//go:build unix && cluster

package cluster_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/schemaregistry/schema-registry/conformance/harness"
	"github.com/schemaregistry/schema-registry/conformance/harness/postgres"
	"github.com/schemaregistry/schema-registry/conformance/recorded"
)

// It runs alone: one of its many nodes could take the port of another test's killed one.
func TestRecordedAPIOverThreeNodes(t *testing.T) {
	// Emptying the tables of a finished case is cheaper than creating new ones.
	places := make(chan *pgx.Conn, 4)
	for range cap(places) {
		places <- postgres.Connect(t, database(t).Empty(t))
	}
	recorded.Suite{Parallel: true, Empty: func(t *testing.T) (urls []string) {
		place := <-places
		t.Cleanup(func() { // It runs after the nodes have been killed.
			const empty = `DELETE FROM registry_changes; DELETE FROM registry_blobs; UPDATE registry_head SET revision = 0, token = ''`
			if _, err := place.Exec(context.WithoutCancel(t.Context()), empty); err != nil {
				t.Error(err)
			}
			places <- place
		})
		for _, node := range postgres.Nodes(t, 3, place.Config().ConnString(), patient) {
			urls = append(urls, node.URL)
		}
		return urls
	}}.Run(t, "api/*.jsonl")
}

// readAfterWrite registers new schemas on each node in turn, and at once reads each id on all the others.
func readAfterWrite(t *testing.T, nodes []*harness.Registry, total int) {
	t.Helper()
	var (
		next, seen atomic.Int64
		clients    sync.WaitGroup
	)
	for range 64 {
		clients.Go(func() {
			for i := int(next.Add(1)); i <= total && !t.Failed(); i = int(next.Add(1)) {
				if err := writeThenRead(nodes, i); err != nil {
					t.Error(err)
					return
				}
				seen.Add(1)
			}
		})
	}
	clients.Wait()
	if int(seen.Load()) != total {
		t.Fatalf("%d of %d ids were readable at once", seen.Load(), total)
	}
}

func writeThenRead(nodes []*harness.Registry, i int) error {
	name := fmt.Sprint("subject-", i, "-value")
	answer, err := nodes[i%len(nodes)].Send(http.MethodPost, harness.SubjectPath(name)+"/versions", named(name))
	var registered harness.Version
	if err != nil || answer.Status != http.StatusOK || json.Unmarshal(answer.Body, &registered) != nil {
		return fmt.Errorf("registering %s: %v, %w", name, answer, err)
	}
	for other := i + 1; other < i+len(nodes); other++ {
		if err := get(fmt.Sprint("/schemas/ids/", registered.ID)).gives(200, name).try(nodes[other%len(nodes)]); err != nil {
			return err
		}
	}
	return nil
}

func TestAnIDIsReadableAtOnceOnEveryNode(t *testing.T) {
	t.Parallel()
	url := database(t).Empty(t)
	readAfterWrite(t, postgres.Nodes(t, 3, url, patient), 10_000)
	t.Log("the tables take", query[string](t, url,
		`SELECT pg_size_pretty(pg_total_relation_size('registry_changes') + pg_total_relation_size('registry_blobs'))`))

	t.Run("and a new node has it when it turns ready", func(t *testing.T) {
		p := newProxy(t, url)
		late := postgres.Nodes(t, 1, p.url, patient)[0]
		p.set(refusing)
		get("/schemas/ids/10000").gives(200, "subject-").marked().now(t, late)
	})
}

func TestACachedAnswerEndsWithAWriteOnAnotherNode(t *testing.T) {
	t.Parallel()
	nodes := postgres.Nodes(t, 3, database(t).Empty(t), patient)
	for i := 1; i <= 30; i++ {
		id := fmt.Sprintf(`"id":%d`, i)
		registering("orders").gives(200, id).now(t, nodes...)
		get("/subjects/orders/versions/latest").gives(200, id).now(t, nodes...)
		purge(t, nodes[i%3], "orders")
		get("/subjects/orders/versions/latest").gives(404, "40401").now(t, nodes[(i+1)%3])
	}
}

func TestAWatcherIsWokenByAnotherNode(t *testing.T) {
	t.Parallel()
	p := newProxy(t, database(t).Empty(t))
	watched, other := postgres.Nodes(t, 1, p.url, patient)[0], postgres.Nodes(t, 1, p.url, patient)[0]
	woken := make(chan error, 1)
	go func() { woken <- get("/ext/v1/changes?after=0&wait=100s").gives(200, "orders").try(watched) }()
	polls := p.confirmations() + 6 // By then the request is waiting.
	postgres.Eventually(t, func() error {
		if p.confirmations() < polls {
			return errors.New("idle nodes do not poll")
		}
		return nil
	})
	registering("orders").now(t, other)
	if err := <-woken; err != nil {
		t.Fatal(err)
	}
}

func TestARequestConfirmsOnce(t *testing.T) {
	t.Parallel()
	p := newProxy(t, database(t).Empty(t))
	node := postgres.Nodes(t, 1, p.url, patient)[0]
	const requests, pollInterval = 200, 250 * time.Millisecond
	started, before := time.Now(), p.confirmations()
	for i := range requests / 2 {
		registering(fmt.Sprint("s", i)).now(t, node)
		get(fmt.Sprint("/schemas/ids/", i+1)).now(t, node)
	}
	got := p.confirmations() - before
	if polls := int(time.Since(started)/pollInterval) + 1; got < requests || got > requests+2*polls {
		t.Errorf("%d requests and up to %d polls asked for the head %d times", requests, polls, got)
	}
}

func TestABlobLeavesWithItsLastHolder(t *testing.T) {
	t.Parallel()
	url := database(t).Empty(t)
	nodes := postgres.Nodes(t, 3, url, patient)
	copies := func(want int) {
		t.Helper()
		if got := query[int](t, url, `SELECT count(*) FROM registry_blobs WHERE position('a secret' IN content) > 0`); got != want {
			t.Fatalf("the database holds the text %d times, want %d", got, want)
		}
	}
	nodes[2].Kill()
	nodes[0].Register(t, "first", named("a secret"))
	nodes[1].Register(t, ":.eu:second", named("a secret"))
	purge(t, nodes[0], "first")
	copies(1)
	purge(t, nodes[0], ":.eu:second")
	copies(0)

	nodes[2].Restart()
	get("/schemas/ids/1").gives(404, "40403").now(t, nodes...)
	nodes[2].Register(t, "third", named("a secret"))
	copies(1)
	nodes = append(nodes, postgres.Nodes(t, 1, url, patient)...)
	get("/subjects/third/versions/1").gives(200, "a secret").now(t, nodes...)
	purge(t, nodes[3], "third")
	copies(0)
}

func TestAWriterThatIsPagesBehindCatchesUp(t *testing.T) {
	t.Parallel()
	nodes := postgres.Nodes(t, 2, database(t).Empty(t), patient)
	nodes[1].Kill()
	for i := range 4 {
		nodes[0].Register(t, fmt.Sprint("large-", i), named(fmt.Sprint(i, strings.Repeat("x", 3<<20))))
	}
	nodes[1].Restart()
	registering("it's; -- $1 \\ 名").gives(200, `"id":5`).now(t, nodes[1], nodes[0])
	get("/schemas/ids/4").gives(200, "3xxx").now(t, nodes[1])
}
