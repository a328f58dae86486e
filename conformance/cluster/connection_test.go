//go:build unix && cluster

package cluster_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/conformance/harness"
	"github.com/schemaregistry/schema-registry/conformance/harness/postgres"
)

// startPgBouncer puts PgBouncer before a server, and returns its address. It knows the
// database "registry", and the user postgres with the password "secret".
func startPgBouncer(t *testing.T, server *postgres.Server) string {
	t.Helper()
	pgbouncer := harness.Tool(t, "pgbouncer", "/usr/sbin")
	dir, address := postgres.Folder(t), postgres.FreeAddress(t)
	t.Cleanup(func() { os.RemoveAll(dir) })
	_, port, _ := net.SplitHostPort(address)
	_, serverPort, _ := net.SplitHostPort(server.Address)
	// Two sessions serve all nodes in rotation, and forget everything after each transaction.
	config := fmt.Sprintf(`[databases]
registry = host=127.0.0.1 port=%[1]s dbname=%[2]s
dropped = host=127.0.0.1 port=%[1]s dbname=dropped
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %[3]s
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users.txt
pool_mode = transaction
default_pool_size = 2
server_round_robin = 1
server_login_retry = 1
server_reset_query_always = 1
`, serverPort, server.Database(t), port)
	postgres.WriteFile(t, dir, "pgbouncer.ini", []byte(config))
	postgres.WriteFile(t, dir, "users.txt", []byte(`"postgres" "secret"`+"\n"))
	cmd := postgres.Unprivileged(dir, pgbouncer, "pgbouncer.ini")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // It can only fail if the process has ended.
		_ = cmd.Wait()
	})
	return address
}

// libpqOptions are common in URLs that hosting services hand out, and unknown to pgx.
const libpqOptions = "&keepalives=1&keepalives_idle=30&gssencmode=disable&tcp_user_timeout=10000"

func TestNodesWorkThroughPgBouncer(t *testing.T) {
	t.Parallel()
	url := "postgres://postgres:secret@" + startPgBouncer(t, database(t)) + "/registry?sslmode=disable"
	readAfterWrite(t, postgres.Nodes(t, 3, url+libpqOptions, patient), 300)
}

func TestPgBouncersRefusalsAreToldFromItsOutages(t *testing.T) {
	t.Parallel()
	server := postgres.Start(t, noDisk)
	url := "postgres://postgres:secret@" + startPgBouncer(t, server) + "/registry?sslmode=disable"
	node := postgres.Nodes(t, 1, url, patient)[0]
	registering("orders").now(t, node)
	for _, c := range []struct{ right, wrong, why string }{
		{right: ":secret", wrong: ":guess", why: "authentication failed"},
		{right: "postgres:secret", wrong: "nobody:secret", why: "the database refuses"},
		{right: "/registry", wrong: "/misspelt", why: "no such database"},
		{right: "/registry", wrong: "/dropped", why: "does not exist"},
		{right: "?", wrong: "?currentSchema=apps&", why: "unsupported startup parameter"},
	} {
		pointAt(node, strings.Replace(url, c.right, c.wrong, 1))
		get("/health/ready").gives(503, c.why).marked().now(t, node)
	}

	server.Crash()
	node.Flags = []string{"--postgres", url, hasty}
	node.Restart()
	get("/health/ready").gives(200, "08P01").marked().soon(t, node)
}

func TestAnOptionThatCannotBeHonouredStopsTheStart(t *testing.T) {
	t.Parallel()
	url := database(t).URL("postgres") + "&gssencmode=require"
	got := harness.Run(t, "serve", "--listen", "127.0.0.1:0", "--data", t.TempDir(), "--postgres", url)
	if got.Code == 0 || !strings.Contains(got.Stderr, "the option gssencmode") {
		t.Errorf("registry serve = %+v, want a failure that names the option", got)
	}
}

// selfSigned writes a certificate for an IP address and its key, which PostgreSQL can read.
func selfSigned(t *testing.T, address string) (certificateFile, keyFile string) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: address},
		IPAddresses: []net.IP{net.ParseIP(address)},
		NotAfter:    time.Now().Add(time.Hour),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		t.Fatal(err)
	}
	dir := postgres.Folder(t)
	t.Cleanup(func() { os.RemoveAll(dir) })
	postgres.WriteFile(t, dir, "certificate.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
	postgres.WriteFile(t, dir, "key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))
	return filepath.Join(dir, "certificate.pem"), filepath.Join(dir, "key.pem")
}

func TestTLSToTheDatabase(t *testing.T) {
	t.Parallel()
	certificate, key := selfSigned(t, "127.0.0.1")
	stranger, _ := selfSigned(t, "127.0.0.1")
	server := postgres.Start(t, noDisk, "ssl=on", "ssl_cert_file="+certificate, "ssl_key_file="+key)
	url := func(address, mode, trusted string) string {
		return fmt.Sprintf("postgres://postgres@%s/postgres?sslmode=%s&sslrootcert=%s", address, mode, trusted)
	}
	nodes := postgres.Nodes(t, 2, url(server.Address, "verify-full", certificate), patient)
	readAfterWrite(t, nodes, 20)
	const allEncrypted = `SELECT bool_and(ssl) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid)
		WHERE application_name = 'schema-registry'`
	if !query[bool](t, server.URL("postgres"), allEncrypted) {
		t.Error("a node has a connection without TLS")
	}

	// A certificate that does not fit is no outage, so a node that has data must not turn ready.
	byName := strings.Replace(server.Address, "127.0.0.1", "localhost", 1)
	for _, c := range []struct{ url, why string }{
		{url: url(server.Address, "verify-full", stranger), why: "unknown authority"},
		{url: url(server.Address, "verify-ca", stranger), why: "unknown authority"},
		{url: url(byName, "verify-full", certificate), why: "wanted to match localhost"},
		{url: url(database(t).Address, "verify-full", certificate), why: "server refused TLS"},
	} {
		pointAt(nodes[0], c.url)
		get("/health/ready").gives(503, c.why).marked().now(t, nodes[0])
	}
}

// The node's URL has the same server twice, behind different proxies.
func TestNodesLeaveASilentHost(t *testing.T) {
	t.Parallel()
	url := database(t).Empty(t)
	first, second := newProxy(t, url), newProxy(t, url)
	both := strings.Replace(first.url, first.address, first.address+","+second.address, 1)
	// This is the default timeout, and a connect_timeout that would outlast every read.
	node := postgres.Nodes(t, 1, both+"&connect_timeout=60")[0]
	other := postgres.Nodes(t, 1, url, patient)[0]
	registering("orders").soon(t, node)

	// The host goes silent in mid-commit, for which a node would wait 12 seconds.
	sprung := first.arm(cutAndHang)
	interrupted := make(chan struct{})
	go func() {
		defer close(interrupted)
		_ = registering("interrupted").try(node) // Any answer is right.
	}()
	<-sprung
	silent := time.Now()
	registering("refunds").soon(t, other)
	get("/subjects/refunds/versions/1").soon(t, node)
	registering("payments").soon(t, node)
	<-interrupted
	took := time.Since(silent)
	t.Log("the node took writes again after", took)
	if took > 10*time.Second {
		t.Error("that is more than 10 seconds")
	}

	node.Restart()
	registering("after-a-restart").soon(t, node)
}
