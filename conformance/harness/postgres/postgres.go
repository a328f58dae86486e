//go:build unix

// Package postgres runs a real PostgreSQL server, and registry nodes on it, for
// the length of a test or a benchmark.
//
// The server listens on a free loopback port. It trusts the user postgres and
// asks any other for a password. Since PostgreSQL refuses to run as root, a test
// that is root runs it as nobody.
package postgres

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

const (
	nobody = 65534
	// patience is long because it only has to end a hung test.
	patience = 2 * time.Minute
)

// Server is a PostgreSQL server of the tests' own.
type Server struct {
	// Address is its host and port.
	Address string

	dir      string
	programs string // the folder of PostgreSQL's programs
	settings []string
	running  *exec.Cmd    // nil while it is down
	names    atomic.Int64 // counts the databases and schemas created, to name the next
}

// Start makes a server for one test, and returns once it answers. Each setting is like "fsync=off".
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	s := new(Server)
	t.Cleanup(s.Close)
	s.Launch(t, settings...)
	return s
}

// Launch is [Start] for a server that several tests share. Close it after the last.
func (s *Server) Launch(t testing.TB, settings ...string) {
	t.Helper()
	initdb, err := filepath.EvalSymlinks(harness.Tool(t, "initdb", "/usr/lib/postgresql/*/bin"))
	if err != nil {
		t.Fatal(err)
	}
	s.Address = FreeAddress(t)
	s.dir = Folder(t)
	s.programs = filepath.Dir(initdb)
	s.settings = settings
	setUp := Unprivileged(s.dir, initdb,
		"--pgdata", s.data(), "--username", "postgres", "--no-sync", "--no-locale", "--encoding", "UTF8",
		"--wal-segsize", "1") // Small segments make a standby quick to copy.
	if out, err := setUp.CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	const logins = `
host all,replication postgres 127.0.0.1/32 trust
host all all 127.0.0.1/32 scram-sha-256
`
	WriteFile(t, s.data(), "pg_hba.conf", []byte(logins))
	s.Restart(t)
}

func (s *Server) data() string { return filepath.Join(s.dir, "data") }

// Close ends the server and deletes its data.
func (s *Server) Close() {
	s.Crash()
	os.RemoveAll(s.dir)
}

// Restart starts the server again on the same data and port, and returns once it answers.
func (s *Server) Restart(t testing.TB) {
	t.Helper()
	s.Crash()
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	host, port, _ := net.SplitHostPort(s.Address)
	args := []string{"-D", s.data(), "-h", host, "-p", port, "-k", ""}
	for _, setting := range s.settings {
		args = append(args, "-c", setting)
	}
	cmd := Unprivileged(s.dir, filepath.Join(s.programs, "postgres"), args...)
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	s.running = cmd
	Eventually(t, func() error {
		conn, err := pgx.Connect(t.Context(), s.URL("postgres"))
		if err != nil {
			logged, _ := os.ReadFile(log.Name())
			return fmt.Errorf("%w\n%s", err, logged)
		}
		return conn.Close(t.Context())
	})
}

// Crash ends the server at once, with no checkpoint.
func (s *Server) Crash() {
	if s.running != nil {
		_ = s.running.Process.Signal(syscall.SIGQUIT) // It can only fail if the server has ended.
		_ = s.running.Wait()                          // The exit status is of no interest.
		s.running = nil
	}
}

// URL is that of one of the server's databases.
func (s *Server) URL(database string) string {
	return "postgres://postgres@" + s.Address + "/" + database + "?sslmode=disable"
}

// Database creates a database, and returns its name.
func (s *Server) Database(t testing.TB) string {
	t.Helper()
	return s.create(t, "DATABASE")
}

func (s *Server) create(t testing.TB, kind string) (name string) {
	t.Helper()
	name = fmt.Sprint("registry_", s.names.Add(1))
	Exec(t, s.URL("postgres"), "CREATE "+kind+" "+name)
	return name
}

// Empty returns a database URL under which there are no tables. It selects a new
// PostgreSQL schema, which is much cheaper to create than a database.
func (s *Server) Empty(t testing.TB) string {
	t.Helper()
	return s.URL("postgres") + "&search_path=" + s.create(t, "SCHEMA")
}

// Connect opens a connection that ends with the test at the latest.
func Connect(t testing.TB, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close(context.WithoutCancel(t.Context())) })
	return conn
}

// Exec runs statements that have to succeed.
func Exec(t testing.TB, url, statements string) {
	t.Helper()
	conn := Connect(t, url)
	defer conn.Close(t.Context())
	if _, err := conn.Exec(t.Context(), statements); err != nil {
		t.Fatalf("%.200s: %v", statements, err)
	}
}

// Nodes starts registries with empty folders on one database, and returns once all are ready.
func Nodes(t testing.TB, count int, url string, flags ...string) []*harness.Registry {
	t.Helper()
	nodes := make([]*harness.Registry, count)
	for i := range nodes {
		nodes[i] = harness.Start(t, append([]string{"--postgres", url}, flags...)...)
	}
	Ready(t, nodes...)
	return nodes
}

// Ready waits until each node follows its database.
func Ready(t testing.TB, nodes ...*harness.Registry) {
	t.Helper()
	for _, node := range nodes {
		Eventually(t, func() error {
			answer, err := node.Send(http.MethodGet, "/health/ready", nil)
			if err == nil && answer.String() != `200 {"status":"ready"}` {
				err = fmt.Errorf("%s is not ready: %v", node.URL, answer)
			}
			return err
		})
	}
}

// Eventually repeats a check until it returns nil.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
		time.Sleep(25 * time.Millisecond)
	}
}

// FreeAddress is a loopback address on which nothing listened a moment ago.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// Folder makes a temporary folder that an [Unprivileged] program can write to. The caller removes it.
func Folder(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "postgres") //nolint:usetesting // Only its owner can reach a t.TempDir.
	if err == nil && os.Geteuid() == 0 {
		err = os.Chown(dir, nobody, nobody)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// WriteFile writes a file that only an [Unprivileged] program and the test can read.
func WriteFile(t testing.TB, dir, name string, content []byte) {
	t.Helper()
	path := filepath.Join(dir, name)
	err := os.WriteFile(path, content, 0o600)
	if err == nil && os.Geteuid() == 0 {
		err = os.Chown(path, nobody, nobody)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Unprivileged prepares a run, in a folder, of a program that refuses to be root.
func Unprivileged(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}
