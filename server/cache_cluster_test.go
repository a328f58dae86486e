//go:build unix && cluster

package server

import (
	"fmt"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/conformance/harness/postgres"
)

func TestAReplicasCachedAnswersEqualUncachedOnes(t *testing.T) {
	database := postgres.Start(t, "fsync=off")
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			config := Config{
				AccessFile: accessFile(t, cacheUsers),
				Postgres:   Postgres{URL: database.Empty(t), Timeout: time.Minute},
			}
			var nodes []*Server
			for range 2 {
				node := start(t, config)
				postgres.Eventually(t, node.store.Failure)
				nodes = append(nodes, node)
			}
			compareAfterRandomChanges(t, seed, nodes[0], nodes[1])
		})
	}
}
