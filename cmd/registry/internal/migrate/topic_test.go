package migrate_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/kafka"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/migrate"
)

// broker is a fake of Kafka with the empty topics "_schemas" and "wide", which has two partitions.
type broker struct {
	t        *testing.T
	fake     *kfake.Cluster
	producer *kgo.Client
}

func startBroker(t *testing.T) *broker {
	fake, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.AllowAutoTopicCreation(),
		kfake.SeedTopics(1, "_schemas"), kfake.SeedTopics(2, "wide"))
	must(t, err)
	t.Cleanup(fake.Close)
	producer, err := kgo.NewClient(kgo.SeedBrokers(fake.ListenAddrs()...), kgo.ProducerLinger(0))
	must(t, err)
	t.Cleanup(producer.Close)
	return &broker{t: t, fake: fake, producer: producer}
}

// produce writes to "_schemas". A line is a key, a tab and a value.
func (b *broker) produce(lines ...string) {
	for _, line := range lines {
		key, value, _ := strings.Cut(line, "\t")
		record := &kgo.Record{Topic: "_schemas", Key: []byte(key), Value: []byte(value)}
		if err := b.producer.ProduceSync(b.t.Context(), record).FirstErr(); err != nil {
			b.t.Error(err)
		}
	}
}

func (b *broker) source(topic string) *migrate.Source {
	cluster, err := kafka.Flags{}.Connect(b.fake.ListenAddrs()[0])
	must(b.t, err)
	source := migrate.FromKafka(cluster, topic)
	b.t.Cleanup(source.Close)
	return source
}

func TestFromKafka(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	b.produce(redpandaRace...)
	b.produce("\tsomething that a console producer sent")
	to := start(t)
	writeDuringTheCopy := sync.OnceFunc(func() { b.produce(schemaLine("late", 1, 50, `"bytes"`)) })
	report := succeed(t, b.source("_schemas"), to.via(before(func(r *http.Request) {
		if r.Method == http.MethodPost {
			writeDuringTheCopy()
		}
	})))
	mentions(t, report.Notes, "as Redpanda skips it: the record at offset 2.")
	mentions(t, report.Notes, "as the registry skips it: the record at offset 5.")
	to.expect("GET /subjects/r/versions/1", `"id":42`)
	to.expect("GET /subjects/late/versions/1", `"id":50`)

	// Unlike a new dump, the topic is the same source next time, and so may change its copies.
	b.produce(schemaLine("late", 1, 50, `"bytes"`, `"deleted":true`))
	mentions(t, succeed(t, b.source("_schemas"), to.via()).Changed, "1 version")
}

func TestTopicsThatAreRefused(t *testing.T) {
	t.Parallel()
	b := startBroker(t)
	to := start(t)
	refused := func(topic, want string) {
		t.Helper()
		_, err := migrate.Run(t.Context(), migrate.Options{Source: b.source(topic), Target: to.via()})
		mentions(t, err, want)
	}
	refused("missing", "no such topic")
	refused("missing", "no such topic") // The first run has not created it.
	refused("wide", "it has 2 partitions")
	refused("_schemas", "it is empty")
	b.produce("order-1\t{}", `{"keytype":"NOOP"}`+"\t")
	refused("_schemas", "holds no record")
	b.produce(schemaLine("s", 1, 1, `"int"`), schemaKey("s", 2)+"\t{")
	refused("_schemas", "offset 3: in the value")
	to.expect("GET /subjects", "[]")
}
