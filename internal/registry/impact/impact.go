package impact

import (
	"context"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/association"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	"github.com/schemaregistry/schema-registry/internal/schema/readers"
	"github.com/schemaregistry/schema-registry/storage"
)

// Bounds on one [Impact].
const (
	maxReferrers = 100_000 // versions
	maxObserved  = 200     // subjects
)

// Impact is all that depends on a subject, or on one of its fields.
type Impact struct {
	Field string `json:"field,omitempty"`
	// Subjects starts with the subject itself, and goes on with its referrers, the nearest first.
	Subjects []Dependent `json:"subjects"`
	// Unseen says what could not be looked at.
	Unseen []string `json:"unseen"`
}

// Dependent is a subject that a change reaches, with those who depend on it in turn.
type Dependent struct {
	Subject registry.Subject `json:"subject"`
	// Depth counts the references on the shortest way to the first subject. Via is the next
	// subject on that way, unless the caller may not read it.
	Depth int              `json:"depth"`
	Via   registry.Subject `json:"via,omitempty"`
	// Versions has those that are reached, soft-deleted ones included.
	Versions []int32 `json:"versions"`
	Users    []User  `json:"users"`
	// Topics has those that are associated with the subject. Those that hold its records are users.
	Topics []string `json:"topics,omitempty"`
	// Tables names the formats of the tables that the subject's policy says it feeds.
	Tables []string `json:"tables,omitempty"`
}

// Of finds what depends on a subject, or with a path only on that field. subject is called in the view.
func (e Evidence) Of(ctx context.Context, r *registry.Registry, subject func(*registry.View) registry.Subject, path string) (Impact, error) {
	known, err := e.Scans.Known(ctx)
	if err != nil {
		return Impact{}, err
	}
	var impact Impact
	err = r.Read(ctx, func(v *registry.View) (err error) {
		impact, err = e.newSurvey(v, known).impact(subject(v), path)
		return err
	})
	return impact, err
}

func (s *survey) impact(subject registry.Subject, path string) (Impact, error) {
	const includeDeleted = true
	versions, err := s.view.Versions(subject, includeDeleted)
	if err != nil {
		return Impact{}, err
	}
	var field readers.Field
	var ownTest, referrerTest fieldTest
	if path != "" {
		field, ownTest, err = s.findField(subject, path)
		if err != nil {
			return Impact{}, err
		}
		referrerTest = func(d compat.Description) (bool, bool) { return readers.Contains(d, field) }
	}
	var starts []storage.VersionKey
	for _, version := range slices.Collect(versions) {
		if s.versionPasses(ownTest, version.VersionKey) {
			starts = append(starts, version.VersionKey)
		}
	}
	dependents := s.walk(starts, referrerTest)
	for i := range dependents {
		test := referrerTest
		if i == 0 {
			test = ownTest
		}
		if err := s.describe(&dependents[i], test, i < maxObserved); err != nil {
			return Impact{}, err
		}
	}
	s.addGap("Tables are known only from policies, and the schemas of consumers only from their declarations.")
	return Impact{Field: field.Path, Subjects: dependents, Unseen: s.gaps}, s.view.Context().Err()
}

// reached is a version on the way of [survey.walk].
type reached struct {
	storage.VersionKey
	depth int
	via   registry.Subject
}

// walk follows references backwards, breadth first, and lists the versions that pass the test by
// subject. It also goes through those that fail or that the caller may not read, since what
// lies behind them may still use the field, and be readable.
func (s *survey) walk(starts []storage.VersionKey, test fieldTest) []Dependent {
	var queue []reached
	seen := map[storage.VersionKey]bool{}
	for _, key := range starts {
		seen[key] = true
		queue = append(queue, reached{VersionKey: key})
	}
	for i := 0; i < len(queue); i++ {
		for referrer := range s.view.Records.Referrers(queue[i].VersionKey) {
			if len(queue) >= maxReferrers {
				s.addGap("There are over %d referring versions, and only the nearest are listed.", maxReferrers)
				break
			}
			if !seen[referrer.VersionKey] {
				seen[referrer.VersionKey] = true
				queue = append(queue, reached{VersionKey: referrer.VersionKey, depth: queue[i].depth + 1, via: queue[i].Subject})
			}
		}
	}
	return s.group(queue, test)
}

func (s *survey) group(versions []reached, test fieldTest) []Dependent {
	var dependents []Dependent
	indexes := map[registry.Subject]int{}
	for _, version := range versions {
		if !s.view.Allows(registry.Read, version.Subject) {
			s.addGap("Subjects that you may not read refer to it too, and are left out.")
			continue
		}
		if version.depth > 0 && !s.versionPasses(test, version.VersionKey) {
			continue
		}
		i, listed := indexes[version.Subject]
		if !listed {
			i = len(dependents)
			indexes[version.Subject] = i
			dependents = append(dependents, Dependent{Subject: version.Subject, Depth: version.depth})
			if s.view.Allows(registry.Read, version.via) {
				dependents[i].Via = version.via
			}
		}
		dependents[i].Versions = append(dependents[i].Versions, version.Number)
	}
	return dependents
}

// describe fills in a subject's users, topics and tables.
func (s *survey) describe(d *Dependent, test fieldTest, withObservations bool) error {
	slices.Sort(d.Versions)
	isReached := func(u User) bool {
		_, found := slices.BinarySearch(d.Versions, u.Version)
		return found
	}
	d.Users = where(s.declared(d.Subject, test), func(u User) bool { return u.Version == 0 || isReached(u) })
	for _, a := range association.OfSubject(s.view, d.Subject, association.Filter{}) {
		d.Topics = append(d.Topics, a.Name)
	}
	d.Topics = slices.Compact(d.Topics)
	effective, _ := policy.Effective(s.view, d.Subject)
	d.Tables = effective.Policy.Tables
	for _, floor := range (policy.Floors{}).Of(s.view, d.Subject) {
		d.Tables = append(d.Tables, floor.Tables...)
	}
	slices.Sort(d.Tables)
	d.Tables = slices.Compact(d.Tables)
	if !withObservations {
		s.addGap("Clients and scanned topics are listed only for the first %d subjects.", maxObserved)
		return nil
	}
	seen, err := s.observe(d.Subject)
	d.Users = append(d.Users, where(seen.users, isReached)...)
	return err
}
