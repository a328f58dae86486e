package check

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

// tagCheck gives the check for tags that the previous version has and the new one lacks. A
// field that goes takes its tags with it, and a tag may move between the text and the metadata.
func tagCheck(previous compat.Version, previousMetadata, metadata *model.Metadata) Check {
	oldTags := metadataTags(previousMetadata)
	newTags := metadataTags(cmp.Or(metadata, previousMetadata)) // A schema without metadata inherits it.
	run := func(_ context.Context, schema compat.Schema, budget *compat.Budget) (Result, error) {
		search := tagSearch{
			version:  previous.Number,
			before:   tagPathsOf(oldTags),
			after:    tagPathsOf(newTags),
			budget:   budget,
			reported: map[typeTag]bool{},
		}
		for _, pair := range pairFields(shapeOf(previous.Schema), shapeOf(schema), budget) {
			search.compare(pair)
		}
		search.compareUnmatched(newTags)
		return Result{Warnings: search.warnings}, budget.Err()
	}
	key := fmt.Sprintf("tags %q %q", oldTags, newTags)
	return Check{Key: key, Advisory: true, Rules: []compat.Rule{tagRemoved}, Run: run}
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
func (s *tagSearch) compare(pair fieldPair) {
	if pair.before.Field == nil {
		return
	}
	had := s.tagsOf(pair.before, s.before)
	if len(had) == 0 || pair.after.Field == nil {
		return
	}
	accountedFor := map[string]bool{}
	for _, has := range s.tagsOf(pair.after, s.after) {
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
	s.warn(pair.after.path(), pair.after.Position, lost)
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
func (s *tagSearch) tagsOf(m member, paths []tagPath) []typeTag {
	var all []typeTag
	add := func(on *compat.Type, tags []string) {
		s.budget.Spend(len(tags))
		for _, tag := range tags {
			all = append(all, typeTag{on: on, tag: tag})
		}
	}
	add(nil, m.Tags)
	for i, p := range paths {
		if m.owner == nil || !s.budget.Spend(1+len(p.path)/8) {
			break
		}
		if slices.ContainsFunc(m.fullNames(), p.covers) {
			paths[i].matched = true
			add(nil, p.tags)
		}
	}
	for _, branch := range branchesOf(m.Type) {
		add(branch, branch.Tags)
		if branch.Element != nil {
			add(branch.Element, branch.Element.Tags)
		}
	}
	if m.Type.Kind == compat.KindUnion {
		add(m.Type, m.Type.Tags)
	}
	return all
}

// fullNames lists what clients match the metadata's paths against: the record's full name and
// the field's in Avro and Protobuf, and the path from the root "$" in JSON Schema.
func (m member) fullNames() []string {
	return []string{m.owner.Name + "." + m.Name, "$" + m.fromRoot}
}
