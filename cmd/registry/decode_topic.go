package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/kafka"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/upstream"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/schema/message"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// topicFlags is the flags with which decode reads a topic.
type topicFlags struct {
	Topic     string `placeholder:"TOPIC" help:"Print the records that this topic has now, one a line."`
	Partition *int32 `placeholder:"NUMBER" help:"Only those of this partition."`
	Offset    int64  `placeholder:"OFFSET" help:"Start at this offset in each partition."`
	Limit     int    `placeholder:"RECORDS" help:"Stop after this many."`
}

// topicRecord is one line of the output. P is a record alone, or with --format json a [decodedPart].
type topicRecord[P any] struct {
	Partition int32  `json:"partition"`
	Offset    int64  `json:"offset"`
	Time      string `json:"time,omitempty"`
	Key       P      `json:"key"`
	Value     P      `json:"value"`
}

// decodedPart is a key or a value: a record, or else the text or the bytes that are none.
type decodedPart struct {
	*api.Decoded
	Text   *string `json:"text,omitzero"`
	Base64 []byte  `json:"base64,omitzero"`
	// Error says why a message with a frame is no record.
	Error string `json:"error,omitempty"`
}

// checkTopicFlags refuses a mixture of the flags for a topic and those for a message.
func (c *decodeCommand) checkTopicFlags(brokersGiven bool) error {
	from := c.From
	switch {
	case from.Topic == "" && (brokersGiven || from != topicFlags{}):
		return errors.New("--brokers, --partition, --offset and --limit need --topic")
	case from.Topic != "" && (c.Message != "" || c.Lines || c.Encoding != "" || c.Header != ""):
		return errors.New("--topic takes the messages from Kafka, so leave out the message, --lines, --encoding and --header")
	case from.Offset < 0 || from.Limit < 0:
		return errors.New("--offset and --limit cannot be negative")
	}
	return nil
}

// decodeTopic prints a topic's records, one partition after another.
func (c *decodeCommand) decodeTopic(ctx context.Context, std streams) error {
	registry, err := c.Remote.connect()
	if err != nil {
		return err
	}
	cluster, err := c.Kafka.connect()
	if err != nil {
		return err
	}
	defer cluster.Close()
	partitions, err := c.From.partitions(ctx, cluster)
	if err != nil {
		return fmt.Errorf("cannot read the topic %.300q: %w", c.From.Topic, err)
	}

	out := bufio.NewWriter(std.out)
	defer out.Flush()
	source := upstream.New(registry)
	keys := source.TopicWriters(c.From.Topic+"-key", c.Subject)
	values := source.TopicWriters(c.From.Topic+"-value", c.Subject)
	var outcome error
	printed := 0
	for _, partition := range partitions {
		for record, err := range cluster.Read(ctx, partition) {
			if err != nil {
				return err
			}
			key, keyErr := decodePart(ctx, keys, record.Key, kafka.Header(record, message.KeyHeader))
			value, valueErr := decodePart(ctx, values, record.Value, kafka.Header(record, message.ValueHeader))
			if err := errors.Join(keyErr, valueErr); err != nil {
				return fmt.Errorf("partition %d, offset %d: %w", record.Partition, record.Offset, err)
			}
			c.printNotes(std.err, key.notes())
			c.printNotes(std.err, value.notes())
			// A key's error is only in its line, since a binary key can look like a frame.
			if value != nil && value.Error != "" {
				fmt.Fprintf(std.err, "registry: partition %d, offset %d: %s\n", record.Partition, record.Offset, terminal.Line(value.Error))
				outcome = errRefused
			}
			if err := c.printRecord(out, record, key, value); err != nil {
				return err
			}
			printed++
			if printed == c.From.Limit {
				return cmp.Or(out.Flush(), outcome)
			}
		}
	}
	return cmp.Or(out.Flush(), outcome)
}

// partitions gives the offsets that the flags select.
func (f topicFlags) partitions(ctx context.Context, cluster *kafka.Cluster) ([]kafka.Partition, error) {
	topic, err := cluster.Topic(ctx, f.Topic)
	if err != nil {
		return nil, err
	}
	if f.Partition != nil && (*f.Partition < 0 || int(*f.Partition) >= topic.Partitions) {
		return nil, fmt.Errorf("it has no partition %d; choose one from 0 to %d", *f.Partition, topic.Partitions-1)
	}
	var selected []kafka.Partition
	for number := range int32(topic.Partitions) {
		if f.Partition != nil && number != *f.Partition {
			continue
		}
		partition, err := cluster.Partition(ctx, f.Topic, number)
		if err != nil {
			return nil, fmt.Errorf("partition %d: %w", number, err)
		}
		partition.Start = max(partition.Start, f.Offset)
		selected = append(selected, partition)
	}
	return selected, nil
}

// decodePart reads a key or a value, and gives nil for a null. It fails only if the registry
// cannot say whether the message is a record.
func decodePart(ctx context.Context, writers *upstream.Writers, data, header []byte) (*decodedPart, error) {
	if data == nil {
		return nil, nil
	}
	framed, err := message.OpenRaw(data, header)
	switch {
	case err != nil && utf8.Valid(data) && !bytes.HasPrefix(data, []byte{0}):
		return &decodedPart{Text: new(string(data))}, nil
	case err != nil:
		return &decodedPart{Base64: data}, nil
	}
	decoded, err := decodeFramed(ctx, writers, framed)
	if isBadInput(err) {
		return &decodedPart{Base64: data, Error: err.Error()}, nil
	}
	return &decodedPart{Decoded: &decoded}, err
}

func (c *decodeCommand) printRecord(out io.Writer, record *kgo.Record, key, value *decodedPart) error {
	written := ""
	if record.Timestamp.UnixMilli() > 0 {
		written = record.Timestamp.UTC().Format(time.RFC3339Nano)
	}
	line := topicRecord[*decodedPart]{Partition: record.Partition, Offset: record.Offset, Time: written, Key: key, Value: value}
	if c.Format == "json" {
		return render.JSONLine(out, line)
	}
	plainKey, keyErr := key.plain()
	plainValue, valueErr := value.plain()
	if err := errors.Join(keyErr, valueErr); err != nil {
		return err
	}
	return render.JSONLine(out, topicRecord[jsontext.Value]{
		Partition: line.Partition,
		Offset:    line.Offset,
		Time:      line.Time,
		Key:       plainKey,
		Value:     plainValue,
	})
}

func (p *decodedPart) notes() []string {
	if p == nil || p.Decoded == nil {
		return nil
	}
	return p.Notes
}

// plain is a record without its schema, or a text as a string. Other bytes keep their wrapping.
func (p *decodedPart) plain() (jsontext.Value, error) {
	switch {
	case p != nil && p.Decoded != nil:
		return p.Record, nil
	case p != nil && p.Text != nil:
		return api.Marshal(p.Text)
	default:
		return api.Marshal(p)
	}
}
