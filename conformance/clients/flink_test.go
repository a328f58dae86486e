package clients

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/conformance/harness"
	"github.com/schemaregistry/schema-registry/conformance/harness/kafka"
)

// runFlink runs statements in one JVM, and returns a line for each row and each failed statement.
func runFlink(t *testing.T, statements ...string) []string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute) // It only has to end a hung job.
	defer cancel()
	args := []string{
		"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx768m", "-Djava.io.tmpdir=" + t.TempDir(),
		"-classpath", harness.Classpath(t, "flink"), filepath.Join("flink", "RunSql.java"),
	}
	cmd := exec.CommandContext(ctx, harness.Tool(t, "java"), append(args, statements...)...)
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("Flink ended with %v after printing:\n%s", err, out)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

// testFlinkSQL evolves a table on one topic. Flink's format avro-confluent holds Confluent's Java client.
func testFlinkSQL(t *testing.T, broker *kafka.Broker) {
	t.Parallel()
	registry := harness.Start(t)
	at := newTopic(t, broker, "flink")
	table := func(name, columns string) string {
		return fmt.Sprintf(`CREATE TABLE %s (%s) WITH (
			'connector' = 'kafka', 'topic' = '%s', 'properties.bootstrap.servers' = '%s',
			'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset',
			'format' = 'avro-confluent', 'avro-confluent.url' = '%s')`, name, columns, at.Topic, at.Broker, registry.URL)
	}
	lines := runFlink(t,
		table("original", "id BIGINT NOT NULL, item STRING NOT NULL"),
		table("evolved", "id BIGINT NOT NULL, item STRING NOT NULL, note STRING"),
		table("broken", "id STRING NOT NULL, item STRING NOT NULL"),
		"INSERT INTO original VALUES (1, 'tea')",
		"INSERT INTO evolved VALUES (2, 'coffee', 'gift')",
		"INSERT INTO broken VALUES ('three', 'cocoa')",
		"SELECT 'original', id, item, 'unread' FROM original UNION ALL SELECT 'evolved', id, item, note FROM evolved",
	)

	refusal, rows := lines[0], lines[1:]
	if !strings.Contains(refusal, "TYPE_MISMATCH") || !strings.Contains(refusal, "error code: 40901") {
		t.Errorf("the first line is %q, want the registry's refusal of the broken table", refusal)
	}
	// Each table reads the rows of both versions, and the refused row never reached the topic.
	want := []string{
		"+I[evolved, 1, tea, null]",
		"+I[evolved, 2, coffee, gift]",
		"+I[original, 1, tea, unread]",
		"+I[original, 2, coffee, unread]",
	}
	slices.Sort(rows)
	if !slices.Equal(rows, want) {
		t.Fatalf("Flink read %q, want %q", rows, want)
	}
	hasVersions(t, registry.Client, at.subject(), 2)

	reader := job{URL: registry.URL, Topic: at.Topic, Schema: schema{Schema: harness.Schema{Type: avroFormat.schemaType}}}
	messages := confluentPython.kafka().consume(t, at, 2)
	confluentPython.expect(t, reader, messages[0], record{"id": 1.0, "item": "tea"})
	confluentPython.expect(t, reader, messages[1], record{"id": 2.0, "item": "coffee", "note": "gift"})
}
