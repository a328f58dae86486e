//go:build broker

package broker

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/schemaregistry/schema-registry/conformance/harness"
	"github.com/schemaregistry/schema-registry/conformance/harness/kafka"
)

const versions = 300

// schemaRecord is a version of "orders" with its number plus 1000 as the id. At 20 kB each,
// the versions do not fit into one fetch.
func schemaRecord(topic string, version int) *kgo.Record {
	schema := fmt.Sprintf(`{"type":"fixed","name":"V%d","size":1,"doc":%q}`, version, strings.Repeat("x", 20_000))
	return &kgo.Record{
		Topic: topic,
		Key:   fmt.Appendf(nil, `{"keytype":"SCHEMA","subject":"orders","version":%d,"magic":1}`, version),
		Value: fmt.Appendf(nil, `{"subject":"orders","version":%d,"id":%d,"schema":%q}`, version, version+1000, schema),
	}
}

func expect(t *testing.T, result harness.Result, code int, part string) {
	t.Helper()
	if result.Code != code || !strings.Contains(result.Stdout+result.Stderr, part) {
		t.Errorf("got %+v, want the status %d and %q", result, code, part)
	}
}

// expectCopy checks that a registry has all versions but the last, which was purged and whose id is spent.
func expectCopy(t *testing.T, registry *harness.Registry, result harness.Result) {
	t.Helper()
	expect(t, result, 0, fmt.Sprintf("Copied %d versions", versions-1))
	if got := registry.Latest(t, "orders"); got.ID != 1000+versions-1 {
		t.Errorf("the latest version has the id %d", got.ID)
	}
	if got := registry.Register(t, "next", harness.Schema{Text: `"int"`}); got.ID != 1000+versions+1 {
		t.Errorf("the next schema got the id %d", got.ID)
	}
}

// manualCommand is the command for this test in docs/migration.md.
func manualCommand(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(harness.Root(t), "docs", "migration.md"))
	block := regexp.MustCompile("(?s)<!-- tested in conformance/broker/migrate_test.go -->\n```sh\nregistry (.*?)```").FindSubmatch(page)
	if block == nil {
		t.Fatalf("the manual has no command for this test: %v", err)
	}
	return strings.ReplaceAll(string(block[1]), "\\\n", "")
}

func TestMigrateFromKafka(t *testing.T) {
	broker := kafka.Start(t)
	broker.CreateTopic(t, "_schemas", 1)
	broker.AllowReading(t, "_schemas")
	records := []*kgo.Record{{Topic: "_schemas", Key: []byte(`{"keytype":"NOOP","magic":0}`)}}
	for version := 1; version <= versions; version++ {
		records = append(records, schemaRecord("_schemas", version))
	}
	tombstone := &kgo.Record{Topic: "_schemas", Key: records[versions].Key}
	broker.Produce(t, append(records, tombstone)...)

	idle := harness.Start(t)
	dryRun := func(t *testing.T, flags ...string) harness.Result {
		return harness.Run(t, slices.Concat([]string{"migrate", "--dry-run", "--url", idle.URL, "--from-kafka"}, flags)...)
	}
	secure := func(mechanism, password string, more ...string) []string {
		return append([]string{broker.SecureAddress, "--kafka-ca-cert", broker.CAFile,
			"--kafka-sasl", mechanism, "--kafka-user", kafka.User, "--kafka-password", password}, more...)
	}

	t.Run("the manual's command", func(t *testing.T) {
		registry := harness.Start(t)
		line := strings.NewReplacer(`"$BROKERS"`, broker.SecureAddress, `"$NEW"`, registry.URL, "ca.pem", broker.CAFile)
		cmd := harness.Command(t, strings.Fields(line.Replace(manualCommand(t)))...)
		cmd.Env = append(cmd.Env, "REGISTRY_KAFKA_PASSWORD="+kafka.Password)
		out, _ := cmd.CombinedOutput()
		expectCopy(t, registry, harness.Result{Stdout: string(out), Code: cmd.ProcessState.ExitCode()})
	})
	t.Run("every login", func(t *testing.T) {
		expect(t, dryRun(t, broker.Address), 0, "Would copy 299 versions")
		for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
			expect(t, dryRun(t, secure(mechanism, kafka.Password)...), 0, "Would copy 299 versions")
			expect(t, dryRun(t, secure(mechanism, "wrong")...), 2, "the user and the password")
		}
	})
	t.Run("refusals", func(t *testing.T) {
		broker.CreateTopic(t, "empty", 1)
		expect(t, dryRun(t, broker.Address, "--from-topic", "empty"), 2, "it is empty")
		expect(t, dryRun(t, secure("PLAIN", kafka.Password, "--from-topic", "empty")...), 2, "needs Describe and Read")
		expect(t, dryRun(t, broker.Address, "--from-topic", "missing"), 2, "no such topic")
		expect(t, dryRun(t, broker.SecureAddress, "--kafka-timeout", "2s"), 2, "--kafka-tls")
		expect(t, dryRun(t, broker.SecureAddress, "--kafka-tls"), 2, "--kafka-ca-cert")
	})
	t.Run("a topic that ends in a transaction's marker", func(t *testing.T) {
		broker.CreateTopic(t, "mirrored", 1)
		producer, err := kgo.NewClient(kgo.SeedBrokers(broker.Address), kgo.TransactionalID("mirror"))
		if err != nil {
			t.Fatal(err)
		}
		defer producer.Close()
		err = errors.Join(
			producer.BeginTransaction(),
			producer.ProduceSync(t.Context(), schemaRecord("mirrored", 1)).FirstErr(),
			producer.EndTransaction(t.Context(), kgo.TryCommit),
		)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, dryRun(t, broker.Address, "--from-topic", "mirrored"), 0, "Would copy 1 version,")
	})
	t.Run("nothing was written to Kafka", func(t *testing.T) {
		groups, err := kmsg.NewPtrListGroupsRequest().RequestWith(t.Context(), broker.Client)
		if err != nil || len(groups.Groups) > 0 {
			t.Errorf("the groups are %+v, %v", groups, err)
		}
		if broker.FindTopic(t.Context(), "missing") == nil {
			t.Error("the missing topic was created")
		}
	})
	t.Run("the console consumer's dump, with its standard error", func(t *testing.T) {
		dump, err := broker.Command(t, "org.apache.kafka.tools.consumer.ConsoleConsumer",
			"--bootstrap-server", broker.Address, "--topic", "_schemas", "--from-beginning", "--timeout-ms", "5000",
			"--property", "print.key=true", "--property", "print.timestamp=true", "--property", "print.offset=true").CombinedOutput()
		if err != nil || !strings.Contains(string(dump), "is deprecated") {
			t.Fatalf("got %v and %.500s, want a dump with a notice", err, dump)
		}
		registry := harness.Start(t)
		file := harness.WriteFile(t, "schemas.txt", string(dump))
		expectCopy(t, registry, harness.Run(t, "migrate", "--from-dump", file, "--url", registry.URL))
	})
}
