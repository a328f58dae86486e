//go:build unix && cluster

package cluster_test

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/conformance/harness"
	"github.com/schemaregistry/schema-registry/conformance/harness/postgres"
)

var failovers = flag.Int("failovers", 12, "the number of rounds in TestFailoversLoseAndReuseNothing")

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
