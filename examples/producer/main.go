// Producer sends an Avro order to the topic "orders" for each item named on its command line.
//
// It is an ordinary program for Confluent's client. The serializer derives a schema from the Order
// type and registers it; only the URL says which registry that is.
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

// Order is the record that is sent.
type Order struct {
	Number int64  `avro:"number"`
	Item   string `avro:"item"`
}

func main() {
	registry := flag.String("registry", "http://localhost:8081", "URL of the schema registry")
	broker := flag.String("broker", "localhost:9092", "address of a Kafka broker")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() == 0 {
		log.Fatal("name the items to order, as in: go run ./producer tea coffee")
	}
	if err := produce(*registry, *broker, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func produce(registry, broker string, items []string) error {
	client, err := schemaregistry.NewClient(schemaregistry.NewConfig(registry))
	if err != nil {
		return err
	}
	serializer, err := avrov2.NewSerializer(client, serde.ValueSerde, avrov2.NewSerializerConfig())
	if err != nil {
		return err
	}
	producer, err := kafka.NewProducer(&kafka.ConfigMap{"bootstrap.servers": broker, "message.timeout.ms": 30_000})
	if err != nil {
		return err
	}
	defer producer.Close()

	for i, item := range items {
		value, err := serializer.Serialize(topic, &Order{Number: int64(i + 1), Item: item})
		if err != nil {
			return fmt.Errorf("serializing through %s: %w", registry, err)
		}
		if err := send(producer, value); err != nil {
			return fmt.Errorf("sending to %s: %w", broker, err)
		}
		fmt.Println("ordered", item)
	}
	return nil
}

// send returns once the broker has the message.
func send(producer *kafka.Producer, value []byte) error {
	delivery := make(chan kafka.Event, 1)
	message := &kafka.Message{
		TopicPartition: kafka.TopicPartition{Topic: new(topic), Partition: kafka.PartitionAny},
		Value:          value,
	}
	if err := producer.Produce(message, delivery); err != nil {
		return err
	}
	report := (<-delivery).(*kafka.Message)
	return report.TopicPartition.Error
}
