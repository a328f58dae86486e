package kafka

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// ErrNoTopic means that the brokers have no topic of that name.
var ErrNoTopic = errors.New("there is no such topic; check its name and the brokers")

// Kafka's ListOffsets request takes these in place of a time.
const (
	latest   = -1
	earliest = -2
)

// Partition is a range of offsets in one partition of a topic.
type Partition struct {
	Topic  string
	Number int32
	// Start is the first offset, and End the one after the last. They are equal if it is empty.
	Start, End int64
}

// Topic is what the brokers say of a topic.
type Topic struct {
	// ID is zero before Kafka 2.8.
	ID uuid.UUID
	// Partitions is how many there are. They are numbered from 0.
	Partitions int
}

// Topic describes a topic, even if some of its partitions have no leader.
func (c *Cluster) Topic(ctx context.Context, name string) (Topic, error) {
	return retry(ctx, c, func(ctx context.Context) (Topic, error) {
		metadata, err := c.describe(ctx, name)
		return Topic{ID: metadata.TopicID, Partitions: len(metadata.Partitions)}, err
	})
}

// Partitions lists a topic's partitions in order, with the offsets that they span now.
func (c *Cluster) Partitions(ctx context.Context, name string) ([]Partition, error) {
	topic, err := c.Topic(ctx, name)
	if err != nil {
		return nil, err
	}
	partitions := make([]Partition, topic.Partitions)
	for i := range partitions {
		partitions[i], err = c.Partition(ctx, name, int32(i))
		if err != nil {
			return nil, fmt.Errorf("partition %d: %w", i, err)
		}
	}
	return partitions, nil
}

// Partition gives the offsets that one partition spans now.
func (c *Cluster) Partition(ctx context.Context, topic string, number int32) (Partition, error) {
	return retry(ctx, c, func(ctx context.Context) (Partition, error) {
		start, err := c.listOffset(ctx, topic, number, earliest)
		if err != nil {
			return Partition{}, err
		}
		end, err := c.listOffset(ctx, topic, number, latest)
		return Partition{Topic: topic, Number: number, Start: start, End: end}, err
	})
}

// describe asks for a topic's id, partitions and leaders.
func (c *Cluster) describe(ctx context.Context, topic string) (kmsg.MetadataResponseTopic, error) {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &topic}}
	request.AllowAutoTopicCreation = false
	response, err := request.RequestWith(ctx, c.client)
	if err != nil {
		return kmsg.MetadataResponseTopic{}, err
	}
	if len(response.Topics) != 1 || response.Topics[0].ErrorCode == kerr.UnknownTopicOrPartition.Code {
		return kmsg.MetadataResponseTopic{}, ErrNoTopic
	}
	return response.Topics[0], kerr.ErrorForCode(response.Topics[0].ErrorCode)
}

// listOffset asks a partition's leader for its earliest or its latest offset.
func (c *Cluster) listOffset(ctx context.Context, topic string, number int32, which int64) (int64, error) {
	partition := kmsg.NewListOffsetsRequestTopicPartition()
	partition.Partition = number
	partition.Timestamp = which
	request := kmsg.NewPtrListOffsetsRequest()
	request.Topics = []kmsg.ListOffsetsRequestTopic{{Topic: topic, Partitions: []kmsg.ListOffsetsRequestTopicPartition{partition}}}
	response, err := request.RequestWith(ctx, c.client)
	if err != nil {
		return 0, err
	}
	if len(response.Topics) == 0 || len(response.Topics[0].Partitions) == 0 {
		return 0, kerr.LeaderNotAvailable
	}
	answer := response.Topics[0].Partitions[0]
	return answer.Offset, kerr.ErrorForCode(answer.ErrorCode)
}
