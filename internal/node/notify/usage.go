package notify

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/consumer"
	"github.com/schemaregistry/schema-registry/internal/registry/usage"
	"github.com/schemaregistry/schema-registry/internal/registry/webhook"
)

const (
	// usageInterval is long, because each look reads the usage of every subject.
	usageInterval   = time.Minute
	subjectsPerPage = 200
	// maxListedSubjects bounds each list of one client.
	maxListedSubjects = 500
)

// usageDetails is all that one client is known to produce and to consume. It is not sent a
// subject at a time, because a catalog replaces a job's inputs and outputs with those of its last run.
type usageDetails struct {
	Client   string             `json:"client"`
	Kind     usage.Kind         `json:"kind"`
	Produces []registry.Subject `json:"produces"`
	Consumes []registry.Subject `json:"consumes"`
	// Omitted counts the subjects that did not fit into the lists.
	Omitted int `json:"omitted,omitzero"`
}

// declared is the kind of a consumer that a team has declared, whether or not it was seen.
const declared usage.Kind = "declared"

func (d usageDetails) label() string {
	if d.Kind == declared {
		return d.Client + " (declared)"
	}
	return usage.Client{Kind: d.Kind, Name: d.Client}.Label()
}

func (d usageDetails) lines() []string {
	lines := []string{"Subjects used by " + d.label()}
	for _, subject := range d.Produces {
		lines = append(lines, "produces "+registry.Describe(subject))
	}
	for _, subject := range d.Consumes {
		lines = append(lines, "consumes "+registry.Describe(subject))
	}
	if d.Omitted > 0 {
		lines = append(lines, fmt.Sprintf("and %d more subjects", d.Omitted))
	}
	return lines
}

// namedClient is a client that has a name, and so can be told from others across its restarts.
type namedClient struct {
	kind usage.Kind
	name string
}

// use says that a client has produced or consumed some version of a subject.
type use struct {
	subject  registry.Subject
	produces bool
	since    time.Time
}

// Usage is the source of an event for each client, and of another whenever its subjects change.
func Usage(r *registry.Registry, tracker *usage.Tracker) Source {
	read := func(ctx context.Context) (map[namedClient][]use, error) { return readUses(ctx, r, tracker) }
	return newSource(webhook.Usage, usageInterval, read, usageEvents)
}

// readUses lists each client's uses, sorted by subject.
func readUses(ctx context.Context, r *registry.Registry, tracker *usage.Tracker) (map[namedClient][]use, error) {
	uses := map[namedClient][]use{}
	var after registry.Subject
	for {
		var question usage.PageQuestion
		err := r.Read(ctx, func(v *registry.View) (err error) {
			question, err = usage.AskPage(v.For(receiver), registry.AnyContext, after, subjectsPerPage)
			return err
		})
		if err != nil {
			return nil, err
		}
		page, err := tracker.AnswerPage(ctx, question)
		if err != nil {
			return nil, err
		}
		for _, subject := range page.Subjects {
			var producers, consumers []usage.Client
			for _, version := range subject.Versions {
				producers = append(producers, version.Producers...)
				consumers = append(consumers, version.Consumers...)
			}
			for client, since := range firstSeen(producers) {
				uses[client] = append(uses[client], use{subject: subject.Subject, produces: true, since: since})
			}
			for client, since := range firstSeen(consumers) {
				uses[client] = append(uses[client], use{subject: subject.Subject, since: since})
			}
		}
		if page.Next == "" {
			return uses, r.Read(ctx, func(v *registry.View) error {
				addDeclared(v, uses)
				return nil
			})
		}
		after = page.Next
	}
}

func addDeclared(v *registry.View, uses map[namedClient][]use) {
	now := time.Now()
	for c := range consumer.List(v, registry.AnyContext) {
		if !c.Expired(now) {
			client := namedClient{kind: declared, name: c.Name}
			uses[client] = append(uses[client], use{subject: c.Subject, since: c.Declared})
		}
	}
}

// firstSeen lists each client once. It leaves out those that are only an address, and those
// that may have been reading another subject with the same schema.
func firstSeen(clients []usage.Client) map[namedClient]time.Time {
	first := map[namedClient]time.Time{}
	for _, client := range clients {
		if client.Kind == usage.Address || client.Shared {
			continue
		}
		key := namedClient{kind: client.Kind, name: client.Name}
		if earlier, seen := first[key]; !seen || client.FirstSeen.Before(earlier) {
			first[key] = client.FirstSeen
		}
	}
	return first
}

func usageEvents(uses map[namedClient][]use, w webhook.Webhook) []event {
	var events []event
	for client, all := range uses {
		selected := slices.DeleteFunc(slices.Clone(all), func(u use) bool { return !w.SubjectPrefix.Matches(u.subject) })
		if len(selected) == 0 {
			continue
		}
		data := usageDetails{Client: client.name, Kind: client.kind}
		for _, u := range selected {
			list := &data.Consumes
			if u.produces {
				list = &data.Produces
			}
			if len(*list) < maxListedSubjects {
				*list = append(*list, u.subject)
			} else {
				data.Omitted++
			}
		}
		latest := slices.MaxFunc(selected, func(a, b use) int { return a.since.Compare(b.since) })
		events = append(events, event{ID: eventID(webhook.Usage, model.Encode(data)), Type: webhook.Usage, Time: latest.since, Data: data})
	}
	return events
}
