// Package catalog answers a person's questions about a registry: where is this
// field, what does a schema hold, what applies to a subject, what refers to what.
// It only reads, and shows nothing that the caller may not read.
package catalog

import (
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// Aspect is what a search looks at.
type Aspect string

// The aspects. Fields and tags include those that a version has through its references.
const (
	BySubject Aspect = "subject"
	ByField   Aspect = "field"
	ByTag     Aspect = "tag"
	// ByID takes an id of any context, or a GUID, and is searched alone.
	ByID Aspect = "id"
)

const (
	// workPerSearch bounds one request, in bytes of schema text read, so that the
	// first hits of a long search come at once. There is no index: reading is fast,
	// and a schema is parsed only if its text contains the search term.
	workPerSearch = 8 << 20
	// lookupWork is the cost of finding a text, in the same unit.
	lookupWork = 512
	// parseWeight is how many times more parsing costs than reading.
	parseWeight = 16
	// maxNames bounds [Hit.Fields] and [Hit.Tags].
	maxNames = 5
)

// Query is a search across all contexts, without regard to letter case.
type Query struct {
	Text    string
	Aspects []Aspect
	// Exact asks for the whole name, and not just a part of it.
	Exact bool
	// AllVersions looks at each version that Deletion admits, and not only at the latest.
	AllVersions bool
	// Deletion selects among the subjects. A search by id ignores it.
	Deletion registry.Deletion
	// After and AfterVersion are the cursor of the previous page.
	After        *registry.Subject
	AfterVersion int32
	Limit        int
}

// SearchPage is one page of a search.
type SearchPage struct {
	Hits []Hit `json:"hits"`
	// Cursor is the "after" of the next page, if More is set. A page may be short
	// or empty even so, since one request searches only so many schemas.
	Cursor string `json:"cursor"`
	More   bool   `json:"more"`
	// CursorVersion is the "afterVersion" of the next page, in a search of all versions.
	CursorVersion int32 `json:"cursorVersion,omitzero"`
	// Count is the number of matches in this page's hits.
	Count int `json:"count"`
	// Searched is the number of versions whose fields and tags were looked at for this page.
	Searched int `json:"searched"`
	// Gaps lists the versions in which the search may have missed something.
	Gaps []Gap `json:"gaps,omitempty"`
}

// Gap is a version that could not be searched in full.
type Gap struct {
	model.SubjectVersion
	Reason string `json:"reason"`
}

// Hit is a version that a search found.
type Hit struct {
	model.SubjectVersion
	ID      int32     `json:"id"`
	Type    string    `json:"schemaType"`
	Time    time.Time `json:"time"`
	Deleted bool      `json:"deleted,omitzero"`
	// Fields and Tags are the first few names that matched.
	Fields []string `json:"fields,omitempty"`
	Tags   []string `json:"tags,omitempty"`
	// Matches lists every place where a field or a tag matched.
	Matches []Match `json:"matches,omitempty"`
}

// Search lists hits, sorted by subject and version.
func Search(v *registry.View, q Query) (SearchPage, error) {
	s := search{view: v, Query: q, referenced: map[storage.VersionKey]referenced{}}
	s.Text = strings.ToLower(strings.TrimSpace(q.Text))
	if !s.by(ByID) {
		return s.fillPage(s.candidates(), s.examine)
	}
	if len(q.Aspects) > 1 {
		return SearchPage{}, errcode.BadRequest.Errorf("An id is searched alone. Leave out the other values of by.")
	}
	return s.pageByID()
}

// search is the state of one call of [Search]. Its Text is in lower case.
type search struct {
	Query
	view *registry.View
	page SearchPage
	// work is what has been spent of workPerSearch.
	work int
	// referenced caches the targets of references, which many subjects may share.
	referenced map[storage.VersionKey]referenced
}

// fillPage examines candidates in order until the page is full or the work is spent. A
// candidate's number is 0 if it stands for its whole subject. For one that does not match,
// examine returns nil.
func (s *search) fillPage(candidates iter.Seq[storage.VersionKey], examine func(storage.VersionKey) (*Hit, error)) (SearchPage, error) {
	for key := range candidates {
		if len(s.page.Hits) == s.Limit || s.work > workPerSearch {
			s.page.More = true
			break
		}
		hit, err := examine(key)
		if err != nil {
			return SearchPage{}, err
		}
		s.page.Cursor = string(key.Subject)
		s.page.CursorVersion = key.Number
		if hit != nil {
			s.page.Hits = append(s.page.Hits, *hit)
			s.page.Count += len(hit.Matches)
		}
	}
	return s.page, nil
}

func (s *search) by(aspect Aspect) bool { return slices.Contains(s.Aspects, aspect) }

// wants reports whether the name of a subject, a field or a tag matches.
func (s *search) wants(aspect Aspect, name string) bool {
	switch {
	case !s.by(aspect):
		return false
	case s.Exact:
		return strings.ToLower(name) == s.Text
	default:
		return strings.Contains(strings.ToLower(name), s.Text)
	}
}

func (s *search) wantsAnyTag(tags []string) bool {
	return slices.ContainsFunc(tags, func(tag string) bool { return s.wants(ByTag, tag) })
}

// candidates yields what comes after the cursor: subjects, or their versions if all are searched.
func (s *search) candidates() iter.Seq[storage.VersionKey] {
	return func(yield func(storage.VersionKey) bool) {
		yieldVersions := func(subject registry.Subject, after int32) bool {
			for record := range s.view.Records.Versions(subject) {
				if record.Number > after && s.Deletion.Admits(record.Deleted) && !yield(record.VersionKey) {
					return false
				}
			}
			return true
		}
		subjects := s.view.Subjects(registry.AnyContext, s.Deletion)
		if s.After != nil {
			subjects = s.view.SubjectsAfter(*s.After, s.Deletion)
			// The cursor is the caller's to write, so it may name a subject that they cannot read.
			resumesSubject := s.AllVersions && s.AfterVersion > 0 && s.view.Allows(registry.Read, *s.After)
			if resumesSubject && !yieldVersions(*s.After, s.AfterVersion) {
				return
			}
		}
		for subject := range subjects {
			if s.AllVersions && !yieldVersions(subject, 0) {
				return
			}
			if !s.AllVersions && !yield(storage.VersionKey{Subject: subject}) {
				return
			}
		}
	}
}

// examine matches a candidate's subject, fields and tags.
func (s *search) examine(key storage.VersionKey) (*Hit, error) {
	nameMatches := s.wants(BySubject, string(key.Subject))
	// Without a text every name matches, and the search is a list of subjects.
	isListing := nameMatches && s.Text == ""
	searchesContent := (s.by(ByField) || s.by(ByTag)) && !isListing
	if !nameMatches && !searchesContent {
		return nil, nil
	}
	record := s.record(key)
	version, err := s.view.Load(record)
	if err != nil {
		return nil, err
	}
	s.work += lookupWork + len(version.Text)
	hit := newHit(version)
	if searchesContent {
		s.page.Searched++
		matches, gap := s.matches(record, version)
		if gap != "" {
			s.page.Gaps = append(s.page.Gaps, Gap{SubjectVersion: hit.SubjectVersion, Reason: gap})
		}
		s.addMatches(hit, matches)
	}
	if !nameMatches && len(hit.Matches) == 0 {
		hit = nil
	}
	// A cancelled parse finds nothing too, which must not pass for a miss.
	return hit, s.view.Context().Err()
}

// record finds a candidate's version. For a whole subject that is the highest live version,
// or the highest of a soft-deleted subject.
func (s *search) record(key storage.VersionKey) storage.Version {
	if key.Number != 0 {
		record, _ := s.view.Records.Version(key)
		return record
	}
	record, live := s.view.LatestRecord(key.Subject)
	if !live {
		for highest := range s.view.Records.NewestFirst(key.Subject) {
			return highest
		}
	}
	return record
}

func newHit(version registry.Version) *Hit {
	return &Hit{
		SubjectVersion: model.SubjectVersion{Subject: string(version.Subject), Version: version.Number},
		ID:             version.ID,
		Type:           version.Type,
		Time:           version.Time.UTC(),
		Deleted:        version.Deleted,
	}
}

// addMatches gives a hit its matches, and the first few names that matched in them.
func (s *search) addMatches(hit *Hit, matches []Match) {
	var fields, tags []string
	for _, match := range matches {
		if match.Field != "" {
			fields = append(fields, match.Field)
		}
		tags = append(tags, match.Tags...)
	}
	hit.Matches = matches
	hit.Fields = s.firstWanted(ByField, fields)
	hit.Tags = s.firstWanted(ByTag, tags)
}

func (s *search) firstWanted(aspect Aspect, names []string) []string {
	names = sortedSet(slices.DeleteFunc(names, func(name string) bool { return !s.wants(aspect, name) }))
	return names[:min(len(names), maxNames)]
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
