package jsonschema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/meaning"
)

// walkUnasserted walks the writer and the reader together, and warns about changed
// keywords that a validator need not assert. No record can be an example of those, so
// the search would miss them.
func (w *warner) walkUnasserted(writer, reader *meaning.Schema, trail []diff.Step, seen map[[2]*meaning.Schema]bool) {
	const maxTrail = 100
	pair := [2]*meaning.Schema{writer, reader}
	if writer == nil || reader == nil || seen[pair] {
		return
	}
	overLimit := len(trail) > maxTrail || len(w.warnings) == maxWarnings
	if overLimit || !w.Budget.Spend(1+len(reader.Names)/4) {
		return
	}
	seen[pair] = true
	down := func(way diff.Way, name string, writer, reader *meaning.Schema) {
		w.walkUnasserted(writer, reader, append(trail, diff.Step{Way: way, Name: name}), seen)
	}
	if writer.Ref != nil || reader.Ref != nil {
		down(diff.Branch, "", targetOf(writer), targetOf(reader))
		return
	}
	w.unasserted(writer, reader, trail)
	for _, name := range reader.Names {
		down(diff.Property, name, writer.Properties[name], reader.Properties[name])
	}
	for i := range min(len(writer.Prefix), len(reader.Prefix)) {
		down(diff.Item, fmt.Sprint(i), writer.Prefix[i], reader.Prefix[i])
	}
	down(diff.Element, "", writer.Items, reader.Items)
	down(diff.Other, "additionalProperties", writer.Additional, reader.Additional)
	wrote, reads := branchesOf(writer), branchesOf(reader)
	for _, branch := range wrote {
		if match := matchingBranch(branch, reads); match != nil && w.Budget.Spend(len(reads)) {
			down(diff.Branch, "", branch, match)
		}
	}
}

// targetOf returns what a schema's $ref points at, or the schema itself if it has
// none.
func targetOf(s *meaning.Schema) *meaning.Schema {
	if s.Ref != nil {
		return s.Ref
	}
	return s
}

// branchesOf returns the first branches of a union or an allOf. Any other schema is
// its own only branch.
func branchesOf(s *meaning.Schema) []*meaning.Schema {
	const most = 64
	if branches := slices.Concat(s.AllOf, s.AnyOf, s.OneOf); len(branches) > 0 {
		return branches[:min(len(branches), most)]
	}
	return []*meaning.Schema{s}
}

// matchingBranch returns the branch among others that has the same $ref as the given one, or
// else the only one of the same type, or nil.
func matchingBranch(branch *meaning.Schema, others []*meaning.Schema) *meaning.Schema {
	ref := branch.Site.Get("$ref").Str()
	var sameType []*meaning.Schema
	for _, other := range others {
		if ref != "" && other.Site.Get("$ref").Str() == ref {
			return other
		}
		if targetOf(other).Types&targetOf(branch).Types != 0 {
			sameType = append(sameType, other)
		}
	}
	if len(sameType) != 1 {
		return nil
	}
	return sameType[0]
}

// unasserted warns about one pair of schemas: a format that only the reader has, a
// changed unit, and changes to keywords that the reader's draft ignores.
func (w *warner) unasserted(writer, reader *meaning.Schema, trail []diff.Step) {
	older, newer := roles(w.Direction, writer, reader)
	add := func(rule *compat.Rule, keyword, message string) {
		warning := compat.Warning{ID: rule.ID, Path: diff.FieldOf(w.rootName(), trail), Message: message}
		if site := newer.Site; site.Exists() && site.Document.Main {
			warning.Position = w.locator.Position(max(site.Key(keyword).Start(), site.Start()))
		}
		w.warnings = append(w.warnings, warning)
	}
	wrote, reads := roles(w.Direction, "the old schema", "the new schema")
	formatDiffers := reader.Format != "" && reader.Format != writer.Format
	bothAllowStrings := writer.Types&reader.Types&meaning.String != 0
	// An enum or a subschema may already keep the writer's strings within the format.
	if formatDiffers && bothAllowStrings && writer.Enum == nil && len(writer.InPlace()) == 0 {
		add(formatChanged, "format", fmt.Sprintf(
			"Only %s has the format %.40q, so a consumer that asserts formats may reject strings that %s allows.",
			reads, reader.Format, wrote))
	}
	if was, is := timeUnitOf(older.Site), timeUnitOf(newer.Site); was != "" && is != "" && was != is {
		add(unitChanged, "title", fmt.Sprintf(
			"The old schema counts %s and the new schema %s, so the same number is read as another time.", was, is))
	}
	if was, is := scaleOf(older.Site), scaleOf(newer.Site); was != "" && is != "" && was != is {
		add(scaleChanged, "connect.parameters", fmt.Sprintf(
			"The decimal's scale changes from %.20s to %.20s, so the same base64 digits are read as another number.", was, is))
	}
	for _, keyword := range ignoredKeywords(reader.Site) {
		if reader.Site.Get(keyword).String() != writer.Site.Get(keyword).String() {
			add(keywordIgnored, keyword, fmt.Sprintf(
				"The change to %s is not checked, because %s is of a draft without that keyword.", keyword, reads))
		}
	}
}

// ignoredKeywords lists the keywords of a schema that belong to another draft than its
// own, and that Confluent therefore does not compare.
func ignoredKeywords(site document.Site) (keywords []string) {
	for keyword := range site.Members() {
		known := meaning.Asserts(keyword, document.Draft7) || meaning.Asserts(keyword, document.Draft2020)
		compared := strings.HasSuffix(keyword, "Contains") || keyword == "prefixItems" && site.Draft().Modern()
		if known && !compared && !meaning.Asserts(keyword, site.Draft()) {
			keywords = append(keywords, keyword)
		}
	}
	return keywords
}
