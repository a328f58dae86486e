package kafka

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// fetchBytes is a soft limit: a broker always sends at least one batch.
	fetchBytes      = 4 << 20
	fetchWaitMillis = 500
)

// Read yields the records of a partition from its Start up to its End, those of open and
// aborted transactions included. After an error it yields nothing more.
//
// It fetches by itself, since franz-go's consumer does not tell its position. The last
// offsets may hold only a transaction's marker or what compaction has emptied, and a
// reader that waits for a record there waits for ever.
func (c *Cluster) Read(ctx context.Context, p Partition) iter.Seq2[*kgo.Record, error] {
	return func(yield func(*kgo.Record, error) bool) {
		cursor := c.newCursor(p, fetchBytes)
		for cursor.offset < p.End {
			records, err := retry(ctx, c, cursor.advance)
			if err != nil {
				yield(nil, fmt.Errorf("partition %d stopped at offset %d of %d: %w", p.Number, cursor.offset, p.End, err))
				return
			}
			for _, record := range records {
				if record.Offset >= p.End || !yield(record, nil) {
					return
				}
			}
		}
	}
}

// At fetches the record at one offset. It is nil if compaction has removed it.
func (c *Cluster) At(ctx context.Context, topic string, number int32, offset int64) (*kgo.Record, error) {
	const oneBatch = 1
	cursor := c.newCursor(Partition{Topic: topic, Number: number, Start: offset}, oneBatch)
	records, err := retry(ctx, c, cursor.advance)
	if err != nil || len(records) == 0 || records[0].Offset != offset {
		return nil, err
	}
	return records[0], nil
}

// Header is the value of a record's last header of a name, which is the one that deserializers read.
func Header(record *kgo.Record, name string) []byte {
	for _, header := range slices.Backward(record.Headers) {
		if header.Key == name {
			return header.Value
		}
	}
	return nil
}

// cursor is a position in a partition.
type cursor struct {
	cluster      *Cluster
	partition    Partition
	offset       int64
	fetchBytes   int32
	decompressor kgo.Decompressor

	// leader is nil until it has been looked up, and again after a failure.
	leader  *kgo.Broker
	topicID [16]byte
}

func (c *Cluster) newCursor(p Partition, fetchBytes int32) *cursor {
	return &cursor{cluster: c, partition: p, offset: p.Start, fetchBytes: fetchBytes, decompressor: kgo.DefaultDecompressor()}
}

// advance fetches the next records and moves past them. There may be none, but the offset
// has moved unless there is an error.
func (c *cursor) advance(ctx context.Context) ([]*kgo.Record, error) {
	fetched, err := c.fetch(ctx)
	if err != nil {
		c.leader = nil
		return nil, err
	}
	options := kgo.ProcessFetchPartitionOpts{Offset: c.offset, Topic: c.partition.Topic, Partition: c.partition.Number}
	processed, next := kgo.ProcessFetchPartition(options, fetched, c.decompressor, nil)
	if processed.Err != nil {
		return nil, processed.Err
	}
	if next <= c.offset {
		return nil, errNoProgress
	}
	c.offset = next
	return processed.Records, nil
}

func (c *cursor) fetch(ctx context.Context) (*kmsg.FetchResponseTopicPartition, error) {
	if c.leader == nil {
		if err := c.findLeader(ctx); err != nil {
			return nil, err
		}
	}
	partition := kmsg.NewFetchRequestTopicPartition()
	partition.Partition = c.partition.Number
	partition.FetchOffset = c.offset
	partition.PartitionMaxBytes = c.fetchBytes
	request := kmsg.NewPtrFetchRequest()
	request.MinBytes = 1
	request.MaxWaitMillis = fetchWaitMillis
	request.Topics = []kmsg.FetchRequestTopic{{
		Topic:      c.partition.Topic,
		TopicID:    c.topicID,
		Partitions: []kmsg.FetchRequestTopicPartition{partition},
	}}
	response, err := request.RequestWith(ctx, c.leader)
	if err != nil {
		return nil, err
	}
	if err := kerr.ErrorForCode(response.ErrorCode); err != nil {
		return nil, err
	}
	if len(response.Topics) == 0 || len(response.Topics[0].Partitions) == 0 {
		return nil, errNoProgress // A broker answers so while it throttles a client.
	}
	fetched := &response.Topics[0].Partitions[0]
	return fetched, kerr.ErrorForCode(fetched.ErrorCode)
}

func (c *cursor) findLeader(ctx context.Context) error {
	metadata, err := c.cluster.describe(ctx, c.partition.Topic)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(metadata.Partitions, func(p kmsg.MetadataResponseTopicPartition) bool {
		return p.Partition == c.partition.Number
	})
	if i < 0 || metadata.Partitions[i].Leader < 0 {
		return kerr.LeaderNotAvailable
	}
	c.leader = c.cluster.client.Broker(int(metadata.Partitions[i].Leader))
	c.topicID = metadata.TopicID
	return nil
}
