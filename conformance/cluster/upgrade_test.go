//go:build unix && cluster

package cluster_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/conformance/harness"
	"github.com/schemaregistry/schema-registry/conformance/harness/postgres"
)

// balancer sends requests to the nodes that are in service, as a load balancer would.
type balancer struct {
	nodes []*harness.Registry
	// service has a lock for each node. Requests hold it for reading, and an upgrade for writing.
	service [3]sync.RWMutex
}

// with calls fn with the nth node, or with the next if that is out of service.
func (b *balancer) with(n int, fn func(*harness.Registry)) {
	for !b.service[n%len(b.nodes)].TryRLock() {
		n++
	}
	defer b.service[n%len(b.nodes)].RUnlock()
	fn(b.nodes[n%len(b.nodes)])
}

// replace takes a node out of service, restarts it with another binary, and waits until it is ready.
func (b *balancer) replace(t *testing.T, i int, binary string) {
	t.Helper()
	b.service[i].Lock()
	defer b.service[i].Unlock()
	b.nodes[i].Stop()
	b.nodes[i].Binary = binary
	b.nodes[i].Restart()
	postgres.Ready(t, b.nodes[i])
}

// load registers schemas and at once reads each on every node in service. No answer may fail or be stale.
func (b *balancer) load(ctx context.Context, t *testing.T, client int, ids *ledger) {
	for n := 0; ctx.Err() == nil && !t.Failed(); n++ {
		name := fmt.Sprint(client, "-", n)
		var id int
		b.with(client+n, func(node *harness.Registry) { id = ids.register(node.Client, name) })
		if id == 0 {
			t.Errorf("%s was not registered", name)
			return
		}
		for i := range b.nodes {
			b.with(i, func(node *harness.Registry) {
				if err := get(fmt.Sprint("/schemas/ids/", id)).gives(200, name).try(node); err != nil {
					t.Error(err)
				}
			})
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func TestARollingUpgradeFailsNoRequest(t *testing.T) {
	t.Parallel()
	release := harness.Release(t)
	url := newPair(t).primary.Empty(t)
	front := new(balancer)
	for range len(front.service) {
		front.nodes = append(front.nodes, harness.StartBinary(t, release, "--postgres", url, patient))
	}
	postgres.Ready(t, front.nodes...)

	ids := newLedger(t)
	ctx, stop := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop()
	for client := range 4 {
		clients.Go(func() { front.load(ctx, t, client, ids) })
	}
	ids.progress()
	for i := range front.nodes {
		front.replace(t, i, harness.Binary(t))
		ids.progress()
		ids.progress()
	}
	stop()
	clients.Wait()

	// The release can still copy the whole log.
	late := harness.StartBinary(t, release, "--postgres", url, patient)
	ids.audit(append(front.nodes, late))
}
