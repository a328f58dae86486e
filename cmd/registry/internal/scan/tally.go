package scan

import (
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/kafka"
	"github.com/schemaregistry/schema-registry/internal/registry/scans"
	"github.com/schemaregistry/schema-registry/internal/schema/message"
)

// classify reads the frame of a record's key or value, and nothing after it.
func classify(record *kgo.Record, part scans.Part) scans.Class {
	data, header := record.Value, message.ValueHeader
	if part == scans.Key {
		data, header = record.Key, message.KeyHeader
	}
	if data == nil {
		return scans.Class{Part: part, Kind: scans.Tombstone}
	}
	frame, framed := message.Peek(data, kafka.Header(record, header))
	if !framed {
		return scans.Class{Part: part, Kind: scans.Unframed}
	}
	return scans.Class{Part: part, Kind: scans.Framed, ID: frame.ID, GUID: frame.GUID, UUID: frame.UUID}
}

// tally counts one partition's records by their class.
type tally struct {
	counts []scans.Count
	// index maps a class to its place in counts.
	index  map[scans.Class]int
	frames *frameSet
}

func newTally(counts []scans.Count, frames *frameSet) *tally {
	t := &tally{counts: counts, index: map[scans.Class]int{}, frames: frames}
	for i, count := range counts {
		t.index[count.Class] = i
	}
	return t
}

func (t *tally) add(record *kgo.Record) {
	if record.Key != nil {
		t.count(classify(record, scans.Key), record)
	}
	t.count(classify(record, scans.Value), record)
}

func (t *tally) count(class scans.Class, record *kgo.Record) {
	i, known := t.index[class]
	if !known && !t.frames.admit(class) {
		class = scans.Class{Part: class.Part, Kind: scans.Overflow}
		i, known = t.index[class]
	}
	if !known {
		i = len(t.counts)
		t.index[class] = i
		t.counts = append(t.counts, scans.Count{Class: class, First: record.Offset})
	}
	count := &t.counts[i]
	count.Records++
	count.Last = record.Offset
	count.Timestamp = record.Timestamp.UnixMilli()
}

// frameSet is the different frames in all of a topic's partitions. Keys and values are bounded
// apart, so that binary keys cannot crowd out the values' schemas.
type frameSet struct {
	mu           sync.Mutex
	keys, values map[scans.Class]bool
}

// admit reports whether a class may have counts of its own.
func (f *frameSet) admit(class scans.Class) bool {
	if class.Kind != scans.Framed {
		return true
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	seen := f.values
	if class.Part == scans.Key {
		seen = f.keys
	}
	if len(seen) < scans.MaxSchemas {
		seen[class] = true
	}
	return seen[class]
}

func newFrameSet() *frameSet {
	return &frameSet{keys: map[scans.Class]bool{}, values: map[scans.Class]bool{}}
}
