package kafka_test

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/kafka"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mentions(t *testing.T, err error, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %q in it", err, want)
	}
}

// start runs two brokers with the topic "t", which has two partitions.
func start(t *testing.T, options ...kfake.Opt) *kfake.Cluster {
	fake, err := kfake.NewCluster(append(options, kfake.NumBrokers(2), kfake.SeedTopics(2, "t"))...)
	must(t, err)
	t.Cleanup(fake.Close)
	return fake
}

func connect(t *testing.T, fake *kfake.Cluster, flags kafka.Flags) *kafka.Cluster {
	cluster, err := flags.Connect(strings.Join(fake.ListenAddrs(), ", "))
	must(t, err)
	t.Cleanup(cluster.Close)
	return cluster
}

// produce appends records of 500 kB to partition 1, so that a fetch holds only a few.
func produce(t *testing.T, fake *kfake.Cluster, count int) {
	producer, err := kgo.NewClient(kgo.SeedBrokers(fake.ListenAddrs()...), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.ProducerLinger(0))
	must(t, err)
	defer producer.Close()
	for i := range count {
		record := &kgo.Record{Topic: "t", Partition: 1, Key: []byte(strconv.Itoa(i)), Value: make([]byte, 500_000)}
		must(t, producer.ProduceSync(t.Context(), record).FirstErr())
	}
}

func TestReadingEndsAtTheListedOffsetThroughAChangeOfLeader(t *testing.T) {
	t.Parallel()
	fake := start(t)
	produce(t, fake, 20)
	cluster := connect(t, fake, kafka.Flags{})
	partitions, err := cluster.Partitions(t.Context(), "t")
	must(t, err)
	if want := []kafka.Partition{{Topic: "t"}, {Topic: "t", Number: 1, End: 20}}; !slices.Equal(partitions, want) {
		t.Fatalf("got %v, want %v", partitions, want)
	}
	produce(t, fake, 2)

	fake.Control(func(request kmsg.Request) (kmsg.Response, error, bool) {
		fake.KeepControl()
		if key := kmsg.Key(request.Key()); !slices.Contains([]kmsg.Key{kmsg.ApiVersions, kmsg.Metadata, kmsg.Fetch}, key) {
			t.Errorf("a read sent %s", key.Name())
		}
		return nil, nil, false
	})
	read := 0
	for record, err := range cluster.Read(t.Context(), partitions[1]) {
		must(t, err)
		if string(record.Key) != strconv.Itoa(read) {
			t.Fatalf("record %d has the key %s", read, record.Key)
		}
		if read == 0 {
			must(t, fake.MoveTopicPartition("t", 1, 1-fake.LeaderFor("t", 1)))
		}
		read++
	}
	if read != 20 {
		t.Errorf("read %d records, want 20", read)
	}
}

func TestAReadThatStallsFails(t *testing.T) {
	t.Parallel()
	fake := start(t)
	produce(t, fake, 1)
	var last error
	for _, err := range connect(t, fake, kafka.Flags{Timeout: time.Second}).Read(t.Context(), kafka.Partition{Topic: "t", End: 5}) {
		last = err
	}
	mentions(t, last, "stopped at offset 0 of 5")
}

func TestLogins(t *testing.T) {
	t.Parallel()
	web := httptest.NewTLSServer(nil) // It only lends its certificate.
	web.Close()
	ca := filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw}), 0o600))
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		t.Run(mechanism, func(t *testing.T) {
			t.Parallel()
			fake := start(t, kfake.TLS(&tls.Config{Certificates: web.TLS.Certificates}),
				kfake.EnableSASL(), kfake.Superuser(mechanism, "me", "secret"))
			good := kafka.Flags{CACert: ca, SASL: strings.ToLower(mechanism), User: "me", Password: "secret"}
			_, err := connect(t, fake, good).Partitions(t.Context(), "t")
			must(t, err)

			wrong := good
			wrong.Password = "guess"
			wrong.Timeout = time.Second
			_, err = connect(t, fake, wrong).Partitions(t.Context(), "t")
			mentions(t, err, "--kafka-sasl")
			_, err = connect(t, fake, kafka.Flags{TLS: true}).Partitions(t.Context(), "t")
			mentions(t, err, "failed to verify certificate")
		})
	}
}

func TestBadFlags(t *testing.T) {
	for want, test := range map[string]struct {
		brokers string
		flags   kafka.Flags
	}{
		"write the brokers like":  {brokers: " , "},
		"without a protocol":      {brokers: "SSL://127.0.0.1:1"},
		"SASL needs --kafka-user": {brokers: "127.0.0.1:1", flags: kafka.Flags{SASL: "PLAIN"}},
		"must be PLAIN":           {brokers: "127.0.0.1:1", flags: kafka.Flags{User: "me", Password: "secret"}},
		"cannot read the CA file": {brokers: "127.0.0.1:1", flags: kafka.Flags{CACert: "missing.pem"}},
	} {
		_, err := test.flags.Connect(test.brokers)
		mentions(t, err, want)
	}
}
