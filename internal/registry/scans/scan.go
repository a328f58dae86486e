// Package scans keeps what `registry scan` has found in Kafka's topics, and says which
// versions those topics still hold.
//
// A [Scan] has only ids and offsets. They are matched with versions each time a [Report] is
// made, so a report stays right when a version is deleted or imported after the scan.
// Scans are observations: they have no revision, and are in no backup.
package scans

import (
	"regexp"
	"time"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// The bounds of one scan.
const (
	// MaxSchemas is how many different frames are told apart in a topic's keys, and in its
	// values. Binary keys that only look like frames would otherwise have no end.
	MaxSchemas = 1000
	// MaxEntries bounds a topic's partitions, counts and groups' offsets together.
	MaxEntries = 50_000
	// MaxText bounds the bytes of an error or of a group's name.
	MaxText = 1000

	// maxClasses is the frames and the three other kinds, for keys and for values.
	maxClasses = 2 * (MaxSchemas + 3)
)

// Topic names a topic among those of all Kafka clusters.
type Topic struct {
	// Cluster is the id that the brokers give themselves.
	Cluster string `json:"cluster"`
	Name    string `json:"topic"`
}

// Scan is all that is known of one topic's records. The next scan resumes from it.
// Its JSON is stored, so a field may be added but not renamed.
type Scan struct {
	Topic
	// TopicID changes when a topic is deleted and created again. Brokers before Kafka 2.8 have none.
	TopicID uuid.UUID `json:"topicId,omitzero"`
	// Context is the registry's context in which the ids count. Empty means the default one.
	Context string `json:"context,omitempty"`
	// Time and Actor say when the registry took the scan and from whom. It sets them itself.
	Time  time.Time `json:"time,omitzero"`
	Actor string    `json:"actor,omitempty"`

	Partitions []Partition `json:"partitions"`
	// Error says why the topic could not be read. The partitions are then those of the scan before.
	Error string `json:"error,omitempty"`
	// GroupsError says why some consumer groups' offsets could not be read.
	GroupsError string `json:"groupsError,omitempty"`
	// GroupsFiltered is set if the brokers list only the groups that the login may describe.
	GroupsFiltered bool `json:"groupsFiltered,omitzero"`
}

// Partition has the counts of the records from the offset Start up to Next.
type Partition struct {
	Number int32 `json:"number"`
	Start  int64 `json:"start"`
	Next   int64 `json:"next"`
	// End is the offset after the last record. Next is less if the scan did not get there.
	End    int64   `json:"end"`
	Counts []Count `json:"counts,omitempty"`
	// Groups maps each consumer group to the offset that it has committed.
	Groups map[string]int64 `json:"groups,omitempty"`
	// Error says why the partition could not be read to its end.
	Error string `json:"error,omitempty"`
}

// Part is a record's key or its value.
type Part string

// The parts of a record.
const (
	Key   Part = "key"
	Value Part = "value"
)

// Kind is what a key or a value says about its schema.
type Kind string

// The kinds. A record without a key is not counted among the keys.
const (
	// Framed names a schema by its id, its GUID or Glue's UUID.
	Framed Kind = "framed"
	// Unframed names no schema, as plain text does.
	Unframed Kind = "unframed"
	// Tombstone is a null value.
	Tombstone Kind = "tombstone"
	// Overflow names a schema beyond the first [MaxSchemas].
	Overflow Kind = "overflow"
)

// Class is what the keys or values that are counted together have in common.
type Class struct {
	Part Part `json:"part"`
	Kind Kind `json:"kind"`
	// ID names the schema of a [Framed] class, unless GUID or UUID is set.
	ID   int32     `json:"id,omitzero"`
	GUID uuid.UUID `json:"guid,omitzero"`
	UUID uuid.UUID `json:"uuid,omitzero"`
}

// HasGUID reports whether the frame is a GUID and not an id.
func (c Class) HasGUID() bool { return c.GUID != uuid.Nil }

// HasUUID reports whether the frame is AWS Glue's.
func (c Class) HasUUID() bool { return c.UUID != uuid.Nil }

// Count is the records of one class in one partition.
type Count struct {
	Class
	Records int64 `json:"records"`
	// AtMost is set if Kafka may have removed some of the records since they were counted.
	AtMost bool `json:"atMost,omitzero"`
	// First and Last are the offsets of the first record and of the last.
	First int64 `json:"first"`
	Last  int64 `json:"last"`
	// Timestamp is that of the last record, in milliseconds. A producer can set it to anything.
	Timestamp int64 `json:"timestamp"`
}

var (
	// topicName is Kafka's own rule.
	topicName = regexp.MustCompile(`^[a-zA-Z0-9._-]+$`)
	clusterID = regexp.MustCompile(`^[[:graph:]]+$`)
)

// Validate refuses a name that Kafka would not give.
func (t Topic) Validate() error {
	if !isName(topicName, t.Name) {
		return errcode.Unprocessable.Errorf("%.80q is no topic's name, which has up to 249 letters, digits, '.', '_' or '-'.", t.Name)
	}
	if !isName(clusterID, t.Cluster) {
		return errcode.Unprocessable.Errorf("%.80q is no Kafka cluster's id, which has 1 to 249 visible ASCII characters.", t.Cluster)
	}
	return nil
}

// Entries is the size that [MaxEntries] bounds.
func (s Scan) Entries() int {
	entries := len(s.Partitions)
	for _, p := range s.Partitions {
		entries += len(p.Counts) + len(p.Groups)
	}
	return entries
}

// validate refuses a scan that is too large, or that contradicts itself.
func (s Scan) validate() error {
	if err := s.Topic.Validate(); err != nil {
		return err
	}
	if len(s.Partitions) == 0 && s.Error == "" {
		return errcode.Unprocessable.Errorf("The scan has no partitions. Give them, or the error that kept them from being read.")
	}
	longest := max(len(s.Error), len(s.GroupsError), len(s.Context))
	classes := map[Class]bool{}
	for i, p := range s.Partitions {
		if int(p.Number) != i {
			return errcode.Unprocessable.Errorf("The scan lacks partition %d. List them all, in order.", i)
		}
		if err := p.validate(); err != nil {
			return err
		}
		for _, count := range p.Counts {
			classes[count.Class] = true
		}
		longest = max(longest, len(p.Error))
		for group := range p.Groups {
			longest = max(longest, len(group))
		}
	}
	if entries := s.Entries(); entries > MaxEntries {
		return errcode.Unprocessable.Errorf(
			"The scan has %d partitions, counts and groups' offsets, over the limit of %d for a topic.", entries, MaxEntries)
	}
	if len(classes) > maxClasses {
		return errcode.Unprocessable.Errorf("The scan names over %d schemas. Count the rest with the kind overflow.", MaxSchemas)
	}
	if longest > MaxText {
		return errcode.Unprocessable.Errorf("The scan has a name or an error of %d bytes, over the limit of %d.", longest, MaxText)
	}
	return nil
}

func (p Partition) validate() error {
	if p.Start < 0 || p.Next < p.Start || p.End < p.Next {
		return errcode.Unprocessable.Errorf("In partition %d the offsets start, next and end must be in that order, from 0.", p.Number)
	}
	for _, c := range p.Counts {
		knownPart := c.Part == Key || c.Part == Value
		knownKind := c.Kind == Framed || c.Kind == Unframed || c.Kind == Tombstone || c.Kind == Overflow
		if !knownPart || !knownKind {
			return errcode.Unprocessable.Errorf("Partition %d has a count of the part %.80q and the kind %.80q. "+
				"The parts are key and value, and the kinds are framed, unframed, tombstone and overflow.", p.Number, c.Part, c.Kind)
		}
		if c.ID != 0 && c.HasGUID() {
			return errcode.Unprocessable.Errorf("Partition %d has a count with both an id and a GUID. Give only the frame's own.", p.Number)
		}
		if c.HasUUID() && (c.ID != 0 || c.HasGUID()) {
			return errcode.Unprocessable.Errorf(
				"Partition %d has a count with a UUID and an id or a GUID. Give only the frame's own.", p.Number)
		}
		wasRead := p.Start <= c.First && c.First <= c.Last && c.Last < p.Next
		if !wasRead || c.Records < 1 || c.Records > c.Last-c.First+1 {
			return errcode.Unprocessable.Errorf("Partition %d cannot have %d records at the offsets %d to %d, if %d up to %d were read.",
				p.Number, c.Records, c.First, c.Last, p.Start, p.Next)
		}
	}
	return nil
}

// maxNameBytes is Kafka's limit. It is not part of the patterns, where a counted
// repetition would cost every process memory at start-up.
const maxNameBytes = 249

func isName(pattern *regexp.Regexp, name string) bool {
	return len(name) <= maxNameBytes && pattern.MatchString(name)
}
