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

func TestOneNodeAtATimeSendsAWebhook(t *testing.T) {
	t.Parallel()
	const hosts = "--webhook-hosts=127.0.0.1"
	receiver := harness.NewReceiver(t)
	url := database(t).Empty(t)
	first := postgres.Nodes(t, 1, url, patient, hosts)[0]
	first.Call(t, http.MethodPut, "/ext/v1/webhooks/w", map[string]string{"url": receiver.URL}, nil)

	// Each change must be the very next message, so a second sender would show.
	count := 0
	writeTo := func(nodes ...*harness.Registry) {
		t.Helper()
		for i := range 9 {
			registering(fmt.Sprint("s", count+i)).now(t, nodes[i%len(nodes)])
		}
		for range 9 {
			if m := receiver.Next(t); !strings.Contains(m.Body, fmt.Sprintf(`"subject":"s%d"`, count)) {
				t.Fatalf("message %d is %s", count, m.Body)
			}
			count++
		}
	}
	writeTo(first) // So the first node has the lease.
	others := postgres.Nodes(t, 2, url, patient, hosts)
	writeTo(first, others[0], others[1])

	// Once the others see the progress, not even a crash repeats anything.
	get("/ext/v1/webhooks/w").gives(http.StatusOK, `"behind":0,"delivered":18`).soon(t, others...)
	first.Kill()
	writeTo(others...)
}
