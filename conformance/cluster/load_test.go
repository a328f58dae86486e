//go:build unix && cluster

package cluster_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/conformance/harness"
	"github.com/schemaregistry/schema-registry/conformance/harness/postgres"
)

func manifest(subjects int) map[string]any {
	all := make([]map[string]string, subjects)
	for i := range all {
		name := fmt.Sprint("s", i)
		all[i] = map[string]string{"name": name, "schema": named(name).Text}
	}
	return map[string]any{"subjects": all}
}

// BenchmarkLargeApply applies many subjects on one of three nodes with the default flags, while a client
// of each node keeps writing.
func BenchmarkLargeApply(b *testing.B) {
	server := postgres.Start(b)
	for _, subjects := range []int{5000, 20_000} {
		b.Run(fmt.Sprint(subjects), func(b *testing.B) { applyBesideWriters(b, server, subjects) })
	}
}

func applyBesideWriters(b *testing.B, server *postgres.Server, subjects int) {
	for b.Loop() {
		nodes := postgres.Nodes(b, 3, server.Empty(b))
		done := make(chan struct{})
		slowest := make([]time.Duration, len(nodes))
		var writers sync.WaitGroup
		for i, node := range nodes {
			writers.Go(func() { slowest[i] = slowestWrite(b, node, done) })
		}
		apply := call{method: http.MethodPost, path: "/ext/v1/apply", body: manifest(subjects), status: http.StatusOK}
		if err := apply.try(nodes[0]); err != nil {
			b.Error(err)
		}
		close(done)
		writers.Wait()
		for _, node := range nodes {
			if err := get(fmt.Sprintf("/subjects/s%d/versions", subjects-1)).try(node); err != nil {
				b.Error(err)
			}
		}
		b.ReportMetric(float64(slowest[0].Milliseconds()), "slowest-write-same-node-ms")
		b.ReportMetric(float64(max(slowest[1], slowest[2]).Milliseconds()), "slowest-write-other-nodes-ms")
	}
}

func slowestWrite(b *testing.B, node *harness.Registry, done <-chan struct{}) (slowest time.Duration) {
	for n := 0; ; n++ {
		select {
		case <-done:
			return slowest
		case <-time.After(50 * time.Millisecond):
		}
		started := time.Now()
		write := registering(fmt.Sprint(node.PID(), "-", n))
		if answer, err := node.Send(write.method, write.path, write.body); err != nil || answer.Status != http.StatusOK {
			b.Error(answer, err)
		}
		slowest = max(slowest, time.Since(started))
	}
}

func TestALargeConfigIsStoredWholeUntilAllNodesAreUpgraded(t *testing.T) {
	t.Parallel()
	url := database(t).Empty(t)
	release := harness.StartBinary(t, harness.Release(t), "--postgres", url, patient)
	postgres.Ready(t, release)
	node := postgres.Nodes(t, 1, url, patient)[0]
	value := strings.Repeat("x", 100_000)
	configure := func(on *harness.Registry, body string) { on.Call(t, http.MethodPut, "/config/a", []byte(body), nil) }
	configure(release, `{"defaultMetadata":{"properties":{"p":"`+value+`"}}}`)
	configure(node, `{"compatibility":"FULL"}`)
	get("/config/a").gives(200, `"FULL","defaultMetadata":{"properties":{"p":"`+value).now(t, release, node)

	upgraded := postgres.Nodes(t, 1, url, patient, "--postgres-upgraded")[0]
	configure(upgraded, `{"compatibility":"NONE"}`)
	configure(upgraded, `{"compatibility":"FORWARD"}`)
	get("/config/a").gives(200, `"FORWARD","defaultMetadata":{"properties":{"p":"`+value).now(t, upgraded, node)
	if size := query[int](t, url, `SELECT size::int FROM registry_changes WHERE revision = 4`); size > 1000 {
		t.Errorf("a change of the level has %d bytes", size)
	}
	// A node that was overlooked stops following, and never takes the config for one without metadata.
	get("/config/a").gives(200, `"FULL","defaultMetadata":{"properties":{"p":"`+value).marked().now(t, release)
}
