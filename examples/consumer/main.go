// Consumer prints the Avro orders of the topic "orders", from the first one on.
//
// Each message carries a schema id, which Confluent's deserializer looks up in the registry once.
package main

import (
	"flag"
	"fmt"
	"log"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/avrov2"
)

const topic = "orders"

// Order holds the fields that this program reads. The producer's schema may have more.
type Order struct {
	Number int64  `avro:"number"`
	Item   string `avro:"item"`
}

func main() {
	registry := flag.String("registry", "http://localhost:8081", "URL of the schema registry")
	broker := flag.String("broker", "localhost:9092", "address of a Kafka broker")
	count := flag.Int("count", 0, "stop after this many orders; 0 waits for more until interrupted")
	flag.Parse()
	log.SetFlags(0)
	if err := consume(*registry, *broker, *count); err != nil {
		log.Fatal(err)
	}
}

func consume(registry, broker string, count int) error {
	consumer, err := kafka.NewConsumer(&kafka.ConfigMap{
		"bootstrap.servers":  broker,
		"group.id":           "example",
		"auto.offset.reset":  "earliest",
		"enable.auto.commit": false, // so that every run starts over
	})
	if err != nil {
		return err
	}
	defer consumer.Close()
	if err := consumer.Subscribe(topic, nil); err != nil {
		return err
	}
	client, err := schemaregistry.NewClient(schemaregistry.NewConfig(registry))
	if err != nil {
		return err
	}
	deserializer, err := avrov2.NewDeserializer(client, serde.ValueSerde, avrov2.NewDeserializerConfig())
	if err != nil {
		return err
	}

	for seen := 0; count == 0 || seen < count; seen++ {
		message, err := consumer.ReadMessage(-1) // -1 waits without a time limit.
		if err != nil {
			return fmt.Errorf("reading from %s: %w", broker, err)
		}
		var order Order
		if err := deserializer.DeserializeInto(topic, message.Value, &order); err != nil {
			return fmt.Errorf("deserializing through %s: %w", registry, err)
		}
		fmt.Printf("order %d: %s\n", order.Number, order.Item)
	}
	return nil
}
