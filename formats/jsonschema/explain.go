package jsonschema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/foreign"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/example"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/meaning"
)

// Explain returns the findings of Compare, each with its field, its cause and, if the
// search finds one, an example record that the reader rejects.
func (s *schema) Explain(c compat.Comparison) ([]compat.Finding, error) {
	if foreign.Is(s, c) {
		return foreign.Findings(s, c), nil
	}
	// Most changes are compatible, and the plain comparison is much cheaper than an
	// analysis.
	findings, err := s.Compare(c)
	old, valid := s.counterpart(c)
	if len(findings) == 0 || !valid {
		return findings, err
	}
	a, err := s.analyze(old, c)
	if err != nil {
		return nil, err
	}
	findings = s.findings(a.diffs, c.Direction)
	locator := s.locator()
	for i := range findings {
		cause := a.explain(&findings[i], a.diffs[i].Roots())
		findings[i].Position = locator.Position(a.offsetOf(cause))
	}
	// A rule may point at another place than the change that breaks records. If no finding
	// has an example, the first one gets any record that the reader rejects.
	hasExample := slices.ContainsFunc(findings, func(f compat.Finding) bool { return f.Example != nil })
	if len(findings) > 0 && !hasExample {
		findings[0].Example = a.find(nil, func(meaning.Violation) bool { return true })
		if findings[0].Example != nil {
			findings[0].Precaution = false
		}
	}
	return findings, c.Budget.Err()
}

// explain fills in a finding's field, cause and example, and returns the cause that it
// chose: the first one that has an example, or else the first of all.
func (a *analysis) explain(finding *compat.Finding, causes []*diff.Finding) *diff.Finding {
	chosen := causes[0]
	a.search.Incomplete = len(causes) > maxCauses
	for _, cause := range causes[:min(len(causes), maxCauses)] {
		route := routeOf(cause)
		finding.Example = a.find(route, func(v meaning.Violation) bool { return demonstrates(v, cause, route) })
		if finding.Example != nil {
			chosen = cause
			break
		}
		// The search tries only a few strings, so finding none does not show that a changed
		// pattern is safe.
		a.search.Incomplete = a.search.Incomplete || cause.Rule.Keyword == "pattern"
	}
	finding.Field = chosen.Field(a.rootName())
	container := subjectOf(diff.FieldOf(a.rootName(), chosen.Trail))
	finding.Cause = fmt.Sprintf("In %s, %s.", container, messageOf(chosen, a.Direction))
	if advice := a.waysOut(chosen); advice != "" {
		finding.Cause = strings.TrimSuffix(finding.Cause, ".") + "; " + advice + "."
	}
	// Only a complete search without a result suggests that no record breaks.
	finding.Precaution = finding.Example == nil && !a.search.Incomplete
	return chosen
}

// waysOut names the remedies for a finding about an open object, or returns "" for any
// other. These findings surprise users most, and a setting or a new subject often serves
// them better than any edit.
func (a *analysis) waysOut(f *diff.Finding) string {
	const closedSubject = `start a subject whose objects have "additionalProperties": false, ` +
		"where optional properties can be added freely"
	newReads := a.Direction != compat.OldReadsNew
	required := f.Rule == diff.RequiredAddedToOpen
	switch {
	case newReads && f.Rule == diff.Properties.Rest.Removed:
		return "to close the object, set compatibilityPolicy to LENIENT if no producer writes undeclared properties, " +
			"or start a new subject"
	case !f.AddsToOpenObject():
		return ""
	case !newReads && required:
		return "keep it declared and required"
	case !newReads:
		return "keep it declared, or set compatibilityPolicy to LENIENT if no producer will reuse the name"
	case required && a.Lenient:
		return "make it optional"
	case required:
		return "make it optional and set compatibilityPolicy to LENIENT if no producer uses the name, or " + closedSubject
	}
	return "set compatibilityPolicy to LENIENT if no producer uses the name, or " + closedSubject
}

// subjectOf names a field in a sentence, where the root is "the record".
func subjectOf(field string) string {
	if field == diff.RootField {
		return "the record"
	}
	return field
}

// offsetOf returns the offset of a finding in the new text: that of its keyword or
// property if the text has it, and otherwise that of the nearest schema.
func (a *analysis) offsetOf(f *diff.Finding) int {
	n := nearest(f, a.Direction)
	if _, own := roles(a.Direction, f.Writer, f.Reader); own.Offset >= 0 {
		site := a.traced.Sites[own]
		if key := site.Key(f.Rule.Keyword); key.Exists() && f.Rule.Keyword != "" {
			return key.Start()
		}
		if key := site.Get("properties").Key(f.Name); key.Exists() && f.Member {
			return key.Start()
		}
	}
	return int(n.Offset)
}

// routeOf returns the keys that lead to the part of a record that a finding is about.
func routeOf(f *diff.Finding) []example.Key {
	var route []example.Key
	for _, step := range f.Trail {
		switch step.Way {
		case diff.Property, diff.Item:
			route = append(route, example.Key{Name: step.Name})
		case diff.Element, diff.Other:
			route = append(route, example.Key{Any: true})
		}
	}
	// A rule with a keyword, such as required, fails at the object. Others fail at the
	// member.
	if f.Member && f.Rule.Keyword == "" {
		route = append(route, example.Key{Name: f.Name})
	}
	return route
}

// demonstrates reports whether a violation is an example of a finding: it lies at the
// finding's route and fails the finding's keyword.
func demonstrates(v meaning.Violation, f *diff.Finding, route []example.Key) bool {
	location := v.Location()
	if !startsWith(location, route) {
		return false
	}
	switch keyword := f.Rule.Keyword; keyword {
	case "": // The rule is about the whole schema, so any violation in it will do.
		return true
	case "required", "dependentRequired":
		return v.Keyword == keyword && len(location) == len(route) && (v.Name == f.Name || v.On == f.Name)
	case "dependentSchemas":
		return passesThrough(v, keyword)
	case "items", "additionalItems", "unevaluatedItems", "additionalProperties", "unevaluatedProperties":
		// The violation must lie in a member that "properties" does not declare.
		return len(location) > len(route) && location[len(route)].Keyword != "properties"
	}
	// Inside a union, the failed keyword may show only as a union without a matching
	// branch.
	failsUnion := v.Keyword == "anyOf" || v.Keyword == "oneOf"
	return len(location) == len(route) && (v.Keyword == f.Rule.Keyword || failsUnion)
}

// startsWith reports whether a location in a record lies at or below the end of a
// route.
func startsWith(location []meaning.Hop, route []example.Key) bool {
	matches := func(key example.Key, hop meaning.Hop) bool { return key.Matches(hop.Member) }
	return len(location) >= len(route) && slices.EqualFunc(route, location[:len(route)], matches)
}

// passesThrough reports whether the route to a violation leads through one of the keywords.
func passesThrough(v meaning.Violation, keywords ...string) bool {
	return slices.ContainsFunc(v.Route, func(hop meaning.Hop) bool { return slices.Contains(keywords, hop.Keyword) })
}
