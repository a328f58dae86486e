package jsonschema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/example"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/meaning"
)

// maxWarnings bounds the warnings of one kind of check.
const maxWarnings = 20

// Warn does not list the known holes in the rules one by one. It searches for
// records that break, and names the hole after what the reader objects to. So
// every warning but those about formats and ignored keywords has its example.
func (s *schema) Warn(c compat.Comparison) ([]compat.Warning, error) {
	old, _ := s.counterpart(c)
	if old == nil {
		return nil, nil
	}
	st, err := s.study(old, c)
	if err != nil {
		return nil, err
	}
	w := warner{study: st, locator: s.locator()}
	w.sideBySide(st.writer, st.reader, nil, map[[2]*meaning.Schema]bool{})
	if st.search.Same(st.writer, st.reader) {
		return w.warnings, nil
	}
	st.each(nil, 2*searchSteps, func(record meaning.Value, violations []meaning.Violation) bool {
		for _, v := range violations {
			w.consider(record, v)
		}
		return len(w.warnings) < maxWarnings
	})
	return w.warnings, c.Budget.Err()
}

type warner struct {
	*study
	locator  *jsontree.Locator
	warnings []compat.Warning
	// blamed holds the reader's keywords that have a warning. A shared or recursive
	// schema gets one, at its first use.
	blamed []blame
}

type blame struct {
	schema        *meaning.Schema
	keyword, name string
}

func (w *warner) consider(record meaning.Value, v meaning.Violation) {
	culprit := blame{v.Schema(), v.Keyword, v.Name}
	if slices.Contains(w.blamed, culprit) || w.refused(v) {
		return
	}
	proven := w.prove(record, v)
	if proven == nil {
		return
	}
	location := v.Location()
	if v.Keyword == "required" {
		location = append(location, meaning.Hop{Member: v.Name})
	}
	writer, reader := roles(w.Direction, "the old schema", "the new schema")
	w.blamed = append(w.blamed, culprit)
	w.warnings = append(w.warnings, compat.Warning{
		ID:       w.classify(v).ID,
		Path:     fieldAt(w.rootName(), location, false),
		Position: w.position(v),
		Message:  fmt.Sprintf("The rules pass this change, but %s rejects a record that %s allows: %s.", reader, writer, proven.Rejection),
		Example:  proven,
	})
}

// refused reports whether a finding already accounts for a violation.
func (w *warner) refused(v meaning.Violation) bool {
	for i := 0; i < len(w.faults) && w.search.Spend(len(v.Route)); i++ {
		for _, f := range append(w.faults[i].Roots(), &w.faults[i]) {
			route := routeOf(f)
			if shows(v, f, route) || f.Member && startsWith(v.Location(), append(route, example.Key{Name: f.Name})) {
				return true
			}
		}
	}
	return false
}

// position is the keyword at fault if the new schema reads, and otherwise the
// part of the new schema that allows the value.
func (w *warner) position(v meaning.Violation) compat.Position {
	route := v.Route
	if w.Direction == compat.OldReadsNew {
		route = follow(w.writer, v.Location())
	}
	for i, hop := range slices.Backward(route) {
		if site := hop.Schema.Site; site.Exists() && site.Document.Main {
			if key := site.Key(v.Keyword); key.Exists() && i == len(route)-1 {
				return w.locator.Position(key.Start())
			}
			return w.locator.Position(site.Start())
		}
	}
	return compat.Position{}
}

// follow goes down to a place in a record for as long as the way is plain.
func follow(root *meaning.Schema, location []meaning.Hop) []meaning.Hop {
	const maxRefs = 8
	route := []meaning.Hop{{Schema: root}}
	for s := root; s != nil; location = location[1:] {
		for range maxRefs {
			if s.Ref != nil && s.Properties == nil {
				s = s.Ref
				route = append(route, meaning.Hop{Keyword: "$ref", Schema: s})
			}
		}
		if len(location) == 0 {
			break
		}
		if hop := location[0]; hop.InArray {
			s = s.Items
		} else {
			s = s.Properties[hop.Member]
		}
		if s != nil {
			route = append(route, meaning.Hop{Schema: s})
		}
	}
	return route
}

// classify names the hole in the rules that a violation slipped through.
func (w *warner) classify(v meaning.Violation) *compat.Rule {
	written := follow(w.writer, v.Location())
	switch {
	case passes(v, "then", "else"):
		return conditionChanged
	case passes(v, "propertyNames"):
		return propertyNames
	case chained(v.Route) || chained(written):
		return refChain
	case passes(v, "patternProperties"):
		return patternProperties
	case w.Lenient && v.Keyword != "required" && w.strictRefuses(v):
		return lenientAccept
	case passes(v, "unevaluatedProperties", "unevaluatedItems"):
		return unevaluatedUnchecked
	case v.Overlap:
		return oneOfOverlap
	case strings.HasSuffix(v.Keyword, "Contains"):
		return containsChanged
	case v.Keyword == "required":
		return requiredUnchecked
	case recurs(v.Route) || recurs(written):
		return recursionUnchecked
	case v.Keyword == "multipleOf":
		return stepTruncated
	case strings.HasSuffix(v.Keyword, "imum"):
		return boundUnchecked
	case (passes(v, "anyOf", "oneOf") || strings.HasSuffix(v.Keyword, "Of")) && (w.writer.Site.Draft().Modern() || w.reader.Site.Draft().Modern()):
		return branchSpliced
	case v.Keyword == "type":
		return typeAdded
	}
	return recordRejected
}

// strictRefuses reports whether a violation is about a property that only one
// side declares.
func (w *warner) strictRefuses(v meaning.Violation) bool {
	location := v.Location()
	moves := 0
	for _, hop := range follow(w.writer, location)[1:] {
		if hop.Keyword != "$ref" {
			moves++
		}
	}
	return passes(v, "additionalProperties", "unevaluatedProperties") || moves < len(location) && !location[moves].InArray
}

func chained(route []meaning.Hop) bool {
	for i := 1; i < len(route); i++ {
		if route[i-1].Keyword == "$ref" && route[i].Keyword == "$ref" {
			return true
		}
	}
	return false
}

func recurs(route []meaning.Hop) bool {
	seen := map[*meaning.Schema]bool{}
	for _, hop := range route {
		seen[hop.Schema] = true
	}
	return len(seen) < len(route)
}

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
		if known && !meaning.Asserts(keyword, site.Draft()) && (keyword != "prefixItems" || !site.Draft().Modern()) {
			keywords = append(keywords, keyword)
		}
	}
	return keywords
}
