//go:build unix && cluster

package cluster_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/conformance/harness"
	"github.com/schemaregistry/schema-registry/conformance/harness/postgres"
)

var failovers = flag.Int("failovers", 12, "the number of rounds in TestFailoversLoseAndReuseNothing")

// ledger records the meaning that any answer, stale or not, has given to each id.
type ledger struct {
	t *testing.T

	mu    sync.Mutex
	texts map[int]string
}

func newLedger(t *testing.T) *ledger { return &ledger{t: t, texts: map[int]string{}} }

func (l *ledger) note(id int, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if before, known := l.texts[id]; known && before != text {
		l.t.Errorf("the id %d was %s, and is now %s", id, before, text)
		return
	}
	l.texts[id] = text
}

func (l *ledger) entries() map[int]string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.texts)
}

// register makes one attempt, and returns the id, or 0 if there is none.
func (l *ledger) register(node harness.Client, name string) int {
	version, ok := l.send(node, registering(name))
	if ok {
		l.note(version.ID, named(name).Text)
	}
	return version.ID
}

// read asks for an id that may or may not exist.
func (l *ledger) read(node harness.Client, id int) {
	if version, ok := l.send(node, get(fmt.Sprint("/schemas/ids/", id))); ok {
		l.note(id, version.Text)
	}
}

func (l *ledger) send(node harness.Client, c call) (version harness.Version, ok bool) {
	answer, err := node.Send(c.method, c.path, c.body)
	if err != nil || answer.Status == http.StatusServiceUnavailable || answer.Status == http.StatusNotFound {
		return version, false
	}
	if answer.Status != http.StatusOK || json.Unmarshal(answer.Body, &version) != nil {
		l.t.Errorf("%s %s = %v", c.method, c.path, answer)
		return version, false
	}
	return version, true
}

// progress waits until some more ids have been handed out.
func (l *ledger) progress() {
	l.t.Helper()
	goal := len(l.entries()) + 10
	postgres.Eventually(l.t, func() error {
		if len(l.entries()) < goal && !l.t.Failed() {
			return errors.New("the cluster takes no writes")
		}
		return nil
	})
}

// audit requires that each node has every id with its meaning.
func (l *ledger) audit(nodes []*harness.Registry) {
	l.t.Helper()
	entries := l.entries()
	for _, node := range nodes {
		get("/subjects").soon(l.t, node)
		held := map[int]string{}
		for more := true; more; {
			var page []harness.Version
			node.Call(l.t, http.MethodGet, fmt.Sprint("/schemas?offset=", len(held)), nil, &page)
			for _, version := range page {
				if _, twice := held[version.ID]; twice {
					l.t.Fatalf("%s has the id %d twice", node.URL, version.ID)
				}
				held[version.ID] = version.Text
			}
			more = len(page) > 0
		}
		for id, text := range entries {
			if held[id] != text {
				l.t.Fatalf("the id %d was %s, and %s has %q", id, text, node.URL, held[id])
			}
		}
	}
}

// producer registers one schema after another, and repeats each on the next node until it has an id.
type producer struct {
	// pending is the name of the schema that it is registering.
	pending atomic.Pointer[string]
}

func (p *producer) run(ctx context.Context, number int, nodes []*harness.Registry, ids *ledger) {
	registered := 0
	for attempt := number; ctx.Err() == nil; attempt++ {
		name := fmt.Sprint(number, "-", registered)
		p.pending.Store(&name)
		if ids.register(nodes[attempt%len(nodes)].Client, name) > 0 {
			registered++
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// Each round cuts the standby's link under writers, lets the primary show a commit that the
// standby lacks, asks every node about it, crashes the primary and promotes the standby.
func TestFailoversLoseAndReuseNothing(t *testing.T) {
	t.Parallel()
	servers := newPair(t)
	url := fmt.Sprintf("postgres://postgres@%s,%s/postgres?sslmode=disable", servers.primary.Address, servers.standby.Address)
	nodes := postgres.Nodes(t, 3, url, hasty)
	ids := newLedger(t)

	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	producers := make([]producer, 4)
	for i := range producers {
		running.Go(func() { producers[i].run(ctx, i, nodes, ids) })
	}

	ids.progress()
	// A round counts if it drops a commit that was visible. Now and then the cut only loses an acknowledgement.
	for round, counted := 0, 0; counted < *failovers && !t.Failed(); round++ {
		primary := servers.primary.URL("postgres")
		servers.link.set(hanging)
		const waiting = `SELECT FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND query_start < `
		awaitTrue(t, primary, `SELECT EXISTS (`+waiting+`now() - interval '200 ms')`)
		interrupted := query[string](t, primary, `SELECT quote_literal(now())`)
		interruptions[counted%len(interruptions)].do(t, servers.primary, nodes[round%len(nodes)])
		awaitTrue(t, primary, `SELECT NOT EXISTS (`+waiting+interrupted+`)`)

		// Every change registers one schema, so the revision is also the last id.
		lastID := query[int](t, primary, `SELECT revision FROM registry_head`)
		token := query[string](t, primary, fmt.Sprint(`SELECT quote_literal(token) FROM registry_changes WHERE revision = `, lastID))
		var questions sync.WaitGroup
		for _, node := range nodes {
			// A retry may queue behind a commit that waits, and the crash should meet some of those.
			impatient := harness.Client{URL: node.URL, HTTP: &http.Client{Timeout: time.Second}}
			questions.Go(func() { ids.read(node.Client, lastID) })
			for i := range producers {
				questions.Go(func() { ids.register(impatient, *producers[i].pending.Load()) })
			}
		}
		questions.Wait()
		text, answered := ids.entries()[lastID]

		servers.failOver(t)
		dropped := query[bool](t, servers.primary.URL("postgres"), `SELECT count(*) = 0 FROM registry_changes WHERE token = `+token)
		if dropped && answered {
			t.Fatalf("round %d has lost the id %d, which was %s", round, lastID, text)
		}
		if dropped {
			counted++
		} else if round > counted+20 {
			t.Fatalf("only %d of %d rounds have dropped a commit", counted, round)
		}
		ids.progress()
		postgres.Ready(t, nodes...) // A node that had taken a dropped change would stay unready.
	}
	stop()
	running.Wait()
	ids.audit(nodes)
	t.Logf("%d ids have kept their meaning", len(ids.entries()))
}

// Each node's URL has the same server twice, behind different proxies.
func TestNodesLeaveASilentHost(t *testing.T) {
	t.Parallel()
	url := database(t).Empty(t)
	first, second := newProxy(t, url), newProxy(t, url)
	both := strings.Replace(first.url, first.address, first.address+","+second.address, 1)
	// This is the default timeout, and a connect_timeout that would outlast every read.
	node := postgres.Nodes(t, 1, both+"&connect_timeout=60")[0]
	other := postgres.Nodes(t, 1, url, patient)[0]
	registering("orders").soon(t, node)

	// The host goes silent in mid-commit, for which a node would wait 12 seconds.
	sprung := first.arm(cutAndHang)
	interrupted := make(chan struct{})
	go func() {
		defer close(interrupted)
		_ = registering("interrupted").try(node) // Any answer is right.
	}()
	<-sprung
	silent := time.Now()
	registering("refunds").soon(t, other)
	get("/subjects/refunds/versions/1").soon(t, node)
	registering("payments").soon(t, node)
	<-interrupted
	took := time.Since(silent)
	t.Log("the node took writes again after", took)
	if took > 10*time.Second {
		t.Error("that is more than 10 seconds")
	}

	node.Restart()
	registering("after-a-restart").soon(t, node)
}
