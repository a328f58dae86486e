package clients

import (
	"cmp"
	"crypto/rand"
	"testing"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"

	apache "github.com/schemaregistry/schema-registry/conformance/harness/kafka"
)

// A place is a topic of one partition on a broker.
type place struct {
	Broker string `json:"broker"`
	Topic  string `json:"topic"`
	// Group is the consumer group that reads there. Without one, each read starts a new group.
	Group string `json:"group,omitempty"`
}

func newTopic(t *testing.T, broker *apache.Broker, name string) place {
	t.Helper()
	broker.CreateTopic(t, name, 1)
	return place{Broker: broker.Address, Topic: name}
}

func (p place) subject() string { return p.Topic + "-value" }

// A kafkaClient is the producer and the consumer of one library.
type kafkaClient interface {
	produce(t *testing.T, at place, m message)
	// consume returns the next messages of the place's group, and commits its offset.
	consume(t *testing.T, at place, count int) []message
}

// kafka returns the client's producer and consumer. Only the Go and Python clients have them.
func (c client) kafka() kafkaClient { return c.serde.(kafkaClient) }

func (goSerde) produce(t *testing.T, at place, m message) {
	t.Helper()
	producer, err := kafka.NewProducer(&kafka.ConfigMap{"bootstrap.servers": at.Broker, "log_level": 4, "message.timeout.ms": 60_000})
	must(t, err)
	defer producer.Close()
	sent := &kafka.Message{TopicPartition: kafka.TopicPartition{Topic: &at.Topic}, Value: m.Value}
	if m.Header != nil {
		sent.Headers = []kafka.Header{{Key: schemaHeader, Value: m.Header}}
	}
	delivered := make(chan kafka.Event, 1)
	must(t, producer.Produce(sent, delivered))
	must(t, (<-delivered).(*kafka.Message).TopicPartition.Error)
}

func (goSerde) consume(t *testing.T, at place, count int) (messages []message) {
	t.Helper()
	consumer, err := kafka.NewConsumer(&kafka.ConfigMap{
		"bootstrap.servers": at.Broker,
		"log_level":         4,
		"group.id":          cmp.Or(at.Group, rand.Text()),
		"auto.offset.reset": "earliest",
	})
	must(t, err)
	defer consumer.Close()
	must(t, consumer.Subscribe(at.Topic, nil))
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

func (d *driver) produce(t *testing.T, at place, m message) {
	t.Helper()
	if reply := d.ask(t, exchange{Place: &at, Message: m}); reply.Failure != nil {
		t.Fatalf("producing: %v", reply.Failure)
	}
}

func (d *driver) consume(t *testing.T, at place, count int) []message {
	t.Helper()
	reply := d.ask(t, exchange{Place: &at, Count: count})
	if len(reply.Messages) != count {
		t.Fatalf("consumed %d messages, want %d: %v", len(reply.Messages), count, reply.Failure)
	}
	return reply.Messages
}
