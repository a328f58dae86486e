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

// sideBySide finds the changes that no record proves, because a validator need
// not assert the keyword.
func (w *warner) sideBySide(writer, reader *meaning.Schema, trail []diff.Step, seen map[[2]*meaning.Schema]bool) {
	const maxTrail = 100
	if writer == nil || reader == nil || seen[[2]*meaning.Schema{writer, reader}] || len(trail) > maxTrail ||
		len(w.warnings) == maxWarnings || !w.Budget.Spend(1+len(reader.Names)/4) {
		return
	}
	seen[[2]*meaning.Schema{writer, reader}] = true
	down := func(way diff.Way, name string, writer, reader *meaning.Schema) {
		w.sideBySide(writer, reader, append(trail, diff.Step{Way: way, Name: name}), seen)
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
		if kin := kinOf(branch, reads); kin != nil && w.Budget.Spend(len(reads)) {
			down(diff.Branch, "", branch, kin)
		}
	}
}

func targetOf(s *meaning.Schema) *meaning.Schema {
	if s.Ref != nil {
		return s.Ref
	}
	return s
}

func branchesOf(s *meaning.Schema) []*meaning.Schema {
	const most = 64
	if branches := slices.Concat(s.AllOf, s.AnyOf, s.OneOf); len(branches) > 0 {
		return branches[:min(len(branches), most)]
	}
	return []*meaning.Schema{s}
}

// kinOf finds the branch that has the same $ref, or else the only one of the
// same type.
func kinOf(branch *meaning.Schema, others []*meaning.Schema) *meaning.Schema {
	ref := branch.Site.Get("$ref").Str()
	if i := slices.IndexFunc(others, func(s *meaning.Schema) bool { return ref != "" && s.Site.Get("$ref").Str() == ref }); i >= 0 {
		return others[i]
	}
	kin := slices.DeleteFunc(slices.Clone(others), func(s *meaning.Schema) bool { return targetOf(s).Types&targetOf(branch).Types == 0 })
	if len(kin) != 1 {
		return nil
	}
	return kin[0]
}

func (w *warner) unasserted(writer, reader *meaning.Schema, trail []diff.Step) {
	_, newer := roles(w.Direction, writer, reader)
	add := func(rule *compat.Rule, keyword, message string) {
		warning := compat.Warning{ID: rule.ID, Path: diff.FieldOf(w.rootName(), trail), Message: message}
		if site := newer.Site; site.Exists() && site.Document.Main {
			warning.Position = w.locator.Position(max(site.Key(keyword).Start(), site.Start()))
		}
		w.warnings = append(w.warnings, warning)
	}
	wrote, reads := roles(w.Direction, "the old schema", "the new schema")
	if reader.Format != "" && reader.Format != writer.Format && writer.Types&reader.Types&meaning.String != 0 &&
		writer.Enum == nil && len(writer.InPlace()) == 0 {
		add(formatChanged, "format", fmt.Sprintf(
			"Only %s has the format %.40q, so a consumer that asserts formats may reject strings that %s allows.", reads, reader.Format, wrote))
	}
	for _, keyword := range ignoredKeywords(reader.Site) {
		if reader.Site.Get(keyword).String() != writer.Site.Get(keyword).String() {
			add(keywordIgnored, keyword, fmt.Sprintf("The change to %s is not checked, because %s is of a draft without that keyword.", keyword, reads))
		}
	}
}

// ignoredKeywords lists what a schema has from another draft than its own.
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
