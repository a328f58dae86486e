package clients

import (
	"net/http"
	"testing"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// startBroker returns the address of a broker that speaks Kafka's protocol and has the topic.
func startBroker(t *testing.T) string {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, topic))
	must(t, err)
	t.Cleanup(cluster.Close)
	return cluster.ListenAddrs()[0]
}

func produce(t *testing.T, broker string, m message) {
	t.Helper()
	producer, err := kafka.NewProducer(&kafka.ConfigMap{"bootstrap.servers": broker, "log_level": 4, "message.timeout.ms": 60_000})
	must(t, err)
	defer producer.Close()
	sent := &kafka.Message{TopicPartition: kafka.TopicPartition{Topic: new(topic)}, Value: m.Value}
	if m.Header != nil {
		sent.Headers = []kafka.Header{{Key: schemaHeader, Value: m.Header}}
	}
	delivered := make(chan kafka.Event, 1)
	must(t, producer.Produce(sent, delivered))
	must(t, (<-delivered).(*kafka.Message).TopicPartition.Error)
}

func consume(t *testing.T, broker string, count int) (messages []message) {
	t.Helper()
	consumer, err := kafka.NewConsumer(&kafka.ConfigMap{"bootstrap.servers": broker, "log_level": 4, "group.id": t.Name(), "auto.offset.reset": "earliest"})
	must(t, err)
	defer consumer.Close()
	must(t, consumer.Subscribe(topic, nil))
	for range count {
		received, err := consumer.ReadMessage(time.Minute)
		must(t, err)
		m := message{Value: received.Value}
		if len(received.Headers) > 0 {
			m.Header = received.Headers[0].Value
		}
		messages = append(messages, m)
	}
	return messages
}

// A release is a version of an application: its serializer's setup, a value, and that value as a record.
type release struct {
	job    job
	value  any
	record record
}

// releases returns a first version, a compatible one and a breaking one. All use the serializer's
// defaults, which derive the schema from the type of the value.
func releases(t *testing.T, f format, url string) (first, second, breaking release) {
	if f == protobufFormat {
		fromFile := func(name string, r record) release {
			s := f.load(t, name)
			return release{newJob(url, s, useRegister), goValue(t, s, r), r}
		}
		return fromFile("order", order), fromFile("order-extended", extendedOrder), fromFile("order-broken", brokenOrder)
	}
	j := newJob(url, schema{Schema: harness.Schema{Type: f.schemaType}}, useRegister)
	{
		type Order struct {
			Total int32 `avro:"total" json:"total"`
		}
		first = release{j, &Order{3}, record{"total": 3.0}}
	}
	{
		type Order struct {
			Total float64 `avro:"total" json:"total"`
		}
		second = release{j, &Order{7.25}, record{"total": 7.25}}
	}
	type Order struct {
		Total string `avro:"total" json:"total"`
	}
	return first, second, release{job: j, value: &Order{"plenty"}}
}

func TestGoApplicationOverKafkaWhileTheRegistryCrashes(t *testing.T) {
	forEach(t, []client{confluentGo}, func(t *testing.T, c client, f format, registry *harness.Registry) {
		broker := startBroker(t)
		first, second, breaking := releases(t, f, registry.URL)
		second.job.Header = true
		deployed := []release{first, first, second}
		for _, r := range deployed {
			m, err := goSerde{}.serializeValue(t, r.job, r.value)
			if err != nil {
				t.Fatalf("writing %v: %v", r.record, err)
			}
			produce(t, broker, m)
			registry.Restart()
		}
		if _, err := (goSerde{}).serializeValue(t, breaking.job, breaking.value); err == nil || err.Status != http.StatusConflict {
			t.Errorf("the breaking release got %v, want a conflict", err)
		}
		hasVersions(t, registry.Client, subject, 2)

		for i, m := range consume(t, broker, len(deployed)) {
			c.expect(t, second.job, m, deployed[i].record)
		}
	})
}
