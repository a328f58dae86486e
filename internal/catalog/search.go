// Package catalog answers a person's questions about a registry: where is this
// field, what does a schema hold, what applies to a subject, what refers to what.
// It only reads, and shows nothing that the caller may not read.
package catalog

import (
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/wire"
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
	// bytesPerSearch bounds the schema text that one request reads. There is no
	// index to build, store or keep right: a text is parsed only if it holds the
	// words, and reading is fast.
	bytesPerSearch = 32 << 20
	// parseWeight is how many times dearer parsing is than reading.
	parseWeight = 16
	maxMatches  = 5
)

// Query is a search across all contexts, without regard to letter case.
type Query struct {
	Text    string
	Aspects []Aspect
	// After is the cursor of the previous page.
	After *registry.Subject
	Limit int
}

// Search lists hits, sorted by subject.
func Search(v *registry.View, q Query) (page wire.SearchPage, err error) {
	s := search{view: v, Query: q}
	s.Text = strings.ToLower(strings.TrimSpace(q.Text))
	candidates, examine := v.Subjects(registry.AnyContext, registry.LiveOnly), s.examineLatest
	if slices.Contains(q.Aspects, ByID) {
		candidates, examine = s.byID()
	}
	for subject := range candidates {
		if q.After != nil && model.CompareText(string(subject), string(*q.After)) <= 0 {
			continue
		}
		if page.More = len(page.Hits) == q.Limit || s.work > bytesPerSearch; page.More {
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

func (s *search) finds(text string) bool { return strings.Contains(strings.ToLower(text), s.Text) }

func (s *search) examineLatest(subject registry.Subject) (*wire.Hit, error) {
	named := slices.Contains(s.Aspects, BySubject) && s.finds(string(subject))
	if !named && !slices.Contains(s.Aspects, ByField) && !slices.Contains(s.Aspects, ByTag) {
		return nil, nil
	}
	record, _ := s.view.LatestRecord(subject)
	version, err := s.view.Load(record)
	if err != nil {
		return nil, err
	}
	s.work += 512 + len(version.Text)
	var fields, tags []string
	if !named {
		if fields, tags = s.matches(version); len(fields)+len(tags) == 0 {
			return nil, s.view.Context().Err()
		}
	}
	hit := newHit(version)
	hit.Fields, hit.Tags = fields, tags
	return hit, nil
}

func newHit(version registry.Version) *wire.Hit {
	return &wire.Hit{
		SubjectVersion: wire.SubjectVersion{Subject: string(version.Subject), Version: version.Number},
		ID:             version.ID, Type: version.Type, Time: version.Time.UTC(), Deleted: version.Deleted,
	}
}

func (s *search) matches(version registry.Version) (fields, tags []string) {
	if version.Metadata != nil {
		for _, set := range version.Metadata.Tags {
			tags = append(tags, set...)
		}
	}
	if s.finds(version.Text) {
		s.work += parseWeight * len(version.Text)
		described, _ := Fields(s.view, version) // What cannot be read has no fields to find.
		for _, record := range described.Records {
			tags = append(tags, record.Tags...)
			for _, field := range record.Fields {
				fields, tags = append(fields, field.Name), append(tags, field.Tags...)
			}
		}
	}
	return s.matching(ByField, fields), s.matching(ByTag, tags)
}

func (s *search) matching(aspect Aspect, names []string) []string {
	if !slices.Contains(s.Aspects, aspect) {
		return nil
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !s.finds(name) })
	slices.Sort(names)
	names = slices.Compact(names)
	return names[:min(len(names), maxMatches)]
}
