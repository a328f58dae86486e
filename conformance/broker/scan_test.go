//go:build broker

package broker

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/schemaregistry/schema-registry/conformance/harness"
	"github.com/schemaregistry/schema-registry/conformance/harness/kafka"
)

// varying matches what differs between two runs of the manual's commands.
var varying = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)

// order is a record of the schema with an id. Its payload is the number 7.
func order(topic string, id byte) *kgo.Record {
	return &kgo.Record{Topic: topic, Key: []byte("a"), Value: []byte{0, 0, 0, 0, id, 14}}
}

func startWithOrders(t testing.TB) *harness.Registry {
	registry := harness.Start(t)
	registry.Register(t, "orders-value", harness.Schema{Text: `"int"`})
	registry.Register(t, "orders-value", harness.Schema{Text: `"long"`})
	return registry
}

// runManual runs this test's commands in a page of the manual, and compares the output that follows them.
func runManual(t *testing.T, name, brokers, url string) {
	page, err := os.ReadFile(filepath.Join(harness.Root(t), "docs", name))
	pattern := regexp.MustCompile("(?s)<!-- tested in conformance/broker/scan_test.go -->\n```sh\n(.*?)```\n\n```\n(.*?)```")
	block := pattern.FindStringSubmatch(string(page))
	if block == nil {
		t.Fatalf("%s has no commands for this test: %v", name, err)
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", `registry() { "$BINARY" "$@"; }; `+block[1])
	cmd.Env = append(os.Environ(), "BINARY="+harness.Binary(t), "BROKERS="+brokers, "REGISTRY_URL="+url)
	out, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(varying.ReplaceAllString(string(out), ""), varying.ReplaceAllString(block[2], "")) {
		t.Errorf("the commands of %s give %v and:\n%s", name, err, out)
	}
}

func TestScan(t *testing.T) {
	broker := kafka.Start(t)
	admin := kadm.NewClient(broker.Client)
	registry := startWithOrders(t)
	scan := func(t *testing.T, flags ...string) harness.Result {
		return harness.Run(t, append([]string{"scan", "--url", registry.URL, "--brokers", broker.Address}, flags...)...)
	}
	check := func(t *testing.T, errs ...error) {
		t.Helper()
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	broker.CreateTopic(t, "orders", 2)
	broker.Produce(t, order("orders", 1), order("orders", 1), order("orders", 2), order("orders", 2), order("orders", 2))
	for group, offset := range map[string]int64{"billing": 1, "shipping": 4} {
		var offsets kadm.Offsets
		offsets.AddOffset("orders", 0, offset, -1)
		check(t, admin.CommitAllOffsets(t.Context(), group, offsets))
	}

	t.Run("the manual's commands", func(t *testing.T) {
		runManual(t, "scan.md", broker.Address, registry.URL)
		runManual(t, "decode.md", broker.Address, registry.URL)
	})
	t.Run("retention", func(t *testing.T) {
		var before kadm.Offsets
		before.AddOffset("orders", 0, 2, -1)
		deleted, err := admin.DeleteRecords(t.Context(), before)
		check(t, err, deleted.Error())
		result := scan(t)
		expect(t, result, 0, "Read 0 records")
		if strings.Contains(result.Stdout, "version 1") || strings.Contains(result.Stdout, "at most") || result.Stderr != "" {
			t.Errorf("got %+v, want an exact count of version 2 alone", result)
		}
	})
	t.Run("a transaction's markers are no records", func(t *testing.T) {
		broker.CreateTopic(t, "ledger", 1)
		producer, err := kgo.NewClient(kgo.SeedBrokers(broker.Address), kgo.TransactionalID("ledger"))
		check(t, err)
		defer producer.Close()
		for _, outcome := range []kgo.TransactionEndTry{kgo.TryCommit, kgo.TryAbort} {
			check(t, producer.BeginTransaction(), producer.ProduceSync(t.Context(), order("ledger", 1)).FirstErr(),
				producer.EndTransaction(t.Context(), outcome))
		}
		expect(t, scan(t, "--topic", "ledger"), 0, "Read 2 records")
		expect(t, scan(t, "--topic", "ledger"), 0, "Read 0 records")
	})
	t.Run("a login that may read one topic", func(t *testing.T) {
		broker.AllowReading(t, "orders")
		result := harness.Run(t, "scan", "--url", registry.URL, "--brokers", broker.SecureAddress, "--kafka-ca-cert", broker.CAFile,
			"--kafka-sasl", "PLAIN", "--kafka-user", kafka.User, "--kafka-password", kafka.Password)
		expect(t, result, 2, "the scan of ledger is incomplete")
		expect(t, result, 2, "(id 1)  at most 2 records")
		expect(t, result, 2, "(id 2)  at most 3 records") // It may not ask whether the topic is compacted.
		expect(t, result, 2, "only the groups that it may describe")
	})
	t.Run("no group was joined and no topic made", func(t *testing.T) {
		expect(t, scan(t, "--topic", "missing"), 2, "no such topic")
		groups, err := admin.ListGroups(t.Context())
		if err != nil || len(groups) != 2 || broker.FindTopic(t.Context(), "missing") == nil {
			t.Errorf("the groups are %+v, %v, or the missing topic was created", groups, err)
		}
	})
}

// BenchmarkScan times the whole command over a million records with values of 200 bytes, in
// four partitions and without compression.
func BenchmarkScan(b *testing.B) {
	const records, partitions, batch = 1_000_000, 4, 10_000
	broker := kafka.Start(b)
	registry := startWithOrders(b)
	broker.CreateTopic(b, "orders", partitions)
	producer, err := kgo.NewClient(kgo.SeedBrokers(broker.Address), kgo.ProducerBatchCompression(kgo.NoCompression()))
	if err != nil {
		b.Fatal(err)
	}
	defer producer.Close()
	for range records / batch {
		pending := make([]*kgo.Record, batch)
		for i := range pending {
			pending[i] = order("orders", byte(1+i%2))
			pending[i].Key = fmt.Append(nil, "customer-", i)
			pending[i].Value = append(pending[i].Value, make([]byte, 194)...)
		}
		if err := producer.ProduceSync(b.Context(), pending...).FirstErr(); err != nil {
			b.Fatal(err)
		}
	}
	for b.Loop() {
		result := harness.Run(b, "scan", "--full", "--url", registry.URL, "--brokers", broker.Address)
		if result.Code != 0 || !strings.Contains(result.Stdout, fmt.Sprintf("Read %d records", records)) {
			b.Fatalf("got %+v", result)
		}
	}
	b.ReportMetric(float64(records*b.N)/b.Elapsed().Seconds(), "records/s")
}
