//go:build unix && cluster

package cluster

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/schemaregistry/schema-registry/conformance/harness/postgres"
	"github.com/schemaregistry/schema-registry/internal/registry/observed"
)

func TestReadsOfObservationsAreNotCompiled(t *testing.T) {
	// The server compiles every query that it may, and tells the client each plan.
	server := postgres.Start(t, "fsync=off", "jit_above_cost=0", "shared_preload_libraries=auto_explain",
		"auto_explain.log_min_duration=0", "auto_explain.log_level=notice")
	url := server.Empty(t)
	postgres.Exec(t, url, createObservations)
	config, err := parseURL(url)
	if err != nil {
		t.Fatal(err)
	}
	var notices strings.Builder
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeSimpleProtocol
	config.ConnConfig.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) {
		notices.WriteString(notice.Severity + ": " + notice.Message)
	}
	conn, err := pgx.ConnectConfig(t.Context(), config.ConnConfig)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())

	var rows []observed.Row
	if err := conn.SendBatch(t.Context(), selectRows([]string{"a"}, true, &rows)).Close(); err != nil {
		t.Fatal(err)
	}
	said := notices.String()
	if !strings.Contains(said, "Nested Loop") || strings.Contains(said, "JIT:") || strings.Contains(said, "WARNING") {
		t.Errorf("want a plan without JIT, and no warning; the server said:\n%s", said)
	}
}
