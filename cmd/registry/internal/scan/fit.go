package scan

// This file keeps a scan within the bounds that the registry sets, and says in it what was left out.

import (
	"slices"

	"github.com/schemaregistry/schema-registry/internal/registry/scans"
)

// entriesBesideFrames is a partition itself, its tombstones, and the unframed and the overflow of both parts.
const entriesBesideFrames = 6

// fitFrames folds frames into the overflow where a scan has more than the registry takes. That
// happens if a recount failed and earlier counts came back, or if many frames are in many partitions.
func fitFrames(s *scans.Scan) {
	frames := newFrameSet()
	room := scans.MaxEntries - len(s.Partitions)*entriesBesideFrames
	// Values have the first claim to the room.
	for _, part := range []scans.Part{scans.Value, scans.Key} {
		for i := range s.Partitions {
			var kept []scans.Count
			overflow := scans.Count{Class: scans.Class{Part: part, Kind: scans.Overflow}}
			for _, count := range s.Partitions[i].Counts {
				switch {
				case count.Class == overflow.Class:
					overflow = joined(overflow, count)
				case count.Part != part || count.Kind != scans.Framed:
					kept = append(kept, count)
				case room > 0 && frames.admit(count.Class):
					room--
					kept = append(kept, count)
				default:
					overflow = joined(overflow, count)
				}
			}
			if overflow.Records > 0 {
				kept = append(kept, overflow)
			}
			s.Partitions[i].Counts = kept
		}
	}
}

// joined adds a count to a sum, which may be empty.
func joined(sum, count scans.Count) scans.Count {
	if sum.Records == 0 || count.First < sum.First {
		sum.First = count.First
	}
	if count.Last >= sum.Last {
		sum.Last = count.Last
		sum.Timestamp = count.Timestamp
	}
	sum.Records = min(sum.Records+count.Records, sum.Last-sum.First+1)
	sum.AtMost = sum.AtMost || count.AtMost
	return sum
}

// fitGroups leaves the groups' offsets out of a scan that the registry would refuse for them.
func fitGroups(s *scans.Scan) {
	hasLongName := slices.ContainsFunc(s.Partitions, func(p scans.Partition) bool {
		for group := range p.Groups {
			if len(group) > scans.MaxText {
				return true
			}
		}
		return false
	})
	if s.Entries() <= scans.MaxEntries && !hasLongName {
		return
	}
	for i := range s.Partitions {
		s.Partitions[i].Groups = nil
	}
	s.GroupsError = "they are too many, or their names too long, for the registry to keep"
}
