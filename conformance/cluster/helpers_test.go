//go:build unix && cluster

package cluster_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
	"github.com/schemaregistry/schema-registry/conformance/harness/postgres"
)

const (
	staleHeader = "X-Registry-Stale"
	// patient keeps a busy machine from passing for a database that hangs.
	patient = "--postgres-timeout=30s"
	// hasty is for the tests that have to sit a timeout out.
	hasty = "--postgres-timeout=750ms"
)

// noDisk suits tests in which processes crash, but never the machine.
const noDisk = "fsync=off"

var shared struct {
	once     sync.Once
	server   postgres.Server
	launched bool
}

func TestMain(m *testing.M) {
	defer shared.server.Close()
	m.Run()
}

// database is the server of all the tests that leave it running.
func database(t *testing.T) *postgres.Server {
	t.Helper()
	shared.once.Do(func() {
		shared.server.Launch(t, noDisk, "max_connections=300")
		shared.launched = true
	})
	if !shared.launched {
		harness.Missing(t, "PostgreSQL did not start")
	}
	return &shared.server
}

// behindProxies starts three nodes, each with its own way to the database.
func behindProxies(t *testing.T, url, timeout string) (nodes []*harness.Registry, proxies []*proxy) {
	t.Helper()
	for range 3 {
		p := newProxy(t, url)
		nodes, proxies = append(nodes, postgres.Nodes(t, 1, p.url, timeout)...), append(proxies, p)
	}
	return nodes, proxies
}

// named is a schema that no other name gives.
func named(name string) harness.Schema {
	return harness.Schema{Text: fmt.Sprintf(`{"type":"record","name":"R","doc":%q,"fields":[]}`, name)}
}

// call is a request, and what its answer has to be.
type call struct {
	method, path string
	body         any

	status int
	stale  bool
	holds  string
}

func get(path string) call { return call{method: http.MethodGet, path: path, status: http.StatusOK} }

// registering puts the schema of a name under the subject of that name.
func registering(name string) call {
	return call{method: http.MethodPost, path: harness.SubjectPath(name) + "/versions", body: named(name), status: http.StatusOK}
}

func (c call) gives(status int, holds string) call {
	c.status, c.holds = status, holds
	return c
}

func (c call) marked() call {
	c.stale = true
	return c
}

func (c call) try(node *harness.Registry) error {
	answer, err := node.Send(c.method, c.path, c.body)
	if err != nil {
		return err
	}
	if stale := answer.Header.Get(staleHeader) == "true"; answer.Status != c.status || stale != c.stale || !strings.Contains(string(answer.Body), c.holds) {
		return fmt.Errorf("%s %s%s = %.500v (stale: %t), want %d with %q (stale: %t)", c.method, node.URL, c.path, answer, stale, c.status, c.holds, c.stale)
	}
	return nil
}

// now requires the answer at the first try.
func (c call) now(t *testing.T, nodes ...*harness.Registry) {
	t.Helper()
	for _, node := range nodes {
		if err := c.try(node); err != nil {
			t.Fatal(err)
		}
	}
}

// soon repeats the request until it has the answer.
func (c call) soon(t *testing.T, nodes ...*harness.Registry) {
	t.Helper()
	for _, node := range nodes {
		postgres.Eventually(t, func() error { return c.try(node) })
	}
}

// purge deletes a subject permanently.
func purge(t *testing.T, node *harness.Registry, subject string) {
	t.Helper()
	node.Call(t, http.MethodDelete, harness.SubjectPath(subject), nil, nil)
	node.Call(t, http.MethodDelete, harness.SubjectPath(subject)+"?permanent=true", nil, nil)
}

func query[T any](t *testing.T, url, sql string) (result T) {
	t.Helper()
	conn := postgres.Connect(t, url)
	defer conn.Close(t.Context())
	if err := conn.QueryRow(t.Context(), sql).Scan(&result); err != nil {
		t.Fatal(err)
	}
	return result
}
