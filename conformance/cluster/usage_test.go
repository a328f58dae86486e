//go:build unix && cluster

package cluster_test

import (
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
	"github.com/schemaregistry/schema-registry/conformance/harness/postgres"
)

func TestNodesShareUsageAndRefusalsAcrossRestarts(t *testing.T) {
	t.Parallel()
	url := database(t).Empty(t)
	nodes := postgres.Nodes(t, 3, url, patient)
	registering("orders").now(t, nodes...)
	refused := registering("new").gives(422, "42201")
	refused.body = harness.Schema{Text: "{"}
	for range 5 {
		get("/schemas/ids/1").now(t, nodes...)
		refused.now(t, nodes...)
	}
	usage := get("/ext/v1/subjects/orders/usage").gives(200, `"producers":3,"consumers":15,`)
	refusals := get("/ext/v1/refusals").gives(200, `"count":15,`)
	usage.soon(t, nodes...)
	refusals.soon(t, nodes...)

	// What a node has counted just before it stops is stored too.
	get("/schemas/ids/1").now(t, nodes...)
	for _, node := range nodes {
		node.Stop()
	}
	fresh := postgres.Nodes(t, 1, url, patient)[0]
	usage.gives(200, `"producers":3,"consumers":18,`).now(t, fresh)
	refusals.now(t, fresh)
	// Each client's row has been merged over the nodes too, and stops a delete.
	get("/ext/v1/subjects/orders/usage").gives(200, `"count":18}],"fetchers":[]`).now(t, fresh)
	if result := harness.Run(t, "delete", "orders", "--url", fresh.URL); !strings.Contains(result.Stderr, "the consumer 127.0.0.1") {
		t.Errorf("a delete gave %+v, want a refusal that names the consumer", result)
	}

	// With a short window, a delete says that other nodes may know of later requests.
	hasty := postgres.Nodes(t, 1, url, patient, "--in-use-for=1ms")[0]
	if result := harness.Run(t, "delete", "orders", "--url", hasty.URL); !strings.Contains(result.Stderr, "other nodes may not have stored") {
		t.Errorf("a delete gave %+v, want a warning of the lag", result)
	}
	hasty.Stop()

	postgres.Exec(t, url, `DROP TABLE registry_observations`)
	usage.gives(200, `"days":[]`).now(t, fresh)
	get("/schemas/ids/1").now(t, fresh)
	nodes[0].Restart()
	usage.gives(200, `"producers":0,"consumers":1,`).soon(t, nodes[0])
}
