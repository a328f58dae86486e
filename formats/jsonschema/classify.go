package jsonschema

import (
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/meaning"
)

// follow returns the schemas on the way to a location in a record. It follows only
// $ref, properties and items, so the route may end before the location does.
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

// classify returns the warning that names the gap in Confluent's rules through which a
// violation passed. The first case that applies wins.
func (w *warner) classify(v meaning.Violation) *compat.Rule {
	location := v.Location()
	written := follow(w.writer, location)
	last := written[len(written)-1].Schema
	depth := len(meaning.Violation{Route: written}.Location())
	// declared is set if the writer has a schema for the very value that fails.
	declared := depth == len(location)
	undeclaredByReader := passesThrough(v, "additionalProperties", "unevaluatedProperties")
	inUnion := passesThrough(v, "anyOf", "oneOf") || strings.HasSuffix(v.Keyword, "Of")
	switch {
	case passesThrough(v, "then", "else"):
		return conditionChanged
	case passesThrough(v, "propertyNames"):
		return propertyNames
	case chained(v.Route) || chained(written):
		return refChain
	case passesThrough(v, "patternProperties") || !declared && len(last.Patterns) > 0:
		return patternProperties
	case w.Lenient && v.Keyword == "false" && undeclaredByReader:
		return lenientAccept
	case passesThrough(v, "unevaluatedProperties", "unevaluatedItems"):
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
	case strings.HasSuffix(v.Keyword, "imum"): // minimum, maximum and their exclusive forms
		return boundUnchecked
	case inUnion && (w.writer.Site.Draft().Modern() || w.reader.Site.Draft().Modern()):
		return branchSpliced
	case v.Keyword == "type" && declared && (last.Types == meaning.Any || last.Site.Get("connect.type").Exists()):
		return typeAdded
	}
	return recordRejected
}

// lenientAllows reports whether a violation lies in a property that the record's writer
// does not declare. The LENIENT policy is chosen to trust that no record has one.
func (w *warner) lenientAllows(record meaning.Value, v meaning.Violation) bool {
	schemas, value := []*meaning.Schema{w.writer}, record
	for _, hop := range v.Location() {
		// These rules are the same under both policies.
		if hop.Keyword == "propertyNames" || hop.Keyword == "patternProperties" {
			return false
		}
		schemas = w.search.Declarations(schemas, value, hop)
		if len(schemas) == 0 && !hop.InArray {
			return true
		}
		value = value.At(hop)
	}
	return false
}

// chained reports whether a route follows two $refs in a row.
func chained(route []meaning.Hop) bool {
	for i := 1; i < len(route); i++ {
		if route[i-1].Keyword == "$ref" && route[i].Keyword == "$ref" {
			return true
		}
	}
	return false
}

// recurs reports whether a route visits a schema twice.
func recurs(route []meaning.Hop) bool {
	seen := map[*meaning.Schema]bool{}
	for _, hop := range route {
		seen[hop.Schema] = true
	}
	return len(seen) < len(route)
}
