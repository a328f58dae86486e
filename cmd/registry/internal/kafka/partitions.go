package kafka

import (
	"cmp"
	"context"
	"errors"
	"slices"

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

// Partitions lists a topic's partitions in order, with the offsets that they span now.
func (c *Cluster) Partitions(ctx context.Context, topic string) ([]Partition, error) {
	return retry(ctx, c, func(ctx context.Context) ([]Partition, error) {
		metadata, err := c.describe(ctx, topic)
		if err != nil {
			return nil, err
		}
		starts, err := c.listOffsets(ctx, topic, metadata, earliest)
		if err != nil {
			return nil, err
		}
		ends, err := c.listOffsets(ctx, topic, metadata, latest)
		if err != nil {
			return nil, err
		}
		var partitions []Partition
		for number, end := range ends {
			partitions = append(partitions, Partition{Topic: topic, Number: number, Start: starts[number], End: end})
		}
		slices.SortFunc(partitions, func(a, b Partition) int { return cmp.Compare(a.Number, b.Number) })
		return partitions, nil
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

// listOffsets maps each partition's number to its earliest or its latest offset.
func (c *Cluster) listOffsets(
	ctx context.Context, topic string, metadata kmsg.MetadataResponseTopic, which int64,
) (map[int32]int64, error) {
	asked := kmsg.ListOffsetsRequestTopic{Topic: topic}
	for _, p := range metadata.Partitions {
		partition := kmsg.NewListOffsetsRequestTopicPartition()
		partition.Partition = p.Partition
		partition.Timestamp = which
		asked.Partitions = append(asked.Partitions, partition)
	}
	request := kmsg.NewPtrListOffsetsRequest()
	request.Topics = []kmsg.ListOffsetsRequestTopic{asked}
	response, err := request.RequestWith(ctx, c.client) // The client splits it among the leaders.
	if err != nil {
		return nil, err
	}
	offsets := map[int32]int64{}
	for _, answered := range response.Topics {
		for _, p := range answered.Partitions {
			if err := kerr.ErrorForCode(p.ErrorCode); err != nil {
				return nil, err
			}
			offsets[p.Partition] = p.Offset
		}
	}
	if len(offsets) != len(asked.Partitions) {
		return nil, kerr.LeaderNotAvailable
	}
	return offsets, nil
}
