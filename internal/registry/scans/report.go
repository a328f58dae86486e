package scans

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/glue"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/storage"
)

const (
	// maxGroupBytes bounds the groups' names in one report.
	maxGroupBytes = 128 << 10
	// maxPartitionGaps is how many unread partitions a report names.
	maxPartitionGaps = 5
	// lastTimestamp is the end of the year 9999, after which a time has no JSON.
	lastTimestamp = 253402300799999
)

// Report is a scan summed over its partitions. Its JSON is stored too, without the versions.
type Report struct {
	Topic
	Context string    `json:"context,omitempty"`
	Time    time.Time `json:"time"`
	Actor   string    `json:"actor"`
	// Holdings has the values first, and then the keys.
	Holdings []Holding `json:"holdings"`
	// Gaps says what was not read. With a gap, the topic may hold more than is listed.
	Gaps []string `json:"gaps,omitempty"`
	// GroupsError and GroupsFiltered are those of the [Scan]. With either, more groups may lag than are listed.
	GroupsError    string `json:"groupsError,omitempty"`
	GroupsFiltered bool   `json:"groupsFiltered,omitzero"`
}

// Holding is a topic's records of one class.
type Holding struct {
	Class
	// Versions has those that the frame stands for, as far as the caller may read them.
	Versions []model.SubjectVersion `json:"versions,omitempty"`
	// Unknown is set if no schema answers the frame.
	Unknown bool `json:"unknown,omitzero"`
	Amount
}

// Amount is how many records there are, and who has yet to read them.
type Amount struct {
	Records int64 `json:"records"`
	// AtMost is set if Records is an upper bound.
	AtMost bool `json:"atMost,omitzero"`
	// Newest is one of the records, to look at as an example.
	Newest Position `json:"newest"`
	// Groups lists the consumer groups that have yet to pass all of the records.
	Groups []string `json:"groups,omitempty"`
	// MoreGroups is set if they were too many to list.
	MoreGroups bool `json:"moreGroups,omitzero"`
}

// Position is where a record is in its topic.
type Position struct {
	Partition int32 `json:"partition"`
	Offset    int64 `json:"offset"`
	// Time is zero if the record has no plausible timestamp.
	Time time.Time `json:"time,omitzero"`
}

// String is the number of records in words, such as "at most 12 records".
func (a Amount) String() string {
	count := phrase.Count(int(a.Records), "record")
	if a.AtMost {
		return "at most " + count
	}
	return count
}

func (a *Amount) add(other Amount) {
	if a.Records == 0 || other.Newest.Time.After(a.Newest.Time) {
		a.Newest = other.Newest
	}
	a.Records += other.Records
	a.AtMost = a.AtMost || other.AtMost
	a.Groups = slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.Groups, other.Groups))))
	a.MoreGroups = a.MoreGroups || other.MoreGroups
}

// summarize sums a scan up. The holdings have no versions yet.
func summarize(s Scan) Report {
	report := Report{
		Topic:          s.Topic,
		Context:        s.Context,
		Time:           s.Time,
		Actor:          s.Actor,
		Holdings:       []Holding{},
		Gaps:           gapsOf(s),
		GroupsError:    s.GroupsError,
		GroupsFiltered: s.GroupsFiltered,
	}
	amounts := map[Class]Amount{}
	// lastOffsets has the offset of each class's last record, by partition.
	lastOffsets := map[Class]map[int32]int64{}
	for _, p := range s.Partitions {
		for _, count := range p.Counts {
			last := Position{Partition: p.Number, Offset: count.Last}
			if count.Timestamp > 0 && count.Timestamp <= lastTimestamp {
				last.Time = time.UnixMilli(count.Timestamp).UTC()
			}
			amount := amounts[count.Class]
			amount.add(Amount{Records: count.Records, AtMost: count.AtMost || s.Error != "", Newest: last})
			amounts[count.Class] = amount
			if lastOffsets[count.Class] == nil {
				lastOffsets[count.Class] = map[int32]int64{}
			}
			lastOffsets[count.Class][p.Number] = count.Last
		}
	}

	groups := groupsOf(s)
	room := maxGroupBytes
	for _, class := range slices.SortedFunc(maps.Keys(amounts), compareClasses) {
		holding := Holding{Class: class, Amount: amounts[class]}
		for _, group := range groups {
			if !s.lags(group, lastOffsets[class]) {
				continue
			}
			room -= len(group) + 1
			if room < 0 {
				holding.MoreGroups = true
				break
			}
			holding.Groups = append(holding.Groups, group)
		}
		report.Holdings = append(report.Holdings, holding)
	}
	return report
}

