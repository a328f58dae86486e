package impact

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/consumer"
	"github.com/schemaregistry/schema-registry/internal/registry/scans"
	"github.com/schemaregistry/schema-registry/internal/registry/usage"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/internal/text/when"
	"github.com/schemaregistry/schema-registry/storage"
)

// defaultWindow is long because clients cache schemas, and may ask only when they start.
const defaultWindow = 30 * 24 * time.Hour

// Evidence is where the observations come from.
type Evidence struct {
	Usage *usage.Tracker
	Scans *scans.Store
	// Window is how long a version counts as in use after a request for it; 30 days if 0.
	Window time.Duration
}

// now is the same in all runs of a write.
func now(v *registry.View) (time.Time, error) {
	return registry.Remember(v, storage.Blob{"now"}.Digest(), func() (time.Time, error) { return time.Now(), nil })
}

// observed is what was seen of one subject.
type observed struct {
	users []User
	// watched has sentences that say how far the absence of a user can be trusted.
	watched []string
	// blindSpots has an entry for each version, by its number.
	blindSpots map[int32]blindSpot
}

// observe reads the observations of a subject, once for each write.
func (e Evidence) observe(v *registry.View, subject registry.Subject) (observed, error) {
	known, err := registry.Remember(v, storage.Blob{"scans"}.Digest(), func() (scans.Known, error) { return e.Scans.Known(v.Context()) })
	if err != nil {
		return observed{}, err
	}
	key := storage.Blob{"observed", string(subject)}.Digest()
	return registry.Remember(v, key, func() (observed, error) { return e.observeWith(v, subject, known) })
}

func (e Evidence) observeWith(v *registry.View, subject registry.Subject, known scans.Known) (observed, error) {
	traffic, err := e.Usage.Of(v, subject)
	if err != nil {
		return observed{}, err
	}
	retention, err := known.Retention(v, subject)
	if err != nil {
		return observed{}, err
	}
	start := time.Now().Add(-cmp.Or(e.Window, defaultWindow))
	hideAddresses := registry.CallerOf(v.Context()).Grants != nil
	seen := observed{blindSpots: map[int32]blindSpot{}}
	for _, version := range traffic.Versions {
		seen.users = append(seen.users, clientsOf(version, start, hideAddresses)...)
		seen.blindSpots[version.Version] = blindSpot{
			clients: unwatched(version, traffic.Watch, start, e.Usage.Lag()),
			topics:  unscanned(version, retention),
		}
	}
	for _, held := range retention.Topics {
		seen.users = append(seen.users, User{
			Role:    Topic,
			Name:    held.Name,
			Version: held.Version,
			Time:    held.Scanned,
			Records: held.Records,
			AtMost:  held.AtMost,
			Groups:  held.Groups,
		})
	}
	seen.watched = slices.Concat([]string{describeWatch(traffic.Watch, start)}, describeScans(retention))
	return seen, nil
}

// clientsOf lists those who have asked for a version since a time. The sentences that name them
// reach callers who are no administrators, by plans and the history. So a registry with logins hides addresses.
func clientsOf(version usage.Version, start time.Time, hideAddresses bool) []User {
	var users []User
	add := func(role Role, clients []usage.Client) {
		for _, client := range clients {
			if client.LastSeen.Before(start) {
				continue
			}
			if hideAddresses && client.Kind == usage.Address {
				client.Name = ""
			}
			user := User{
				Role:           role,
				Name:           client.Label(),
				Version:        version.Version,
				Time:           client.LastSeen,
				Shared:         client.Shared,
				OnlyRegistered: client.OnlyRegistered,
			}
			if client.Kind != usage.Address {
				user.login = client.Name
			}
			users = append(users, user)
		}
	}
	add(Producer, version.Producers)
	add(Consumer, version.Consumers)
	add(Fetcher, version.Fetchers)
	if len(users) == 0 && version.LastSeen.After(start) {
		// Its role is lost with its name. A producer is the one that gets a warning.
		users = append(users, User{Role: Producer, Name: "a client that is no longer listed", Version: version.Version, Time: version.LastSeen})
	}
	return users
}

func describeWatch(watch usage.Watch, start time.Time) string {
	switch {
	case watch.Off:
		return "The registry keeps no usage, so its clients are unknown."
	case watch.Since.Before(start):
		return fmt.Sprintf("Clients were watched since %s; those last seen before %s do not count.", when.Text(watch.Since), when.Text(start))
	default:
		return fmt.Sprintf("Clients were watched since %s, and one that has cached its schemas is not seen.", when.Text(watch.Since))
	}
}

func describeScans(retention scans.Retention) []string {
	if retention.Scanned == 0 {
		return []string{"No topic has been scanned."}
	}
	sentences := []string{fmt.Sprintf("The scans cover %s, and the oldest is from %s.",
		phrase.Count(retention.Scanned, "topic"), when.Text(retention.Oldest))}
	if len(retention.Gaps) > 0 {
		sentences = append(sentences, fmt.Sprintf("They are incomplete: %s.", phrase.Clip(strings.Join(retention.Gaps, "; "), maxGapBytes)))
	}
	return sentences
}

// unexpired leaves out the declarations that no longer count.
func unexpired(consumers []consumer.Consumer, now time.Time) []consumer.Consumer {
	return slices.DeleteFunc(consumers, func(c consumer.Consumer) bool { return c.Expired(now) })
}
