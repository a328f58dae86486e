//go:build unix && cluster

package cluster

import (
	"strings"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/conformance/harness/postgres"
	"github.com/schemaregistry/schema-registry/storage"
)

func TestABusyNodeKeepsTheLockButNotForEver(t *testing.T) {
	const timeout = 2 * time.Second
	server := postgres.Start(t, "fsync=off")
	for name, c := range map[string]struct {
		work    time.Duration
		refusal string
	}{
		"longer than a silent node may": {work: (idleTimeouts + 1) * timeout},
		"longer than others wait":       {work: (lockTimeouts + 2) * timeout, refusal: "split a large write"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			log, err := Open(server.Empty(t), timeout)
			if err != nil {
				t.Fatal(err)
			}
			defer log.Close()
			if err := log.Create(t.Context(), "registry", func(func([]storage.LogEntry, error) bool) {}); err != nil {
				t.Fatal(err)
			}
			_, lock, err := log.Lock(t.Context(), 0)
			if err != nil {
				t.Fatal(err)
			}
			time.Sleep(c.work)
			err = lock.Commit(t.Context(), []storage.LogEntry{{Revision: 1, Change: []byte("change")}})
			if (err == nil) != (c.refusal == "") || (err != nil && !strings.Contains(err.Error(), c.refusal)) {
				t.Errorf("got %v, want the refusal %q", err, c.refusal)
			}
		})
	}
}
