package usage

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry/observed"
)

// This file has what is stored. Times are in Unix milliseconds.

const (
	// keptDays is how many days, up to a version's latest use, have a count of their own.
	keptDays = 90
	// maxClients bounds the rows of one subject: one for each client, role and version.
	maxClients = 1000

	millisPerDay = int64(24 * time.Hour / time.Millisecond)
)

var (
	versionSpec = observed.Spec[versionRow]{Name: "usage", Merge: versionRow.merge, MaxBytes: 64 << 20}
	clientSpec  = observed.Spec[clientRow]{Name: "usage-clients", Merge: clientRow.merge, MaxBytes: 32 << 20, MaxPerGroup: maxClients}
)

// tally sums up some requests.
type tally struct {
	First int64 `json:"first"`
	Last  int64 `json:"last"`
	Count int64 `json:"count"`
}

func (t tally) plus(other tally) tally {
	if t.Count == 0 {
		return other
	}
	if other.Count == 0 {
		return t
	}
	return tally{First: min(t.First, other.First), Last: max(t.Last, other.Last), Count: t.Count + other.Count}
}

// count adds one request.
func (t *tally) count(at int64) { *t = t.plus(tally{First: at, Last: at, Count: 1}) }

// counts has a number of requests for each role.
type counts [roles]int64

// versionRow sums up all requests about a target.
type versionRow struct {
	Target target `json:"target"`
	Tally  tally  `json:"tally"`
	// Days is keyed by the number of the day in UTC, counted from 1970.
	Days map[int64]counts `json:"days"`
}

func (r versionRow) merge(added versionRow) versionRow {
	merged := versionRow{Target: r.Target, Tally: r.Tally.plus(added.Tally), Days: map[int64]counts{}}
	firstKept := merged.Tally.Last/millisPerDay - keptDays + 1
	for _, days := range []map[int64]counts{r.Days, added.Days} {
		for day, more := range days {
			if day < firstKept {
				continue
			}
			sum := merged.Days[day]
			for role, count := range more {
				sum[role] += count
			}
			merged.Days[day] = sum
		}
	}
	return merged
}

// days lists the counts from some time on, the oldest first.
func (r versionRow) days(from time.Time) []Day {
	days := []Day{}
	for _, day := range slices.Sorted(maps.Keys(r.Days)) {
		if day < from.UnixMilli()/millisPerDay {
			continue
		}
		days = append(days, Day{
			Date:      timeOf(day * millisPerDay).Format(time.DateOnly),
			Producers: r.Days[day][producer],
			Consumers: r.Days[day][consumer],
			Fetchers:  r.Days[day][fetcher],
		})
	}
	return days
}

// clientRow sums up one client's requests about a target, in one role.
type clientRow struct {
	Target target `json:"target"`
	Role   role   `json:"role"`
	Kind   Kind   `json:"kind"`
	// Name is empty for a client that is known only by its address.
	Name  string `json:"name,omitzero"`
	Tally tally  `json:"tally"`
	// Address and UserAgent are those of the latest request.
	Address   string `json:"address,omitzero"`
	UserAgent string `json:"userAgent,omitzero"`
}

// identity is the same for all rows of one client in one role.
func (r clientRow) identity() string {
	return string([]byte{'0' + byte(r.Role), ' '}) + string(r.Kind) + " " + cmp.Or(r.Name, r.Address)
}

func (r clientRow) merge(added clientRow) clientRow {
	latest := added
	if r.Tally.Last > added.Tally.Last {
		latest = r
	}
	latest.Tally = r.Tally.plus(added.Tally)
	return latest
}

func timeOf(millis int64) time.Time { return time.UnixMilli(millis).UTC() }
