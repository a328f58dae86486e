// Package scan counts the schema ids in a topic's records, for the registry to keep.
//
// A scan goes on from the one before it. What it cannot read is written into the result as an
// error, beside the counts that were known already, so a failure never looks like an empty topic.
package scan

import (
	"context"
	"errors"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/kafka"
	"github.com/schemaregistry/schema-registry/internal/registry/scans"
)

// readers is how many partitions are read at once.
const readers = 4

// Options tunes a [Scanner].
type Options struct {
	// Full counts every record again.
	Full bool
	// Rate is the most records to read in a second. Zero means no limit.
	Rate int
	// Progress is told how many of a topic's offsets have been read. It may be nil.
	Progress func(what string, done, total int64)
}

// Scanner scans the topics of one cluster, one after another.
type Scanner struct {
	cluster *kafka.Cluster
	full    bool
	meter   *meter
	groups  kafka.Groups
}

// New reads the consumer groups' offsets. That comes before the records, so a group that moves
// on meanwhile may be said to lag, but none is said to have passed records that it has not.
func New(ctx context.Context, cluster *kafka.Cluster, o Options) *Scanner {
	return &Scanner{cluster: cluster, full: o.Full, meter: newMeter(o.Rate, o.Progress), groups: cluster.Groups(ctx)}
}

// Records is how many records have been read in all topics.
func (s *Scanner) Records() int64 { return s.meter.records }

// Scan brings a topic's scan up to date. For a first scan, previous has only the topic's name.
// If ctx ends, the result has what was read until then. The only error is [kafka.ErrNoTopic].
func (s *Scanner) Scan(ctx context.Context, previous scans.Scan) (scans.Scan, error) {
	topic, err := s.cluster.Topic(ctx, previous.Name)
	if errors.Is(err, kafka.ErrNoTopic) {
		return scans.Scan{}, err
	}
	if err != nil {
		previous.Error = describe(err)
		return previous, nil
	}

	result := scans.Scan{
		Topic:          previous.Topic,
		TopicID:        topic.ID,
		Context:        previous.Context,
		Partitions:     make([]scans.Partition, topic.Partitions),
		GroupsError:    describe(s.groups.Err),
		GroupsFiltered: s.groups.Filtered,
	}
	recreated := topic.ID != previous.TopicID || topic.Partitions < len(previous.Partitions)
	if !recreated {
		copy(result.Partitions, previous.Partitions)
	}
	shared := &topicScan{Scanner: s, name: previous.Name, frames: newFrameSet(), mayCompact: s.cluster.MayCompact(ctx, previous.Name)}

	// All partitions are planned before any is read, so that the progress has its total.
	plans := make([]*partitionScan, topic.Partitions)
	inParallel(len(plans), func(i int) {
		result.Partitions[i].Number = int32(i)
		plans[i] = shared.plan(ctx, result.Partitions[i])
	})
	var total int64
	for _, plan := range plans {
		total += plan.state.End - plan.state.Next
		for _, count := range plan.state.Counts {
			shared.frames.admit(count.Class)
		}
	}
	s.meter.begin("Scanning "+previous.Name, total)
	inParallel(len(plans), func(i int) {
		result.Partitions[i] = plans[i].run(ctx)
		result.Partitions[i].Groups = s.groups.In(previous.Name, int32(i))
	})
	fitFrames(&result)
	fitGroups(&result)
	return result, nil
}

func inParallel(count int, do func(i int)) {
	var group errgroup.Group
	group.SetLimit(readers)
	for i := range count {
		group.Go(func() error {
			do(i)
			return nil
		})
	}
	_ = group.Wait() // No function returns an error.
}

// describe words an error, which may be nil, for a scan.
func describe(err error) string {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, context.Canceled):
		return "the scan was interrupted"
	default:
		text := err.Error()
		return strings.ToValidUTF8(text[:min(len(text), scans.MaxText)], "")
	}
}
