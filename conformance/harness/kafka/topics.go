package kafka

import (
	"context"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// CreateTopic makes an empty topic, and returns once the broker lists it.
func (b *Broker) CreateTopic(t testing.TB, topic string, partitions int32) {
	t.Helper()
	create := kmsg.NewPtrCreateTopicsRequest()
	create.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: topic, NumPartitions: partitions, ReplicationFactor: 1}}
	created, err := create.RequestWith(t.Context(), b.Client)
	must(t, err)
	must(t, kerr.ErrorForCode(created.Topics[0].ErrorCode))
	eventually(t.Context(), t, func(ctx context.Context) error { return b.FindTopic(ctx, topic) })
}

// FindTopic returns an error unless the broker has the topic.
func (b *Broker) FindTopic(ctx context.Context, topic string) error {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &topic}}
	response, err := request.RequestWith(ctx, b.Client)
	if err != nil {
		return err
	}
	return kerr.ErrorForCode(response.Topics[0].ErrorCode)
}

// Expire drops a partition's records before an offset, as retention does.
func (b *Broker) Expire(t testing.TB, topic string, partition int32, before int64) {
	t.Helper()
	request := kmsg.NewPtrDeleteRecordsRequest()
	request.Topics = []kmsg.DeleteRecordsRequestTopic{{
		Topic:      topic,
		Partitions: []kmsg.DeleteRecordsRequestTopicPartition{{Partition: partition, Offset: before}},
	}}
	deleted, err := request.RequestWith(t.Context(), b.Client)
	must(t, err)
	must(t, kerr.ErrorForCode(deleted.Topics[0].Partitions[0].ErrorCode))
}

// Produce writes records, and returns once all are stored.
func (b *Broker) Produce(t testing.TB, records ...*kgo.Record) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	must(t, b.Client.ProduceSync(ctx, records...).FirstErr())
}