// groupsOf lists the groups that have committed an offset anywhere in the topic.
func groupsOf(s Scan) []string {
	var groups []string
	for _, p := range s.Partitions {
		groups = slices.AppendSeq(groups, maps.Keys(p.Groups))
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// lags reports whether a group has yet to read one of some offsets. Where it has committed
// nothing, it may start from the beginning.
func (s Scan) lags(group string, offsets map[int32]int64) bool {
	for partition, offset := range offsets {
		if s.Partitions[partition].Groups[group] <= offset {
			return true
		}
	}
	return false
}

func compareClasses(a, b Class) int {
	return cmp.Or(
		cmp.Compare(b.Part, a.Part), // Values come before keys.
		cmp.Compare(a.Kind, b.Kind),
		bytes.Compare(a.GUID[:], b.GUID[:]),
		bytes.Compare(a.UUID[:], b.UUID[:]),
		cmp.Compare(a.ID, b.ID),
	)
}

// gapsOf says what a scan has not read.
func gapsOf(s Scan) []string {
	if s.Error != "" {
		return []string{"it could not be read: " + s.Error}
	}
	var gaps []string
	overflows := false
	for _, p := range s.Partitions {
		switch {
		case p.Next < p.End:
			gaps = append(gaps, fmt.Sprintf("partition %d was read only up to offset %d of %d: %s",
				p.Number, p.Next, p.End, cmp.Or(p.Error, "no reason was given")))
		case p.Error != "":
			gaps = append(gaps, fmt.Sprintf("partition %d could not be read: %s", p.Number, p.Error))
		}
		overflows = overflows || slices.ContainsFunc(p.Counts, func(c Count) bool { return c.Class == overflowIn(Value) })
	}
	if more := len(gaps) - maxPartitionGaps; more > 0 {
		gaps = append(gaps[:maxPartitionGaps], phrase.Count(more, "more partition")+" could not be read")
	}
	if overflows {
		gaps = append(gaps, overflowGap(Value))
	}
	return gaps
}

func overflowIn(part Part) Class { return Class{Part: part, Kind: Overflow} }

func overflowGap(part Part) string {
	return fmt.Sprintf("its %ss name over %d schemas, and the rest were not told apart", part, MaxSchemas)
}

// contextScope is the context in which a scan's ids count.
func contextScope(context string) registry.Subject {
	return storage.NewSubject(cmp.Or(context, storage.DefaultContext), "")
}

// ownSubject is the subject that serializers use for a part of a topic's records by default.
func ownSubject(context string, topic Topic, part Part) registry.Subject {
	return storage.NewSubject(contextScope(context).Context(), topic.Name+"-"+string(part))
}

// resolved is the report with the versions that its frames stand for now.
func (r Report) resolved(v *registry.View) Report {
	r.Holdings = slices.Clone(r.Holdings)
	for i := range r.Holdings {
		holding := &r.Holdings[i]
		if holding.Kind != Framed {
			continue
		}
		holders := r.holdersOf(v, holding.Class)
		holding.Unknown = len(holders) == 0
		for _, h := range holders {
			if v.Allows(registry.Read, h.Subject) {
				holding.Versions = append(holding.Versions, model.SubjectVersion{Subject: string(h.Subject), Version: h.Number})
			}
		}
	}
	return r
}

// holdersOf finds the versions that a frame stands for, whoever may read them. Subjects can
// share a schema. If the topic's own subject has it, the records are that subject's alone.
// Otherwise nothing says which subject they were written under, so they count for all.
func (r Report) holdersOf(v *registry.View, class Class) []storage.Holder {
	v = v.For(registry.Caller{})
	if class.HasUUID() {
		return holdersOfUUID(v, class.UUID)
	}
	own := v.Resolve(string(ownSubject(r.Context, r.Topic, class.Part)))
	var all []storage.Holder
	collect := func(id int32, hint registry.Subject) {
		if holders, err := v.Holders(id, hint, true); err == nil { // Any error means that the id has no schema there.
			all = slices.AppendSeq(all, holders)
		}
	}
	if class.HasGUID() {
		for _, identity := range v.Identities(storage.GUID(class.GUID)) {
			collect(identity.ID, storage.NewSubject(identity.Context, ""))
		}
	} else {
		collect(class.ID, own)
	}

	if i := slices.IndexFunc(all, func(h storage.Holder) bool { return h.Subject == own }); i >= 0 {
		return all[i : i+1]
	}
	return all
}

// holdersOfUUID is the one version that a frame of Glue's stands for, if there is one.
func holdersOfUUID(v *registry.View, id uuid.UUID) []storage.Holder {
	version, err := glue.ByUUID(v, id)
	if err != nil || version.Status == glue.Failure {
		return nil
	}
	return []storage.Holder{{VersionKey: version.VersionKey}}
}
