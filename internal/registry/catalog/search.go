// Package catalog answers a person's questions about a registry: where is this
// field, what does a schema hold, what applies to a subject, what refers to what.
// It only reads, and shows nothing that the caller may not read.
package catalog

import (
	"iter"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// Aspect is what a search looks at.
type Aspect string

// The aspects. Fields and tags are those in each subject's latest text.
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
	// maxMatches bounds the fields, and the tags, that one hit lists.
	maxMatches = 5
)

// Query is a search across all contexts, without regard to letter case.
type Query struct {
	Text    string
	Aspects []Aspect
	// Deletion selects among the subjects. A search by id ignores it.
	Deletion registry.Deletion
	// After is the cursor of the previous page.
	After *registry.Subject
	Limit int
}

// SearchPage is one page of a search.
type SearchPage struct {
	Hits []Hit `json:"hits"`
	// Cursor is the "after" of the next page, if More is set. A page may be short
	// or empty even so, since one request searches only so many schemas.
	Cursor string `json:"cursor"`
	More   bool   `json:"more"`
}

// Hit is a version that a search found: a subject's latest, or one with the id searched for.
type Hit struct {
	model.SubjectVersion
	ID      int32     `json:"id"`
	Type    string    `json:"schemaType"`
	Time    time.Time `json:"time"`
	Deleted bool      `json:"deleted,omitzero"`
	// Fields and Tags are the first few that matched.
	Fields []string `json:"fields,omitempty"`
	Tags   []string `json:"tags,omitempty"`
}

// Search lists hits, sorted by subject.
func Search(v *registry.View, q Query) (SearchPage, error) {
	s := search{view: v, Query: q}
	s.Text = strings.ToLower(strings.TrimSpace(q.Text))
	if !s.by(ByID) {
		return s.page(s.subjects(), s.examineLatest)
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
	// work is what has been spent of workPerSearch.
	work int
}

// page examines candidates in order until the page is full or the work is spent. For a
// subject that does not match, examine returns nil.
func (s *search) page(candidates iter.Seq[registry.Subject], examine func(registry.Subject) (*Hit, error)) (SearchPage, error) {
	var page SearchPage
	for subject := range candidates {
		if len(page.Hits) == s.Limit || s.work > workPerSearch {
			page.More = true
			break
		}
		hit, err := examine(subject)
		if err != nil {
			return page, err
		}
		page.Cursor = string(subject)
		if hit != nil {
			page.Hits = append(page.Hits, *hit)
		}
	}
	return page, nil
}

func (s *search) by(aspect Aspect) bool { return slices.Contains(s.Aspects, aspect) }

func (s *search) foundIn(text string) bool { return strings.Contains(strings.ToLower(text), s.Text) }

// worthParsing reports whether a name in a schema's text could match. JSON may write
// a name with escapes, which only parsing undoes.
func (s *search) worthParsing(text string) bool {
	escapable := func(r rune) bool { return r == '"' || r == '\\' || r > unicode.MaxASCII }
	mayBeEscaped := strings.ContainsFunc(s.Text, escapable) && strings.Contains(text, `\`)
	return mayBeEscaped || s.foundIn(text)
}

func (s *search) subjects() iter.Seq[registry.Subject] {
	if s.After == nil {
		return s.view.Subjects(registry.AnyContext, s.Deletion)
	}
	return s.view.SubjectsAfter(*s.After, s.Deletion)
}

// examineLatest matches a subject's name, or else the fields and tags of its latest version.
func (s *search) examineLatest(subject registry.Subject) (*Hit, error) {
	nameMatches := s.by(BySubject) && s.foundIn(string(subject))
	searchesContent := s.by(ByField) || s.by(ByTag)
	if !nameMatches && !searchesContent {
		return nil, nil
	}
	version, err := s.view.Load(s.latest(subject))
	if err != nil {
		return nil, err
	}
	s.work += lookupWork + len(version.Text)
	hit := newHit(version)
	if nameMatches {
		return hit, nil
	}
	hit.Fields, hit.Tags = s.matches(version)
	if len(hit.Fields) == 0 && len(hit.Tags) == 0 {
		// A cancelled parse finds nothing too, which must not pass for a miss.
		return nil, s.view.Context().Err()
	}
	return hit, nil
}

// latest is the highest live version, or the highest of a soft-deleted subject.
func (s *search) latest(subject registry.Subject) storage.Version {
	record, live := s.view.LatestRecord(subject)
	if !live {
		for highest := range s.view.Records.NewestFirst(subject) {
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

// matches lists the matching fields and tags of a version. Tags may be in its metadata or
// in its text.
func (s *search) matches(version registry.Version) (fields, tags []string) {
	if version.Metadata != nil {
		for _, set := range version.Metadata.Tags {
			tags = append(tags, set...)
		}
	}
	if s.worthParsing(version.Text) {
		s.work += parseWeight * len(version.Text)
		described, _ := Fields(s.view, version) // An invalid schema has no fields to find.
		for _, record := range described.Records {
			if record.Imported {
				continue // It is found in the subject that defines it.
			}
			tags = append(tags, record.Tags...)
			for _, field := range record.Fields {
				fields = append(fields, field.Name)
				tags = append(tags, field.Tags...)
			}
		}
	}
	return s.matching(ByField, fields), s.matching(ByTag, tags)
}

// matching returns the first few distinct names that match, if the aspect is searched.
func (s *search) matching(aspect Aspect, names []string) []string {
	if !s.by(aspect) {
		return nil
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !s.foundIn(name) })
	slices.Sort(names)
	names = slices.Compact(names)
	return names[:min(len(names), maxMatches)]
}
