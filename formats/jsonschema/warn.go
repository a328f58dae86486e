package jsonschema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/foreign"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/example"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/meaning"
)

// maxWarnings bounds the warnings of one kind of check.
const maxWarnings = 20

// Warn does not list the known holes in the rules one by one. It searches for
// records that break, and names the hole after what the reader objects to. So
// every warning but those about formats and ignored keywords has its example.
func (s *schema) Warn(c compat.Comparison) ([]compat.Warning, error) {
	if foreign.Is(s, c) {
		return nil, nil
	}
	old, _ := s.counterpart(c)
	if old == nil {
		return nil, nil
	}
	st, err := s.study(old, c)
	if err != nil {
		return nil, err
	}
	w := warner{study: st, locator: s.locator(), refusedFor: map[blame]bool{}}
	w.sideBySide(st.writer, st.reader, nil, map[[2]*meaning.Schema]bool{})
	// Where findings were left out, what they are about would pass for warnings.
	if len(st.faults) >= diff.MaxFaults || st.search.Same(st.writer, st.reader) {
		return w.warnings, nil
	}
	st.each(nil, 2*searchSteps, func(record meaning.Value, violations []meaning.Violation) bool {
		for _, v := range violations {
			w.consider(record, v)
		}
		return len(w.suspects) < maxWarnings
	})
	for _, suspect := range w.suspects {
		if !w.refusedFor[suspect.blame] {
			w.warnings = append(w.warnings, suspect.Warning)
		}
	}
	return w.warnings, c.Budget.Err()
}

type warner struct {
	*study
	locator  *jsontree.Locator
	warnings []compat.Warning
	// suspects become warnings unless their keyword turns out to have a finding, at
	// any of its uses.
	suspects   []suspect
	refusedFor map[blame]bool
}

type suspect struct {
	blame
	compat.Warning
}

// blame is a keyword of the reader. In a shared schema it gets one warning.
type blame struct {
	schema        *meaning.Schema
	keyword, name string
}

func (w *warner) consider(record meaning.Value, v meaning.Violation) {
	culprit := blame{v.Schema(), v.Keyword, v.Name}
	w.refusedFor[culprit] = w.refusedFor[culprit] || w.refused(v)
	if w.refusedFor[culprit] || slices.ContainsFunc(w.suspects, func(s suspect) bool { return s.blame == culprit }) {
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
	w.suspects = append(w.suspects, suspect{culprit, compat.Warning{
		ID:       w.classify(v).ID,
		Path:     fieldAt(w.rootName(), location, false),
		Position: w.position(v),
		Message:  fmt.Sprintf("The rules pass this change, but %s rejects a record that %s allows: %s.", reader, writer, proven.Rejection),
		Example:  proven,
	}})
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
			route = append(route, meaning.Hop{Schema: s, Moves: true})
		}
	}
	return route
}

// classify names the hole in the rules that a violation slipped through.
func (w *warner) classify(v meaning.Violation) *compat.Rule {
	location := v.Location()
	written := follow(w.writer, location)
	last, depth := written[len(written)-1].Schema, len(meaning.Violation{Route: written}.Location())
	declared := depth == len(location)
	switch {
	case passes(v, "then", "else"):
		return conditionChanged
	case passes(v, "propertyNames"):
		return propertyNames
	case chained(v.Route) || chained(written):
		return refChain
	case passes(v, "patternProperties") || !declared && len(last.Patterns) > 0:
		return patternProperties
	case w.Lenient && v.Keyword != "required" && (passes(v, "additionalProperties", "unevaluatedProperties") || !declared && !location[depth].InArray):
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
	case v.Keyword == "type" && declared && (last.Types == meaning.Any || last.Site.Get("connect.type").Exists()):
		return typeAdded
	}
	return recordRejected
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
