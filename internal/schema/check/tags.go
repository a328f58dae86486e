package check

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
	"github.com/schemaregistry/schema-registry/internal/schema/fieldpath"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

// tagCheck gives the check for tags that the previous version has and the new one lacks. A
// field that goes takes its tags with it, and a tag may move between the text and the metadata.
func tagCheck(previous compat.Version, previousMetadata, metadata *model.Metadata) Check {
	oldTags := metadataTags(previousMetadata)
	newTags := metadataTags(cmp.Or(metadata, previousMetadata)) // A schema without metadata inherits it.
	run := func(_ context.Context, schema compat.Schema, budget *compat.Budget) (Result, error) {
		before := compat.Describe(previous.Schema)
		if len(oldTags) == 0 && !mayHaveTags(before) {
			return Result{}, budget.Err()
		}
		search := tagSearch{
			version:  previous.Number,
			before:   tagPathsOf(oldTags),
			after:    tagPathsOf(newTags),
			budget:   budget,
			reported: map[typeTag]bool{},
		}
		pairs, complete := diff.Fields(before, compat.Describe(schema), budget)
		for _, pair := range pairs {
			search.compare(pair)
		}
		search.compareUnmatched(newTags)
		result := Result{Warnings: search.warnings}
		if !complete {
			result.Notes = []string{"A version is too large or invalid, so not every field was searched for a removed tag."}
		}
		return result, budget.Err()
	}
	key := fmt.Sprintf("tags %q %q", oldTags, newTags)
	return Check{Key: key, Advisory: true, Rules: []compat.Rule{tagRemoved}, Run: run}
}

// mayHaveTags is false if a description is complete, and no type or field in it has a tag.
// Most schemas are like that, and finding out costs far less than pairing their fields.
func mayHaveTags(d compat.Description) bool {
	pending := slices.Clone(d.Roots)
	for _, declaration := range d.Declarations {
		pending = append(pending, declaration.Type)
	}
	seen := map[*compat.Type]bool{}
	for i := 0; i < len(pending); i++ {
		t := pending[i]
		if t == nil || seen[t] {
			continue
		}
		seen[t] = true
		if len(t.Tags) > 0 {
			return true
		}
		for _, field := range t.Fields {
			if len(field.Tags) > 0 {
				return true
			}
			pending = append(pending, field.Type)
		}
		for _, part := range t.Parts {
			pending = append(pending, part.Type)
		}
		pending = append(pending, t.Key, t.Element)
		pending = append(pending, t.Branches...)
	}
	return d.Incomplete
}

// metadataTags gives the tags of metadata that may be absent.
func metadataTags(m *model.Metadata) map[string][]string {
	if m == nil {
		return nil
	}
	return m.Tags
}

// tagPath is an entry of the metadata's tags.
type tagPath struct {
	path   string
	covers func(fullName string) bool
	tags   []string
	// matched is set once the path has been seen to name a field.
	matched bool
}

func tagPathsOf(tags map[string][]string) []tagPath {
	var paths []tagPath
	for _, path := range slices.Sorted(maps.Keys(tags)) {
		paths = append(paths, tagPath{path: path, covers: model.TagMatcher(path), tags: tags[path]})
	}
	return paths
}

// typeTag is a tag and the type that has it. The type is nil for a tag of the field itself.
type typeTag struct {
	on  *compat.Type
	tag string
}

// tagSearch collects the warnings about one pair of versions.
type tagSearch struct {
	version       int
	before, after []tagPath
	budget        *compat.Budget
	// reported holds the tags of types that have a warning, since many fields may use one type.
	reported map[typeTag]bool
	warnings []compat.Warning
}

// compare warns of the tags that a field has lost.
func (s *tagSearch) compare(pair diff.FieldPair) {
	if pair.Before.Field == nil {
		return
	}
	had := s.tagsOf(pair.Before, pair.At, s.before)
	if len(had) == 0 || pair.After.Field == nil {
		return
	}
	accountedFor := map[string]bool{}
	for _, has := range s.tagsOf(pair.After, pair.At, s.after) {
		accountedFor[has.tag] = true
	}
	var lost []string
	for _, t := range had {
		if !accountedFor[t.tag] && !s.reported[t] {
			lost = append(lost, t.tag)
		}
		if !accountedFor[t.tag] && t.on != nil {
			s.reported[t] = true
		}
		accountedFor[t.tag] = true
	}
	s.warn(pair.Path(), pair.After.Position, lost)
}

// compareUnmatched warns of the tags that the metadata drops from a path which named no
// field that was seen. It may name one all the same, as inside a type that is used twice.
func (s *tagSearch) compareUnmatched(newTags map[string][]string) {
	for _, old := range s.before {
		if old.matched || !s.budget.Spend(len(old.tags)*len(newTags[old.path])) {
			continue
		}
		kept := func(tag string) bool { return slices.Contains(newTags[old.path], tag) }
		s.warn(phrase.Clip(old.path, maxPath), compat.Position{}, slices.DeleteFunc(slices.Clone(old.tags), kept))
	}
}

func (s *tagSearch) warn(path string, at compat.Position, lost []string) {
	if len(lost) == 0 {
		return
	}
	noun := "tag"
	if len(lost) > 1 {
		noun = "tags"
	}
	s.warnings = append(s.warnings, compat.Warning{
		ID:       tagRemoved.ID,
		Version:  s.version,
		Path:     path,
		Position: at,
		Message: fmt.Sprintf("%s loses the %s %.200s, which it has in version %d, so rules that go by tags may no longer apply to it.",
			path, noun, phrase.List(lost, "and"), s.version),
	})
}

// tagsOf lists the tags that apply to a field: its own, those from the metadata, and those of its type.
func (s *tagSearch) tagsOf(m diff.Member, at *fieldpath.Path, paths []tagPath) []typeTag {
	var all []typeTag
	add := func(on *compat.Type, tags []string) {
		s.budget.Spend(len(tags))
		for _, tag := range tags {
			all = append(all, typeTag{on: on, tag: tag})
		}
	}
	add(nil, m.Tags)
	if m.Owner != nil && len(paths) > 0 {
		// The field's full name has one form in Avro and Protobuf, and another in JSON Schema.
		fullNames := []string{m.Owner.Name + "." + m.Name, "$." + at.String()}
		for i := 0; i < len(paths) && s.budget.Spend(1+len(paths[i].path)/8); i++ {
			if slices.ContainsFunc(fullNames, paths[i].covers) {
				paths[i].matched = true
				add(nil, paths[i].tags)
			}
		}
	}
	for _, t := range append([]*compat.Type{m.Type}, m.Type.Branches...) {
		add(t, t.Tags)
		if t.Element != nil {
			add(t.Element, t.Element.Tags)
		}
	}
	return all
}
