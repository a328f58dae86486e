//go:build unix && cluster

package cluster_test

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/conformance/harness"
	"github.com/schemaregistry/schema-registry/conformance/harness/postgres"
)

// pair is a primary and its synchronous standby, which streams through a proxy.
type pair struct {
	primary, standby *postgres.Server
	link             *proxy
}

func newPair(t *testing.T, settings ...string) *pair {
	t.Helper()
	settings = append(settings, noDisk, postgres.Synchronous, "wal_retrieve_retry_interval=50ms", "wal_keep_size=64MB")
	p := &pair{primary: postgres.Start(t, settings...), standby: new(postgres.Server)}
	t.Cleanup(p.standby.Close)
	p.attach(t)
	return p
}

// attach makes the standby afresh from the primary.
func (p *pair) attach(t *testing.T) {
	t.Helper()
	p.link = newProxy(t, p.primary.URL("postgres"))
	p.standby.Follow(t, p.primary, p.link.url)
}

// failOver crashes the primary and promotes the standby. The old primary's address then
// goes to a new standby.
func (p *pair) failOver(t *testing.T) {
	t.Helper()
	p.primary.Crash()
	p.link.set(refusing) // What the link has held back is lost.
	p.standby.Promote(t)
	p.primary, p.standby = p.standby, p.primary
	p.attach(t)
}

// awaitTrue waits until a query gives true.
func awaitTrue(t *testing.T, url, sql string) {
	t.Helper()
	conn := postgres.Connect(t, url)
	defer conn.Close(t.Context())
	postgres.Eventually(t, func() error {
		var holds bool
		err := conn.QueryRow(t.Context(), sql).Scan(&holds)
		if err == nil && !holds {
			return errors.New("still false: " + sql)
		}
		return err
	})
}

// waitingWrites are the sessions whose change waits for the standby.
const waitingWrites = `pg_stat_activity WHERE wait_event = 'SyncRep' AND query LIKE '%INSERT INTO registry_changes%'`

// interruption is a way to make a commit visible while it waits for the standby.
type interruption struct {
	name string
	do   func(t *testing.T, primary *postgres.Server, writer *harness.Registry)
}

var interruptions = []interruption{
	{name: "the wait is cancelled", do: func(t *testing.T, primary *postgres.Server, _ *harness.Registry) {
		postgres.Exec(t, primary.URL("postgres"), `SELECT pg_cancel_backend(pid) FROM `+waitingWrites)
	}},
	{name: "the node gives up", do: func(*testing.T, *postgres.Server, *harness.Registry) {}},
	{name: "the primary restarts", do: func(t *testing.T, primary *postgres.Server, _ *harness.Registry) {
		primary.Restart(t)
	}},
	crashedWriter,
}

var crashedWriter = interruption{
	name: "the writer crashes",
	do: func(t *testing.T, primary *postgres.Server, writer *harness.Registry) {
		writer.Kill()
		postgres.Exec(t, primary.URL("postgres"), `SELECT pg_terminate_backend(pid) FROM `+waitingWrites)
		writer.Restart()
	},
}

// refusals repeats requests in the background, and requires that every answer is a 503.
type refusals struct {
	t       *testing.T
	stopped atomic.Bool
	clients sync.WaitGroup
}

// repeat makes the call on each node, at least once and then until stop is called.
func (r *refusals) repeat(c call, nodes ...*harness.Registry) {
	for _, node := range nodes {
		r.clients.Go(func() {
			for again := true; again; again = !r.stopped.Load() {
				// A node that crashes gives no answer, which promises nothing either.
				answer, err := node.Send(c.method, c.path, c.body)
				if err == nil && answer.Status != http.StatusServiceUnavailable {
					r.t.Errorf("without the standby, %s %s%s = %v, want 503", c.method, node.URL, c.path, answer)
					return
				}
				time.Sleep(50 * time.Millisecond)
			}
		})
	}
}

func (r *refusals) stop() {
	r.stopped.Store(true)
	r.clients.Wait()
}

func TestNoAnswerRestsOnACommitThatTheStandbyLacks(t *testing.T) {
	t.Parallel()
	// Nodes must hear the warning about a cancelled wait on a server that hides warnings.
	servers := newPair(t, "client_min_messages=error")
	orders := registering("orders")

	// prepare starts nodes on an empty log and takes the standby away.
	prepare := func(t *testing.T, url string, count int) []*harness.Registry {
		nodes := postgres.Nodes(t, count, url, hasty)
		registering("known").gives(200, `"id":1`).soon(t, nodes...)
		servers.link.set(hanging)
		t.Cleanup(func() { servers.link.set(up) })
		return nodes
	}
	// check waits until the primary shows the change that registers "orders", and then asks for it.
	check := func(t *testing.T, url string, requests *refusals, nodes []*harness.Registry) {
		awaitTrue(t, url, `SELECT revision = 2 FROM registry_head`)
		requests.repeat(orders, nodes...)
		requests.repeat(get("/schemas/ids/2"), nodes...)
		requests.stop()
		if t.Failed() {
			return
		}
		get("/health/ready").gives(200, "standby has not acknowledged").marked().soon(t, nodes...)
		get("/subjects").gives(200, `["known"]`).marked().now(t, nodes...)

		servers.link.set(up)
		orders.gives(200, `"id":2`).soon(t, nodes...)
	}
	// interrupt registers "orders" on two of three nodes, and interrupts the first one's commit.
	interrupt := func(t *testing.T, options string, how interruption) {
		url := servers.primary.Empty(t)
		nodes := prepare(t, url+options, 3)
		requests := &refusals{t: t}
		defer requests.stop()
		// On a slow machine, a node may give up before the test has seen it wait.
		const visibleOr = `SELECT revision = 2 OR EXISTS (SELECT FROM %s) FROM registry_head`
		requests.repeat(orders, nodes[0])
		awaitTrue(t, url, fmt.Sprintf(visibleOr, waitingWrites))
		// The second node finds the change once it has the lock, and has nothing to write.
		requests.repeat(orders, nodes[1])
		awaitTrue(t, url, fmt.Sprintf(visibleOr, `pg_stat_activity WHERE wait_event_type = 'Lock'`))
		how.do(t, servers.primary, nodes[0])
		check(t, url, requests, nodes)
	}

	for _, how := range interruptions {
		t.Run(how.name, func(t *testing.T) { interrupt(t, "", how) })
	}
	for _, level := range []string{"off", "local"} {
		t.Run("synchronous_commit is "+level, func(t *testing.T) { interrupt(t, "&synchronous_commit="+level, crashedWriter) })
	}

	t.Run("a node of the release writes without waiting", func(t *testing.T) {
		url := servers.primary.Empty(t)
		old := harness.StartBinary(t, harness.Release(t), "--postgres", url+"&synchronous_commit=local", patient)
		postgres.Ready(t, old)
		nodes := prepare(t, url, 1)
		orders.gives(200, `"id":2`).now(t, old)
		check(t, url, &refusals{t: t}, nodes)

		// Its file ends in a change that the standby lacks, so it cannot vouch for that once upgraded.
		servers.link.set(hanging)
		nodes[0].Kill()
		registering("refunds").now(t, old)
		old.Binary = ""
		old.Flags = []string{"--postgres", url, hasty}
		old.Restart()
		get("/subjects").marked().now(t, old)
	})

	t.Run("reading acknowledged changes needs no standby", func(t *testing.T) {
		url := servers.primary.Empty(t)
		prepare(t, url, 1)
		late := postgres.Nodes(t, 1, url, hasty)[0]
		get("/schemas/ids/1").gives(200, "known").soon(t, late)
	})
}
