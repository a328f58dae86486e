// Package catalog answers a person's questions about a registry: where is this
// field, what does a schema hold, what applies to a subject, what refers to what.
// It only reads, and shows nothing that the caller may not read.
package catalog

import (
	"iter"
	"slices"
	"strings"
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
	// first hits of a long search come at once. There is no index to build, store
	// or keep right: a text is parsed only if it holds the words, and reading is fast.
	workPerSearch = 8 << 20
	// lookupWork is what finding a text costs, and parseWeight how many times
	// dearer parsing is than reading.
	lookupWork  = 512
	parseWeight = 16
	maxMatches  = 5
)

// Query is a search across all contexts, without regard to letter case.
type Query struct {
	Text    string
	Aspects []Aspect
	// Deletion selects among the subjects. An id finds its holders regardless.
	Deletion registry.Deletion
	// After is the cursor of the previous page.
	After *registry.Subject
	Limit int
}

// Search lists hits, sorted by subject.
func Search(v *registry.View, q Query) (page SearchPage, err error) {
	s := search{view: v, Query: q}
	s.Text = strings.ToLower(strings.TrimSpace(q.Text))
	candidates, examine := s.subjects(), s.examineLatest
	if s.by(ByID) {
		if len(q.Aspects) > 1 {
			return page, errcode.BadRequest.Errorf("An id is searched alone. Leave out the other values of by.")
		}
		candidates, examine = s.byID()
	}
	for subject := range candidates {
		if page.More = len(page.Hits) == q.Limit || s.work > workPerSearch; page.More {
			break
		}
		hit, err := examine(subject)
		if err != nil {
			return page, err
		}
		if page.Cursor = string(subject); hit != nil {
			page.Hits = append(page.Hits, *hit)
		}
	}
	return page, nil
}

type search struct {
	Query
	view *registry.View
	work int
}

func (s *search) by(aspect Aspect) bool { return slices.Contains(s.Aspects, aspect) }

func (s *search) finds(text string) bool { return strings.Contains(strings.ToLower(text), s.Text) }

// mayHold reports whether a name in a schema's text could match. JSON may spell
// a name with escapes, which only parsing undoes.
func (s *search) mayHold(text string) bool {
	escapable := func(r rune) bool { return r == '"' || r == '\\' || r > unicode.MaxASCII }
	return s.finds(text) || strings.ContainsFunc(s.Text, escapable) && strings.Contains(text, `\`)
}

func (s *search) subjects() iter.Seq[registry.Subject] {
	if s.After == nil {
		return s.view.Subjects(registry.AnyContext, s.Deletion)
	}
	return s.view.SubjectsAfter(*s.After, s.Deletion)
}

func (s *search) examineLatest(subject registry.Subject) (*Hit, error) {
	named := s.by(BySubject) && s.finds(string(subject))
	if !named && !s.by(ByField) && !s.by(ByTag) {
		return nil, nil
	}
	version, err := s.view.Load(s.latest(subject))
	if err != nil {
		return nil, err
	}
	s.work += lookupWork + len(version.Text)
	hit := newHit(version)
	if !named {
		if hit.Fields, hit.Tags = s.matches(version); len(hit.Fields)+len(hit.Tags) == 0 {
			return nil, s.view.Context().Err()
		}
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
		ID:             version.ID, Type: version.Type, Time: version.Time.UTC(), Deleted: version.Deleted,
	}
}

func (s *search) matches(version registry.Version) (fields, tags []string) {
	if version.Metadata != nil {
		for _, set := range version.Metadata.Tags {
			tags = append(tags, set...)
		}
	}
	if s.mayHold(version.Text) {
		s.work += parseWeight * len(version.Text)
		described, _ := Fields(s.view, version) // What cannot be read has no fields to find.
		for _, record := range described.Records {
			if record.Imported {
				continue // It is found in the subject that defines it.
			}
			tags = append(tags, record.Tags...)
			for _, field := range record.Fields {
				fields, tags = append(fields, field.Name), append(tags, field.Tags...)
			}
		}
	}
	return s.matching(ByField, fields), s.matching(ByTag, tags)
}

func (s *search) matching(aspect Aspect, names []string) []string {
	if !s.by(aspect) {
		return nil
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !s.finds(name) })
	slices.Sort(names)
	names = slices.Compact(names)
	return names[:min(len(names), maxMatches)]
}
