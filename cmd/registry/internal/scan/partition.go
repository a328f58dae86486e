package scan

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/kafka"
	"github.com/schemaregistry/schema-registry/internal/registry/scans"
)

// topicScan is what the readers of one topic's partitions share.
type topicScan struct {
	*Scanner
	name       string
	mayCompact bool
	frames     *frameSet
}

// partitionScan is the reading of one partition.
type partitionScan struct {
	*topicScan
	// state is the counts so far. It has an error if the partition cannot be read.
	state scans.Partition
	// earlier is the previous scan's counts, while the partition is being counted again.
	earlier *scans.Partition
}

// plan finds the offsets that a partition spans, and decides where reading starts.
func (t *topicScan) plan(ctx context.Context, previous scans.Partition) *partitionScan {
	span, err := t.cluster.Partition(ctx, t.name, previous.Number)
	if err != nil {
		return &partitionScan{topicScan: t, state: unconfirmed(previous, err)}
	}
	fresh := scans.Partition{Number: span.Number, Start: span.Start, Next: span.Start, End: span.End}
	if span.End < previous.Next || span.Start < previous.Start {
		// Offsets never fall, unless the log was truncated or is another topic's.
		return &partitionScan{topicScan: t, state: fresh}
	}

	kept := dropBefore(previous, span.Start)
	kept.End = span.End
	kept.Error = ""
	if t.full || !t.stillHolds(ctx, kept) {
		return &partitionScan{topicScan: t, state: fresh, earlier: &kept}
	}
	for i, count := range kept.Counts {
		kept.Counts[i].AtMost = count.AtMost || t.mayCompact
	}
	return &partitionScan{topicScan: t, state: kept}
}

// stillHolds reports whether the last record of each count is still there. A count may then be
// too high after compaction, but it never names a schema that the partition no longer has.
// Without compaction only the log's tail can change, so the newest record answers for all.
func (t *topicScan) stillHolds(ctx context.Context, p scans.Partition) bool {
	counts := p.Counts
	if !t.mayCompact && len(counts) > 0 {
		counts = []scans.Count{slices.MaxFunc(counts, func(a, b scans.Count) int { return cmp.Compare(a.Last, b.Last) })}
	}
	for _, count := range counts {
		record, err := t.cluster.At(ctx, t.name, p.Number, count.Last)
		if err != nil || record == nil || record.Timestamp.UnixMilli() != count.Timestamp {
			return false
		}
		if count.Kind != scans.Overflow && classify(record, count.Part) != count.Class {
			return false
		}
	}
	return true
}

// run reads the rest of the partition.
func (p *partitionScan) run(ctx context.Context) scans.Partition {
	if p.state.Error != "" {
		return p.state
	}
	err := p.read(ctx)
	for errors.Is(err, kerr.OffsetOutOfRange) && p.skipExpired(ctx) {
		err = p.read(ctx)
	}
	if err != nil && p.earlier != nil && p.state.Next < p.earlier.Next {
		// Half a recount must not hide the schemas that the earlier scan found further on.
		return unconfirmed(*p.earlier, err)
	}
	p.state.Error = describe(err)
	return p.state
}

// read counts the records from the state's Next to its End, or as far as it gets.
func (p *partitionScan) read(ctx context.Context) error {
	tally := newTally(p.state.Counts, p.frames)
	defer func() { p.state.Counts = tally.counts }()

	// The meter is shared, so it hears of the records a step at a time.
	records := 0
	metered := p.state.Next
	flush := func() error {
		err := p.meter.add(ctx, records, p.state.Next-metered)
		records = 0
		metered = p.state.Next
		return err
	}
	rest := kafka.Partition{Topic: p.name, Number: p.state.Number, Start: p.state.Next, End: p.state.End}
	for record, err := range p.cluster.Read(ctx, rest) {
		if err != nil {
			return cmp.Or(flush(), err)
		}
		tally.add(record)
		p.state.Next = record.Offset + 1
		records++
		if records < p.meter.step {
			continue
		}
		if err := flush(); err != nil {
			return err
		}
	}
	p.state.Next = p.state.End // The last offsets may have held no record.
	_ = flush()                // An interruption no longer matters to this partition.
	return nil
}

// skipExpired moves past the records that retention has removed ahead of the reader. It
// reports whether there were any.
func (p *partitionScan) skipExpired(ctx context.Context) bool {
	span, err := p.cluster.Partition(ctx, p.name, p.state.Number)
	if err != nil || span.Start <= p.state.Next {
		return false
	}
	p.state = dropBefore(p.state, span.Start)
	return true
}

// dropBefore takes the records before an offset out of a partition's counts. Which records
// those were is not known any more, so a count that spans the offset becomes an upper bound.
func dropBefore(p scans.Partition, start int64) scans.Partition {
	var kept []scans.Count
	for _, count := range p.Counts {
		if count.Last < start {
			continue
		}
		if count.First < start {
			// If every offset in its span had such a record, the rest is known exactly.
			hadGaps := count.Records <= count.Last-count.First
			count.AtMost = count.AtMost || hadGaps
			count.First = start
			count.Records = min(count.Records, count.Last-start+1)
		}
		kept = append(kept, count)
	}
	p.Counts = kept
	p.Start = start
	p.Next = max(p.Next, start)
	p.End = max(p.End, start)
	return p
}

// unconfirmed gives the counts of an earlier scan that this one could not check.
func unconfirmed(p scans.Partition, err error) scans.Partition {
	p.Counts = slices.Clone(p.Counts)
	for i := range p.Counts {
		p.Counts[i].AtMost = true
	}
	p.Error = describe(err)
	return p
}
