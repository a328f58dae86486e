package impact

import (
	"fmt"
	"strings"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry/consumer"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/internal/text/when"
)

// Role is how a user depends on a version.
type Role string

// The roles. A producer has registered a version or looked it up, a consumer has fetched it by
// its id, and a fetcher by its subject.
const (
	Declared Role = "declared"
	Producer Role = "producer"
	Consumer Role = "consumer"
	Fetcher  Role = "fetcher"
	Topic    Role = "topic"
)

// User is a declared consumer, a client or a topic that depends on a version.
type User struct {
	Role Role   `json:"role"`
	Name string `json:"name"`
	// Version is absent for a declared consumer with a schema of its own.
	Version int32 `json:"version,omitzero"`
	// Time is that of the declaration, of the client's last request, or of the topic's scan.
	Time time.Time `json:"time"`

	// Owner and Contact belong to a declared consumer.
	Owner   string `json:"owner,omitempty"`
	Contact string `json:"contact,omitempty"`
	// Shared is set if a client fetched a schema that other subjects have too.
	Shared bool `json:"shared,omitzero"`
	// OnlyRegistered is set if a producer's one request created the version.
	OnlyRegistered bool `json:"onlyRegistered,omitzero"`
	// Records is how many a topic holds, or with AtMost an upper bound. Groups have yet to read them.
	Records int64    `json:"records,omitzero"`
	AtMost  bool     `json:"atMost,omitzero"`
	Groups  []string `json:"groups,omitempty"`

	// login is a client's name without a remark. It is empty for an address, which many clients may share.
	login string
}

func declaredUser(c consumer.Consumer) User {
	return User{Role: Declared, Name: c.Name, Version: c.Version, Time: c.Declared, Owner: c.Owner, Contact: c.Contact}
}

// String names the user in a sentence, with its role and its version.
func (u User) String() string {
	switch {
	case u.Version == 0:
		return u.withRole()
	case u.Role == Topic:
		return fmt.Sprintf("%s with version %d", u.withRole(), u.Version)
	default:
		return fmt.Sprintf("%s on version %d", u.withRole(), u.Version)
	}
}

// withRole names the user in a sentence that is about one version.
func (u User) withRole() string {
	switch u.Role {
	case Declared:
		return "the " + u.label()
	case Topic:
		return u.label()
	default:
		return fmt.Sprintf("the %s %s", u.Role, u.label())
	}
}

// label is the user's name, and in brackets what is known of it.
func (u User) label() string {
	var details []string
	name := phrase.Clip(u.Name, 250)
	switch u.Role {
	case Declared:
		name = fmt.Sprintf("declared consumer %q", u.Name)
		details = append(details, fmt.Sprintf("declared by %.80s at %s", u.Owner, when.Text(u.Time)))
		if u.Contact != "" {
			details = append(details, "contact "+u.Contact)
		}
	case Topic:
		name = "the topic " + name
		details = append(details, fmt.Sprintf("%s at %s", u.amount(), when.Text(u.Time)))
		if len(u.Groups) > 0 {
			details = append(details, "not yet read by "+phrase.Clip(phrase.List(u.Groups, "and"), 200))
		}
	default:
		details = append(details, "last seen "+when.Text(u.Time))
		if u.OnlyRegistered {
			details = append(details, "only registered it")
		}
		if u.Shared {
			details = append(details, "perhaps for another subject with the same schema")
		}
	}
	return fmt.Sprintf("%s (%s)", name, strings.Join(details, "; "))
}

func (u User) amount() string {
	count := phrase.Count(int(u.Records), "record")
	if u.AtMost {
		return "at most " + count
	}
	return count
}

// maxNamed is how many users a sentence names before it only counts the rest.
const maxNamed = 5

// nameSome lists the first few users in a sentence. It is empty if there are none.
func nameSome(users []User, name func(User) string) string {
	var names []string
	for _, u := range users[:min(len(users), maxNamed)] {
		names = append(names, name(u))
	}
	if more := len(users) - len(names); more > 0 {
		names = append(names, fmt.Sprint(more, " more"))
	}
	return phrase.List(names, "and")
}

// where lists the users that meet a condition.
func where(users []User, keep func(User) bool) []User {
	var kept []User
	for _, u := range users {
		if keep(u) {
			kept = append(kept, u)
		}
	}
	return kept
}
