//go:build unix && cluster

package cluster_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
	"github.com/schemaregistry/schema-registry/conformance/harness/postgres"
)

func readFile(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func pointAt(node *harness.Registry, url string) {
	node.Flags = []string{"--postgres", url, patient}
	node.Restart()
}

// standsAside checks a node that holds the subject "orders" and must not follow its database.
func standsAside(t *testing.T, node *harness.Registry, why string) {
	t.Helper()
	get("/health/ready").gives(503, why).marked().soon(t, node)
	get("/subjects/orders/versions/1").gives(200, "orders").marked().now(t, node)
	get("/schemas/ids/99").gives(503, why).marked().now(t, node)
	registering("refused").gives(503, why).marked().now(t, node)
}

func TestANodeKeepsItsFileFromTheWrongDatabase(t *testing.T) {
	t.Parallel()
	server := database(t)
	right, other, empty := server.Empty(t), server.Empty(t), server.Empty(t)
	node, stranger := postgres.Nodes(t, 1, right, patient)[0], postgres.Nodes(t, 1, other, patient)[0]
	registering("orders").now(t, node)
	registering("theirs").now(t, stranger)
	registering("theirs-too").now(t, stranger)
	file := readFile(t, node.Data, "registry.db")

	for why, url := range map[string]string{"it holds the registry": other, "it is empty": empty, "does not exist": server.URL("misspelt")} {
		pointAt(node, url)
		standsAside(t, node, why)
	}
	if !bytes.Equal(file, readFile(t, node.Data, "registry.db")) {
		t.Error("the node has changed its file")
	}
	if query[bool](t, empty, `SELECT to_regclass('registry_head') IS NOT NULL`) {
		t.Error("the node has seeded the empty database unasked")
	}
	pointAt(node, right)
	registering("refunds").gives(200, `"id":2`).now(t, node)
}

func TestANodeKeepsItsFileFromARolledBackDatabase(t *testing.T) {
	t.Parallel()
	server := database(t)
	url := server.Empty(t)
	nodes := postgres.Nodes(t, 3, url, patient)
	registering("orders").now(t, nodes...)
	nodes[2].Kill()
	registering("lost").now(t, nodes[:2]...)
	file := readFile(t, nodes[0].Data, "registry.db")

	postgres.Exec(t, url, `DELETE FROM registry_changes WHERE revision > 1;
		UPDATE registry_head SET (revision, token) = (SELECT revision, token FROM registry_changes)`)
	standsAside(t, nodes[0], "it ends at revision 1")
	standsAside(t, nodes[1], "it ends at revision 1")

	// A node that never saw the lost change builds another history, as long and then longer.
	nodes[2].Restart()
	for _, name := range []string{"other", "another"} {
		registering(name).now(t, nodes[2])
		nodes[0].Restart()
		standsAside(t, nodes[0], "its revision 2 is not the one")
	}
	get("/schemas/ids/2").gives(200, "lost").marked().now(t, nodes[0])
	if !bytes.Equal(file, readFile(t, nodes[0].Data, "registry.db")) {
		t.Error("the node has changed its file")
	}

	nodes[0].Stop()
	fresh := server.Empty(t)
	seed(t, nodes[0].Data, fresh, 0, "revision 2")
	pointAt(nodes[0], fresh)
	pointAt(nodes[1], fresh)
	registering("refunds").gives(200, `"id":3`).now(t, nodes[:2]...)
}

func seed(t *testing.T, data, url string, code int, says string) {
	t.Helper()
	if got := harness.Run(t, "seed", "--data", data, "--postgres", url, patient); got.Code != code || !strings.Contains(got.Stdout+got.Stderr, says) {
		t.Fatalf("registry seed = %+v, want status %d and %q", got, code, says)
	}
}

func TestSeedingTurnsOneNodeIntoSeveral(t *testing.T) {
	t.Parallel()
	url := database(t).Empty(t)
	single, other := harness.Start(t), harness.Start(t)
	registering("orders").now(t, single)
	single.Register(t, "large", named(strings.Repeat("x", 3<<20)))
	registering("erased").now(t, single)
	purge(t, single, "erased")
	registering("theirs").now(t, other)
	other.Stop()
	early := postgres.Nodes(t, 1, url, patient)[0] // It begins an empty log under another UUID.

	seed(t, single.Data, url, 2, "in use")
	single.Stop()
	seed(t, single.Data, url, 0, "revision 5")
	seed(t, single.Data, url, 0, "revision 5")
	seed(t, other.Data, url, 2, "already holds a registry")

	pointAt(single, url)
	nodes := append(postgres.Nodes(t, 1, url, patient), single, early)
	get("/subjects").gives(200, `["large","orders"]`).now(t, nodes...)
	get("/schemas/ids/1").gives(200, "orders").now(t, nodes...)
	registering("refunds").gives(200, `"id":4`).now(t, nodes...)

	// Each file has taken the UUID, and is a whole registry on its own.
	for _, node := range nodes {
		node.Stop()
		seed(t, node.Data, url, 0, query[string](t, url, `SELECT registry FROM registry_head`))
	}
	early.Flags = nil
	early.Restart()
	get("/schemas/ids/1").gives(200, "orders").now(t, early)
	registering("alone").gives(503, "belongs to a cluster").now(t, early)
	if err := os.Remove(filepath.Join(early.Data, "cluster-member")); err != nil {
		t.Fatal(err)
	}
	early.Restart()
	registering("alone").gives(200, `"id":5`).now(t, early)
}

func TestABackupOfAnyNodeRebuildsTheCluster(t *testing.T) {
	t.Parallel()
	nodes := postgres.Nodes(t, 2, database(t).Empty(t), patient)
	registering("orders").now(t, nodes[0])
	file, data, url := filepath.Join(t.TempDir(), "backup"), filepath.Join(t.TempDir(), "data"), database(t).Empty(t)
	for _, args := range [][]string{{"backup", "--url", nodes[1].URL, file}, {"restore", file, "--data", data}} {
		if got := harness.Run(t, args...); got.Code != 0 {
			t.Fatalf("registry %s = %+v", args[0], got)
		}
	}
	seed(t, data, url, 0, "The database holds")
	rebuilt := postgres.Nodes(t, 1, url, patient)[0]
	get("/schemas/ids/1").gives(200, "orders").now(t, rebuilt)
	if id := rebuilt.Register(t, "refunds", named("refunds")).ID; id <= 2 {
		t.Errorf("the first id after the restore is %d, which the old cluster may have handed out", id)
	}
}

// forge appends a well-formed change that creates one record of some kind.
func forge(t *testing.T, url string, revision uint64, kind byte) {
	t.Helper()
	token := bytes.Repeat([]byte{7}, 16)
	change := append([]byte{1, byte(revision), 0}, token...) // format, revision, time, token
	change = append(change, 0, 0, 0, 1, kind, 0, 1, 0, 0)    // no intent; a key, absent before and empty after
	sum := crc32.Checksum(append(binary.BigEndian.AppendUint64(nil, revision), change...), crc32.MakeTable(crc32.Castagnoli))
	postgres.Exec(t, url, fmt.Sprintf(`INSERT INTO registry_changes VALUES (%[1]d, '\x%[2]x', '\x%08[3]x%[4]x', '{}', 0);
		UPDATE registry_head SET revision = %[1]d, token = '\x%[2]x'`, revision, token, sum, change))
}

func TestANodeStandsAsideFromALogItCannotRead(t *testing.T) {
	t.Parallel()
	server := database(t)
	for why, spoil := range map[string]func(url string){
		"the log's format is 2": func(url string) { postgres.Exec(t, url, `UPDATE registry_head SET format = 2`) },
		"the unknown kind":      func(url string) { forge(t, url, 4, '?') },
		"2 has been altered": func(url string) {
			postgres.Exec(t, url, `UPDATE registry_blobs SET content = content || '\x00'::bytea`)
		},
		"3 has been altered": func(url string) { postgres.Exec(t, url, `UPDATE registry_changes SET change = '' WHERE revision = 3`) },
		"do not lead to its": func(url string) { postgres.Exec(t, url, `DELETE FROM registry_changes WHERE revision = 2`) },
	} {
		url := server.Empty(t)
		nodes := postgres.Nodes(t, 2, url, patient)
		registering("orders").now(t, nodes...)
		nodes[0].Kill()
		registering("second").now(t, nodes[1])
		registering("third").now(t, nodes[1])
		spoil(url)
		nodes[0].Restart()
		standsAside(t, nodes[0], why)
	}
}

// The fixture is never regenerated: it stands for the databases that are out there.
func TestALogOfFormat1StillOpens(t *testing.T) {
	t.Parallel()
	url := database(t).Empty(t)
	postgres.Exec(t, url, string(readFile(t, "testdata", "format1.sql")))
	nodes := postgres.Nodes(t, 2, url, patient)
	for _, c := range []call{
		get("/subjects").gives(200, `[":.eu:payments","address","orders"]`),
		get("/schemas/ids/2").gives(200, `"references":[{"name":"Address","subject":"address","version":1}]`),
		get("/schemas/ids/1?subject=:.eu:").gives(200, `"owner":"billing"`),
		get("/subjects/retired/versions?deleted=true").gives(200, "[1]"),
		get("/schemas/ids/4").gives(404, "40403"),
		get("/config/orders").gives(200, "FULL"),
		get("/mode/address").gives(200, "READONLY"),
		registering("refunds").gives(200, `"id":5`),
	} {
		c.now(t, nodes...)
	}
}

func TestThePasswordIsNeverShown(t *testing.T) {
	t.Parallel()
	server := database(t)
	app := server.Database(t) // It names a role too.
	postgres.Exec(t, server.URL(app), fmt.Sprintf(`CREATE ROLE %[1]s LOGIN PASSWORD 'hunter2'; ALTER DATABASE %[1]s OWNER TO %[1]s`, app))
	login := "postgres://" + app
	data := postgres.Nodes(t, 1, login+":hunter2@"+server.Address+"/"+app, patient)[0]
	registering("orders").now(t, data)
	data.Stop()

	shown := data.Log()
	for url, why := range map[string]string{
		login + ":hunter22@" + server.Address + "/" + app:               "password authentication failed",
		login + "@" + server.Address + "/" + app + "?password=hunter22": "password authentication failed",
		login + ":hunter2@" + server.Address + "/postgres":              "permission denied",
		login + ":hunter2@" + newRefusingProxy(t, server) + "/" + app:   "does not answer",
	} {
		node := harness.Start(t, "--postgres", url, patient)
		answer, err := node.Send(http.MethodGet, "/health/ready", nil)
		if err != nil || answer.Status != 503 || !strings.Contains(answer.String(), why) {
			t.Errorf("readiness = %v, %v, want 503 with %q", answer, err, why)
		}
		node.Stop()
		shown += answer.String() + node.Log() + fmt.Sprint(harness.Run(t, "seed", "--data", data.Data, "--postgres", url))
	}
	if strings.Contains(shown, "hunter") {
		t.Errorf("the password is in:\n%s", shown)
	}
}

// newRefusingProxy returns an address that hangs up on everyone.
func newRefusingProxy(t *testing.T, server *postgres.Server) string {
	t.Helper()
	p := newProxy(t, "postgres://"+server.Address)
	p.set(refusing)
	return strings.TrimPrefix(p.url, "postgres://")
}
