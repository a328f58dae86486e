package scans

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/storage"
)

// Retention says which topics hold records of one subject's versions.
type Retention struct {
	// Topics is sorted by version, and then by topic.
	Topics []Retained `json:"topics"`
	// Scanned counts the topics that were searched. If it is 0, nothing is known.
	Scanned int `json:"scanned"`
	// Oldest is the time of the oldest of their scans.
	Oldest time.Time `json:"oldest,omitzero"`
	// Own is the time of the scan of the topic that the subject is named after, if there is one.
	Own time.Time `json:"own,omitzero"`
	// Gaps says where records may be that Topics lacks, each as a clause without a full stop.
	Gaps []string `json:"gaps,omitempty"`
}

// Retained is one version's records in the keys or the values of one topic.
type Retained struct {
	Version int32 `json:"version"`
	Topic
	Part Part `json:"part"`
	Amount
	// Scanned is when they were counted.
	Scanned time.Time `json:"scanned"`
	// GroupsUnknown is set if some groups' offsets could not be read, so that Groups may lack them.
	GroupsUnknown bool `json:"groupsUnknown,omitzero"`
}

// Retention finds the topics that hold a subject's versions, soft-deleted ones included. It
// reads nothing but the view, so it may run in a write. The caller needs to read the subject.
func (k Known) Retention(v *registry.View, subject registry.Subject) (Retention, error) {
	versions, err := v.Versions(subject, true)
	if err != nil {
		return Retention{}, err
	}
	// A subject can have one schema in several versions.
	numbers := map[frame][]int32{}
	for version := range versions {
		for _, f := range []frame{{id: version.ID}, {guid: version.GUID}} {
			numbers[f] = append(numbers[f], version.Number)
		}
	}

	retention := Retention{Topics: []Retained{}, Scanned: len(k.reports)}
	ownTopic, ownPart := topicOf(subject)
	otherGaps := 0
	for _, report := range k.reports {
		if retention.Oldest.IsZero() || report.Time.Before(retention.Oldest) {
			retention.Oldest = report.Time
		}
		held := report.retained(v, subject, numbers)
		retention.Topics = append(retention.Topics, held...)

		isOwn := report.Name == ownTopic
		// A scan in another context has read the ids as other schemas, unless they fell through to this subject.
		inContext := len(held) > 0 || contextScope(report.Context) == registry.ContextScope(subject)
		if isOwn && inContext && (retention.Own.IsZero() || report.Time.Before(retention.Own)) {
			retention.Own = report.Time
		}
		gaps := report.Gaps
		if isOwn && ownPart == Key && slices.ContainsFunc(report.Holdings, func(h Holding) bool { return h.Class == overflowIn(Key) }) {
			gaps = append(slices.Clone(gaps), overflowGap(Key))
		}
		switch {
		case len(gaps) == 0:
		case isOwn || len(held) > 0:
			retention.Gaps = append(retention.Gaps, fmt.Sprintf("in the topic %s, %s", report.Name, strings.Join(gaps, "; ")))
		default:
			otherGaps++ // Their names are not the caller's to see.
		}
	}

	if ownTopic != "" && retention.Own.IsZero() {
		retention.Gaps = append(retention.Gaps, fmt.Sprintf("no topic named %s has been scanned for this subject's context", ownTopic))
	}
	if otherGaps > 0 {
		retention.Gaps = append(retention.Gaps, phrase.Count(otherGaps, "other topic")+" could not be read in full")
	}
	if k.dropped > 0 {
		retention.Gaps = append(retention.Gaps, "the registry has dropped "+phrase.Count(k.dropped, "scan")+" for lack of room")
	}
	slices.SortStableFunc(retention.Topics, func(a, b Retained) int { return cmp.Compare(a.Version, b.Version) })
	return retention, nil
}

// frame is an id or a GUID.
type frame struct {
	id   int32
	guid storage.GUID
}

// retained lists a topic's records of a subject's versions, whose numbers are given by their
// frames. A version's records are summed over its id, its GUID and its UUID.
func (r Report) retained(v *registry.View, subject registry.Subject, numbers map[frame][]int32) []Retained {
	var held []Retained
	for _, holding := range r.Holdings {
		for _, number := range r.numbersOf(v, holding.Class, subject, numbers) {
			i := slices.IndexFunc(held, func(t Retained) bool { return t.Version == number && t.Part == holding.Part })
			if i < 0 {
				i = len(held)
				held = append(held, Retained{
					Version:       number,
					Topic:         r.Topic,
					Part:          holding.Part,
					Scanned:       r.Time,
					GroupsUnknown: r.GroupsError != "",
				})
			}
			held[i].add(holding.Amount)
		}
	}
	return held
}

// numbersOf lists the versions of a subject that the records of a class count for.
func (r Report) numbersOf(v *registry.View, class Class, subject registry.Subject, numbers map[frame][]int32) []int32 {
	candidates := numbers[frame{id: class.ID, guid: storage.GUID(class.GUID)}]
	if class.Kind != Framed || len(candidates) == 0 && !class.HasUUID() {
		return nil
	}
	holders := r.holdersOf(v, class)
	switch {
	case !slices.ContainsFunc(holders, func(h storage.Holder) bool { return h.Subject == subject }):
		return nil
	case class.HasUUID():
		return []int32{holders[0].Number}
	default:
		return candidates
	}
}

// topicOf reads a subject that is named after a topic. For any other, the topic is empty.
func topicOf(subject registry.Subject) (string, Part) {
	for _, part := range []Part{Key, Value} {
		if topic, ok := strings.CutSuffix(subject.Name(), "-"+string(part)); ok && isName(topicName, topic) {
			return topic, part
		}
	}
	return "", ""
}
