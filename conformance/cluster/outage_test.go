//go:build unix && cluster

package cluster_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
	"github.com/schemaregistry/schema-registry/conformance/harness/postgres"
)

func TestKnownSchemasOutliveTheDatabase(t *testing.T) {
	t.Parallel()
	server := postgres.Start(t, noDisk)
	url := server.Empty(t)
	nodes := postgres.Nodes(t, 3, url, patient)
	orders := nodes[0].Register(t, "orders", named("orders"))
	nodes[1].Register(t, ":.eu:payments", named("payments"))
	known := []call{
		get("/schemas/ids/1").gives(200, "orders"),
		get("/schemas/ids/1?subject=orders").gives(200, "orders"),
		get("/schemas/ids/1?subject=:.eu:payments").gives(200, "payments"),
		get("/schemas/guids/"+orders.GUID).gives(200, "orders"),
		get("/subjects/orders/versions/latest").gives(200, `"id":1`),
		registering("orders").gives(200, `"id":1`),
	}
	// Only the lack of the subject in the default context leads this one to .eu.
	inferred := get("/schemas/ids/1?subject=payments").gives(200, "payments")
	for _, c := range append(known, inferred) {
		c.now(t, nodes...) // Now the answers are cached.
	}

	server.Crash()
	nodes[2].Restart()
	const noGUID = "/schemas/guids/00000000-0000-0000-0000-000000000001"
	for _, c := range known {
		c.marked().now(t, nodes...)
	}
	for _, c := range []call{
		get("/schemas/ids/2"), get("/schemas/ids/2/versions"), get(noGUID), get(noGUID + "/ids"), inferred,
		get("/subjects/orders/versions/2"), get("/subjects/refunds/versions/latest"), registering("refunds"),
		{method: http.MethodPost, path: "/subjects/orders", body: harness.Schema{Text: `"int"`}},
		{method: http.MethodDelete, path: "/subjects/orders"},
	} {
		c.gives(503, "the database does not answer").marked().now(t, nodes...)
	}
	get("/schemas/ids/x").gives(404, "integer").marked().now(t, nodes...)
	get("/metrics").gives(200, "registry_stale 1").marked().now(t, nodes...)
	get("/health/live").now(t, nodes...)
	get("/health/ready").gives(200, "the database does not answer").marked().now(t, nodes...)
	if got := harness.Run(t, "health", "--url", nodes[0].URL); got.Code != 0 || !strings.HasPrefix(got.Stdout, "stale: ") {
		t.Errorf("registry health = %+v, want the reason and status 0", got)
	}

	blank := harness.Start(t, "--postgres", url, patient)
	get("/health/ready").gives(503, "the database does not answer").marked().now(t, blank)
	get("/subjects").gives(503, "").marked().now(t, blank)
	get("/v1/metadata/id").gives(503, "").marked().now(t, blank)

	server.Demote(t)
	get("/schemas/ids/2").gives(503, "a standby").marked().soon(t, nodes...)

	server.Promote(t)
	nodes = append(nodes, blank)
	postgres.Ready(t, nodes...)
	get("/v1/metadata/id").gives(200, query[string](t, url, "SELECT registry FROM registry_head")).now(t, nodes...)
	registering("refunds").gives(200, `"id":2`).now(t, nodes...)
	for _, c := range append(known, inferred) {
		c.now(t, nodes...)
	}
}

func TestANodeServesWhileItsDatabaseHangs(t *testing.T) {
	t.Parallel()
	nodes, proxies := behindProxies(t, database(t).Empty(t), hasty)
	registering("orders").soon(t, nodes[1])
	get("/subjects").gives(200, `["orders"]`).soon(t, nodes[0])

	proxies[0].set(hanging)
	registering("refunds").soon(t, nodes[1])
	get("/subjects").gives(200, `["orders"]`).marked().now(t, nodes[0])
	nodes[0].Restart()
	get("/health/ready").gives(200, "does not answer").marked().soon(t, nodes[0])
	get("/subjects").gives(200, `["orders"]`).marked().now(t, nodes[0])
	get("/schemas/ids/2").gives(503, "").marked().now(t, nodes[0])
	registering("payments").gives(503, "Nothing was done").marked().now(t, nodes[0])

	proxies[0].set(up)
	get("/subjects").gives(200, `["orders","refunds"]`).soon(t, nodes...)

	proxies[0].set(hanging)
	nodes[0].Stop()
}

func TestACutCommitIsAnsweredTruthfully(t *testing.T) {
	t.Parallel()
	nodes, proxies := behindProxies(t, database(t).Empty(t), patient)
	for name, c := range map[string]struct {
		cut    cut
		status int
		landed bool
	}{
		"lost":           {cutBefore, 503, false},
		"unacknowledged": {cutAfter, 200, true},
		"late":           {cutEarly, 200, true},
	} {
		sprung := proxies[0].arm(c.cut)
		registering(name).gives(c.status, "").now(t, nodes[0])
		<-sprung
		read := get("/subjects/" + name + "/versions/1")
		if !c.landed {
			read.status = 404
		}
		read.now(t, nodes...)
	}
}

func TestAnOutcomeThatCannotBeLearntIsCalledUnknown(t *testing.T) {
	t.Parallel()
	nodes, proxies := behindProxies(t, database(t).Empty(t), hasty)
	proxies[0].arm(cutForGood)
	registering("orders").gives(503, "the outcome of the write is unknown").soon(t, nodes[0])
	proxies[0].set(up)
	get("/schemas/ids/1").gives(200, "orders").soon(t, nodes...)
	registering("orders").gives(200, `"id":1`).soon(t, nodes...)
}

func TestANodeThatFreezesWithTheLockLosesIt(t *testing.T) {
	t.Parallel()
	nodes, proxies := behindProxies(t, database(t).Empty(t), hasty)
	sprung, stuck := proxies[0].arm(cutSilently), make(chan error)
	go func() {
		answer, err := nodes[0].Send(http.MethodPost, "/subjects/frozen/versions", named("frozen"))
		if err == nil && answer.Status != 503 {
			err = fmt.Errorf("the write that lost its lock = %v, want 503", answer)
		}
		stuck <- err
	}()
	select {
	case <-sprung:
	case err := <-stuck:
		t.Fatalf("the write ended before its commit: %v", err)
	}
	registering("orders").gives(200, `"id":1`).soon(t, nodes[1])
	if err := <-stuck; err != nil {
		t.Fatal(err)
	}
	get("/subjects").gives(200, `["orders"]`).soon(t, nodes...)
}
