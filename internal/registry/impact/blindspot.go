package impact

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry/scans"
	"github.com/schemaregistry/schema-registry/internal/registry/usage"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/internal/text/when"
)

// maxGapBytes is how much of the scans' gaps a sentence quotes.
const maxGapBytes = 600

// blindSpot says why a version may have users although none is known. Each part is a clause,
// or empty if that kind of user was looked for.
type blindSpot struct {
	clients, topics string
}

func (b blindSpot) String() string {
	if b.clients != "" && b.topics != "" {
		return b.clients + ", and " + b.topics
	}
	return b.clients + b.topics
}

// blindSpotOf gives the first blind spot of each kind among some versions.
func (o observed) blindSpotOf(versions []int32) blindSpot {
	var first blindSpot
	for _, number := range versions {
		first.clients = cmp.Or(first.clients, o.blindSpots[number].clients)
		first.topics = cmp.Or(first.topics, o.blindSpots[number].topics)
	}
	return first
}

// unwatched says why a request for a version may have been missed since a time. The lag is [usage.Tracker.Lag].
func unwatched(version usage.Version, watch usage.Watch, start time.Time, lag time.Duration) string {
	mayStillBeAskedFor := version.LastSeen.Before(start) && time.Since(version.LastSeen) < lag
	switch {
	case watch.Off:
		return "the registry keeps no usage"
	case version.WatchedSince.After(start) && version.WatchedSince.After(version.Registered):
		return "its clients have been watched only since " + when.Text(version.WatchedSince)
	case mayStillBeAskedFor:
		return fmt.Sprintf("other nodes may not have stored the requests after that of %s yet", when.Text(version.LastSeen))
	default:
		return ""
	}
}

// unscanned says why a topic may hold records of a version that no scan has counted.
func unscanned(version usage.Version, retention scans.Retention) string {
	scanned := retention.Own
	if scanned.IsZero() {
		scanned = retention.Oldest
	}
	written := version.Registered
	if len(version.Producers) > 0 && version.Producers[0].LastSeen.After(written) {
		written = version.Producers[0].LastSeen
	}
	switch {
	case retention.Scanned == 0:
		return "no topic has been scanned"
	case len(retention.Gaps) > 0:
		return phrase.Clip(strings.Join(retention.Gaps, "; "), maxGapBytes)
	case scanned.Before(written):
		return fmt.Sprintf("it was registered or produced after the scan of %s", when.Text(scanned))
	default:
		return ""
	}
}
