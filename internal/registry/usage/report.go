package usage

import (
	"cmp"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry"
)

// Watch says how far a report can be trusted.
type Watch struct {
	// Since is the time after which every use was counted.
	Since time.Time `json:"since"`
	// Dropped counts the sums of versions that were given up to stay within the bounds. Since is then later than all of them.
	Dropped int `json:"dropped,omitzero"`
	// Off is set if this node keeps no usage. The report then lists no use, and Since is now.
	Off bool `json:"off,omitzero"`
}

// Subject is the usage of a subject.
type Subject struct {
	Subject registry.Subject `json:"subject"`
	Watch
	// Versions has the live and the soft-deleted ones, from the lowest number up.
	Versions []Version `json:"versions"`
	// Undecided counts the versions that [Subject.UnusedFor] left out only because they were not watched for long enough.
	Undecided int `json:"undecided,omitzero"`
}

// Version is the usage of one version.
type Version struct {
	Version int32 `json:"version"`
	ID      int32 `json:"id"`
	Deleted bool  `json:"deleted,omitzero"`
	// Registered is when the version was first registered, which for a migrated one was elsewhere.
	Registered time.Time `json:"registered,omitzero"`
	// WatchedSince is [Watch.Since], or the time at which the version came to this registry if that is later.
	WatchedSince time.Time `json:"watchedSince"`
	// LastSeen is zero if no use is known. Count is the number of requests.
	LastSeen time.Time `json:"lastSeen,omitzero"`
	Count    int64     `json:"count"`

	// Producers have registered the version or looked it up. Each list has the latest client first.
	Producers []Client `json:"producers"`
	// Consumers have fetched it by its id or its GUID.
	Consumers []Client `json:"consumers"`
	// Fetchers have read it by its subject, as the latest version, as a reference, or to look at it.
	Fetchers []Client `json:"fetchers"`
	// Unlisted counts the requests of clients that were dropped to stay within the bounds.
	Unlisted int64 `json:"unlisted,omitzero"`

	// Days has the days with any request, among the 90 up to the latest.
	Days []Day `json:"days"`
}

// Day counts the requests of each role on one day in UTC.
type Day struct {
	Date      string `json:"date"`
	Producers int64  `json:"producers"`
	Consumers int64  `json:"consumers"`
	Fetchers  int64  `json:"fetchers"`
}

// Kind is how a client is known.
type Kind string

// The kinds of client.
const (
	// Login is a user whom the registry has authenticated.
	Login Kind = "login"
	// Unverified is the Basic user name that a client sent to a registry without logins.
	Unverified Kind = "unverified"
	// Address is a client that sent no name.
	Address Kind = "address"
)

// Client is one client's use of a version, in one role.
type Client struct {
	Kind Kind `json:"kind"`
	// Name is the user, or else the address. Only an admin of the subject is shown an address, here and below.
	Name string `json:"name,omitzero"`
	// Address and UserAgent are those of the latest request.
	Address   string    `json:"address,omitzero"`
	UserAgent string    `json:"userAgent,omitzero"`
	FirstSeen time.Time `json:"firstSeen"`
	LastSeen  time.Time `json:"lastSeen"`
	Count     int64     `json:"count"`
	// Shared is set if the client only fetched a schema that other subjects have too, so it may be reading one of those.
	Shared bool `json:"shared,omitzero"`
	// OnlyRegistered is set if the client's one request created the version. A CI job looks like
	// that, and so does a single serializer that has not restarted since.
	OnlyRegistered bool `json:"onlyRegistered,omitzero"`
}

// Label names a client in a sentence. It is the client's own text, so escape it.
func (c Client) Label() string {
	if c.Kind == Unverified {
		return c.Name + " (unverified)"
	}
	return cmp.Or(c.Name, "a client without a login")
}

// UnusedFor keeps the versions that were watched for a whole period up to now, and not used in it.
func (s Subject) UnusedFor(period time.Duration, now time.Time) Subject {
	start := now.Add(-period)
	unused := []Version{}
	for _, version := range s.Versions {
		switch {
		case version.LastSeen.After(start):
		case version.WatchedSince.After(start):
			s.Undecided++
		default:
			unused = append(unused, version)
		}
	}
	s.Versions = unused
	return s
}
