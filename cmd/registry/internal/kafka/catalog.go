package kafka

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Catalog is a cluster's id and the topics that the login may describe.
type Catalog struct {
	// ID is empty if the brokers give none.
	ID string
	// Topics is sorted, and lacks Kafka's internal topics.
	Topics []string
}

// Catalog lists the cluster's topics.
func (c *Cluster) Catalog(ctx context.Context) (Catalog, error) {
	return retry(ctx, c, func(ctx context.Context) (Catalog, error) {
		response, err := kmsg.NewPtrMetadataRequest().RequestWith(ctx, c.client)
		if err != nil {
			return Catalog{}, err
		}
		var catalog Catalog
		if response.ClusterID != nil {
			catalog.ID = *response.ClusterID
		}
		for _, topic := range response.Topics {
			if topic.Topic != nil && !topic.IsInternal {
				catalog.Topics = append(catalog.Topics, *topic.Topic)
			}
		}
		slices.Sort(catalog.Topics)
		return catalog, nil
	})
}

// MayCompact is false only if the brokers say that a topic is not compacted. For that the
// login needs DescribeConfigs on it.
func (c *Cluster) MayCompact(ctx context.Context, topic string) bool {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	described, err := kadm.NewClient(c.client).DescribeTopicConfigs(ctx, topic)
	if err != nil || len(described) != 1 {
		return true
	}
	for _, config := range described[0].Configs {
		if config.Key == "cleanup.policy" && config.Value != nil {
			return strings.Contains(*config.Value, "compact")
		}
	}
	return true
}

// Groups is the offsets that the consumer groups have committed.
type Groups struct {
	// Filtered is set unless the login is known to have Describe on the cluster. Without
	// that, the brokers silently leave out the groups that it may not describe.
	Filtered bool
	// Err says why some groups or all are missing.
	Err error

	offsets map[topicPartition]map[string]int64
}

type topicPartition struct {
	topic  string
	number int32
}

// In maps each group that has committed an offset in a partition to that offset.
func (g Groups) In(topic string, number int32) map[string]int64 {
	return g.offsets[topicPartition{topic: topic, number: number}]
}

// Groups reads the offsets of all the groups that it can.
func (c *Cluster) Groups(ctx context.Context) Groups {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	admin := kadm.NewClient(c.client)
	groups := Groups{Filtered: !c.mayDescribeCluster(ctx), offsets: map[topicPartition]map[string]int64{}}

	// If one broker fails, the others' groups come with the error.
	listed, err := admin.ListGroups(ctx)
	groups.Err = err
	fetched := admin.FetchManyOffsets(ctx, listed.Groups()...)
	for _, name := range listed.Groups() {
		group := fetched[name]
		if err := cmp.Or(group.Err, group.Fetched.Error()); err != nil && groups.Err == nil {
			groups.Err = fmt.Errorf("group %.100q: %w", name, err)
		}
		group.Fetched.Each(func(committed kadm.OffsetResponse) {
			if committed.Err != nil || committed.At < 0 {
				return
			}
			key := topicPartition{topic: committed.Topic, number: committed.Partition}
			if groups.offsets[key] == nil {
				groups.offsets[key] = map[string]int64{}
			}
			groups.offsets[key][name] = committed.At
		})
	}
	return groups
}

func (c *Cluster) mayDescribeCluster(ctx context.Context) bool {
	request := kmsg.NewPtrDescribeClusterRequest()
	request.IncludeClusterAuthorizedOperations = true
	response, err := request.RequestWith(ctx, c.client)
	return err == nil && slices.Contains(kadm.DecodeACLOperations(response.ClusterAuthorizedOperations), kadm.OpDescribe)
}
