//go:build unix

package postgres

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// Synchronous is the setting with which a server's commits wait for any one standby.
const Synchronous = "synchronous_standby_names=*"

// Follow replaces a server's data with a copy of a primary's, and starts it as a standby on
// the address that it had, if any. It streams from link, a URL that leads to the primary,
// and has the primary's settings.
func (s *Server) Follow(t testing.TB, primary *Server, link string) {
	t.Helper()
	s.Close()
	if s.Address == "" {
		s.Address = FreeAddress(t)
	}
	s.dir = Folder(t)
	s.programs = primary.programs
	s.settings = primary.settings
	backup := Unprivileged(s.dir, filepath.Join(s.programs, "pg_basebackup"),
		"--pgdata", s.data(), "--dbname", link, "--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--no-manifest")
	if out, err := backup.CombinedOutput(); err != nil {
		t.Fatalf("pg_basebackup: %v\n%s", err, out)
	}
	s.Restart(t)
	primary.AwaitStandby(t)
}

// AwaitStandby returns once a standby acknowledges the server's commits.
func (s *Server) AwaitStandby(t testing.TB) {
	t.Helper()
	conn := Connect(t, s.URL("postgres"))
	defer conn.Close(t.Context())
	Eventually(t, func() error {
		tag, err := conn.Exec(t.Context(), `SELECT FROM pg_stat_replication WHERE sync_state = 'sync' AND state = 'streaming'`)
		if err == nil && tag.RowsAffected() == 0 {
			return errors.New("the server has no synchronous standby")
		}
		return err
	})
}

// Demote restarts the server as a standby without a primary.
func (s *Server) Demote(t testing.TB) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(s.data(), "standby.signal"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	s.Restart(t)
}

// Promote makes a standby the primary.
func (s *Server) Promote(t testing.TB) {
	t.Helper()
	Exec(t, s.URL("postgres"), "SELECT pg_promote()")
}
