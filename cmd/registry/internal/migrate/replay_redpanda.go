package migrate

import "errors"

// sequencer applies Redpanda's rule for writers that race. Any broker may write to the topic,
// and puts into the key, as "seq", the offset at which it expects the record to land. A record
// that lands elsewhere has lost a race. Every reader ignores it, and its writer tries again.
// The rule does not cover tombstones, which repeat the key of the record that they delete.
//
// If a dump has no offsets, they are counted. That is exact unless compaction has left gaps.
type sequencer struct {
	// next is the lowest offset that the next record can have.
	next int64
	// gaps is set once a record without an offset has a seq beyond the counted offset.
	gaps bool
	// countedLosers is set once a record was found to have lost by its counted offset.
	countedLosers bool
}

// drift is how far a record has landed after the offset that its writer expected. It is
// above 0 after a lost race, and below 0 only in a topic that was copied from another.
// It must be called for every record in turn.
func (s *sequencer) drift(r record) int64 {
	offset := s.next
	if r.offset != nil {
		offset = *r.offset
	}
	expected := offset
	if r.key.Seq != nil && !r.isTombstone() {
		expected = *r.key.Seq
	}
	if r.offset == nil && expected > offset {
		s.gaps = true
		offset = expected
	}
	if r.offset == nil && expected < offset {
		s.countedLosers = true
	}
	s.next = offset + 1
	return offset - expected
}

// finish refuses a dump in which the winners of races cannot be told, and notes one in
// which a race may have gone unseen.
func (s *sequencer) finish(inv *inventory) error {
	const advice = "dump it with rpk or kcat -J, which print offsets, or read it with --from-kafka"
	switch {
	case s.gaps && s.countedLosers:
		return errors.New("this compacted Redpanda topic has records that lost a race, and only offsets tell which; " + advice)
	case s.gaps:
		inv.note("This Redpanda topic was compacted and the dump has no offsets, so a record that Redpanda ignored "+
			"may have been copied. To be sure, %s.", advice)
	}
	return nil
}
