package migrate

import (
	"context"
	"fmt"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/kafka"
)

// FromKafka is a source that replays a registry's topic. Each reading starts from the
// beginning, so the last comparison also sees what was written during the copy.
// Closing the source closes the cluster.
func FromKafka(cluster *kafka.Cluster, topic string) *Source {
	name := fmt.Sprintf("the topic %.300q at %s", topic, cluster)
	return &Source{
		name:    name,
		cluster: cluster,
		read: func(ctx context.Context, _ *inventory, progress Progress) (*inventory, error) {
			held, err := readTopic(ctx, cluster, topic, progress)
			if err != nil {
				return nil, fmt.Errorf("cannot read %s: %w", name, err)
			}
			return held, nil
		},
	}
}

func readTopic(ctx context.Context, cluster *kafka.Cluster, topic string, progress Progress) (*inventory, error) {
	const advice = "check the brokers and --from-topic"
	partitions, err := cluster.Partitions(ctx, topic)
	if err != nil {
		return nil, err
	}
	if len(partitions) != 1 {
		return nil, fmt.Errorf("it has %d partitions, but a registry's topic has one; %s", len(partitions), advice)
	}
	partition := partitions[0]
	if partition.Start == partition.End {
		return nil, fmt.Errorf("it is empty; %s", advice)
	}

	state := newReplay()
	if partition.Start > 0 {
		state.note("Kafka has dropped the records before offset %d. If the topic's cleanup.policy is not just \"compact\", "+
			"schemas went with them, and only a registry that has been running since can still have those.", partition.Start)
	}
	for message, err := range cluster.Read(ctx, partition) {
		if err != nil {
			return nil, err
		}
		progress("Reading the topic", message.Offset-partition.Start, partition.End-partition.Start)
		position := record{offset: &message.Offset, time: max(message.Timestamp.UnixMilli(), 0)}
		state.takeMessage(place{unit: "offset", number: message.Offset}, message.Key, message.Value, position)
	}
	held, err := state.finish()
	if len(state.bad) > 0 {
		return nil, fmt.Errorf("to leave out these records, dump the topic, remove them and use --from-dump:\n%w", err)
	}
	return held, err
}
