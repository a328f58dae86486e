package usage

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// Of reports who uses each version of a subject, which the caller must be allowed to read.
// Its cost grows with the subject's versions.
//
// It is safe in a write, where it reads the observations once and outside the single
// writer; pass its error on. Outside a write, prefer [Ask], which lets the view end first.
func (t *Tracker) Of(v *registry.View, subject registry.Subject) (Subject, error) {
	question, err := Ask(v, subject)
	if err != nil {
		return Subject{}, err
	}
	groups := question.groups()
	seen, err := t.readOnce(v, groups)
	if err != nil {
		return Subject{}, err
	}
	return seen.answer(question), nil
}

// Question is what a report needs of a view.
type Question struct {
	subject       registry.Subject
	versions      []askedVersion
	showAddresses bool
}

type askedVersion struct {
	record  storage.Version
	arrived time.Time
}

// Ask reads a subject's versions for [Tracker.Answer]. A subject that does not exist has none.
func Ask(v *registry.View, subject registry.Subject) (Question, error) {
	if err := v.Require(registry.Read, subject); err != nil {
		return Question{}, err
	}
	question := Question{subject: subject, showAddresses: v.Allows(registry.Admin, subject)}
	for record := range v.Records.Versions(subject) {
		question.versions = append(question.versions, askedVersion{record: record, arrived: arrival(v, record)})
	}
	return question, nil
}

// arrival is when a version came to this registry. The time in its record will not do, because a migration keeps that.
func arrival(v *registry.View, record storage.Version) time.Time {
	key := record.Key()
	for _, revision := range slices.Backward(v.Records.Touched(key)) {
		change := v.ChangeOf(revision, key)
		if len(change.Edits) > 0 && change.Edits[0].Before == nil {
			return timeOf(change.Time.UnixMilli())
		}
	}
	return timeOf(time.Now().UnixMilli()) // The write that asks has just added it.
}

// groups lists where the subject's marks are, and those of the schemas that it may share with others.
func (q Question) groups() []string {
	groups := []string{target{Subject: q.subject}.group()}
	for _, version := range q.versions {
		groups = append(groups, schemaTarget(version.record, "").group())
	}
	return groups
}

// Answer reports on a subject. It may wait for the cluster's database, so call it after the view has ended.
func (t *Tracker) Answer(ctx context.Context, question Question) (Subject, error) {
	seen, err := t.read(ctx, question.groups())
	if err != nil {
		return Subject{}, err
	}
	return seen.answer(question), nil
}

// sightings is the rows of some groups.
type sightings struct {
	watch    Watch
	versions map[target]versionRow
	clients  map[target][]clientRow
}

func (t *Tracker) readOnce(v *registry.View, groups []string) (sightings, error) {
	key := append(storage.Blob{"usage"}, groups...).Digest()
	return registry.Remember(v, key, func() (sightings, error) { return t.read(v.Context(), groups) })
}

func (t *Tracker) read(ctx context.Context, groups []string) (sightings, error) {
	if t.off {
		return sightings{watch: Watch{Since: timeOf(time.Now().UnixMilli()), Off: true}}, nil
	}
	if err := t.collectGroups(ctx, groups); err != nil {
		return sightings{}, err
	}
	// The versions come first, so that a request between the two reads does not pass for a dropped client's.
	versions, coverage, err := t.versions.Groups(ctx, groups...)
	if err != nil {
		return sightings{}, err
	}
	seen := sightings{
		watch:    Watch{Since: coverage.Since, Dropped: coverage.Dropped},
		versions: map[target]versionRow{},
		clients:  map[target][]clientRow{},
	}
	for _, row := range versions {
		seen.versions[row.Target] = row
	}
	clients, _, err := t.clients.Groups(ctx, groups...)
	for _, row := range clients {
		seen.clients[row.Target] = append(seen.clients[row.Target], row)
	}
	return seen, err
}

func (s sightings) answer(q Question) Subject {
	report := Subject{Subject: q.subject, Watch: s.watch, Versions: make([]Version, len(q.versions))}
	for i, asked := range q.versions {
		report.Versions[i] = s.version(asked, q.showAddresses)
	}
	return report
}

// version joins the marks of a version with those of its schema.
func (s sightings) version(asked askedVersion, showAddresses bool) Version {
	record := asked.record
	own := recordTarget(record)
	sum := s.versions[own]
	clients := slices.Clone(s.clients[own])
	unlisted := s.unlisted(own)

	// A fetch of the schema before the version came was about other subjects.
	arrived := asked.arrived.UnixMilli()
	for _, shared := range []target{schemaTarget(record, record.Subject.Context()), schemaTarget(record, "")} {
		if row := s.versions[shared]; row.Tally.Last >= arrived {
			sum = sum.merge(row)
			unlisted += s.unlisted(shared)
		}
		for _, row := range s.clients[shared] {
			if row.Tally.Last >= arrived {
				row.Tally.First = max(row.Tally.First, arrived)
				clients = append(clients, row)
			}
		}
	}

	version := Version{
		Version:      record.Number,
		ID:           record.ID,
		Deleted:      record.Deleted,
		Registered:   record.Time,
		WatchedSince: timeOf(max(arrived, s.watch.Since.UnixMilli())),
		Count:        sum.Tally.Count,
		Producers:    listClients(clients, producer, showAddresses),
		Consumers:    listClients(clients, consumer, showAddresses),
		Fetchers:     listClients(clients, fetcher, showAddresses),
		Unlisted:     unlisted,
		Days:         sum.days(asked.arrived),
	}
	if sum.Tally.Count > 0 {
		version.LastSeen = timeOf(sum.Tally.Last)
	}
	for i, client := range version.Producers {
		// A request is marked with the time at which it began.
		version.Producers[i].OnlyRegistered = client.Count == 1 && !client.LastSeen.After(asked.arrived)
	}
	return version
}

// unlisted counts the requests about a target that no client's row accounts for.
func (s sightings) unlisted(used target) int64 {
	count := s.versions[used].Tally.Count
	for _, row := range s.clients[used] {
		count -= row.Tally.Count
	}
	return max(count, 0)
}

// listClients gives each client of a role once, the latest first.
func listClients(rows []clientRow, role role, showAddresses bool) []Client {
	merged := map[string]clientRow{}
	certain := map[string]bool{} // The client has asked for this very version.
	for _, row := range rows {
		if row.Role == role {
			identity := row.identity()
			merged[identity] = merged[identity].merge(row)
			certain[identity] = certain[identity] || row.Target.Schema == ""
		}
	}
	clients := []Client{}
	for identity, row := range merged {
		if !showAddresses {
			row.Address = ""
		}
		clients = append(clients, Client{
			Kind:      row.Kind,
			Name:      cmp.Or(row.Name, row.Address),
			Address:   row.Address,
			UserAgent: row.UserAgent,
			FirstSeen: timeOf(row.Tally.First),
			LastSeen:  timeOf(row.Tally.Last),
			Count:     row.Tally.Count,
			Shared:    !certain[identity],
		})
	}
	slices.SortFunc(clients, func(a, b Client) int {
		return cmp.Or(b.LastSeen.Compare(a.LastSeen), strings.Compare(a.Name, b.Name))
	})
	return clients
}
