//go:build lakehouse

package lakehouse

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

func TestTrinoParsesTheStatements(t *testing.T) {
	t.Parallel()
	jdks, _ := filepath.Glob("/usr/lib/jvm/*-25-*/bin") // The pattern is well formed.
	if home := os.Getenv("JAVA_HOME_25_X64"); home != "" {
		jdks = []string{filepath.Join(home, "bin")}
	}
	if len(jdks) == 0 {
		harness.Missing(t, "Trino's parser needs a JDK 25 in /usr/lib/jvm or at $JAVA_HOME_25_X64")
	}
	// The first statement shows that the parser can refuse one.
	statements := []string{"ALTER TABLE t ADD COLUMNS (a INT)"}
	registry := startWithPolicy(t, "iceberg")
	for extension := range schemaTypes {
		for version := 1; version <= 4; version++ {
			subject := registerExample(t, registry, extension, version)
			for _, format := range []string{"iceberg-v2", "iceberg-v3", "iceberg-connect", "delta", "delta-mapping"} {
				query := "as=trino-sql&name=lake.sales.orders&table=" + format
				statements = append(statements, tableOf(t, registry, subject, query).Statements...)
				statements = append(statements, tableOf(t, registry, subject, query+stepTo(version)).Statements...)
			}
		}
	}
	script := strings.Join(statements, "\x00")
	for _, clause := range []string{"CREATE TABLE", "ADD COLUMN ", "RENAME COLUMN", "DROP COLUMN", "SET DATA TYPE", "DROP NOT NULL"} {
		if !strings.Contains(script, clause) {
			t.Errorf("no statement has %s", clause)
		}
	}

	refused := run[[]int](t, program{jdk: jdks[0], jars: "trino", source: "Parse.java", class: "Parse"}, []byte(script))
	if !slices.Contains(refused, 0) {
		t.Errorf("Trino takes %s", statements[0])
	}
	for _, i := range refused {
		if i > 0 {
			t.Errorf("Trino refuses %s", statements[i])
		}
	}
	t.Logf("Trino was given %d statements", len(statements))
}
