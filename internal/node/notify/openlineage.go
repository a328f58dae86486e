package notify

import (
	"time"

	"github.com/schemaregistry/schema-registry/compat"
)

// The part of OpenLineage 2-0-2 that the registry sends.

const (
	lineageProducer = "https://github.com/schemaregistry/schema-registry"
	lineageSpec     = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/"

	// Bounds on one schema facet. A shape is a graph, and may have far more paths than fields.
	maxFacetFields = 1000
	maxFacetDepth  = 10
	maxFacetText   = 250
)

type runEvent struct {
	EventType string    `json:"eventType"`
	EventTime time.Time `json:"eventTime"`
	Producer  string    `json:"producer"`
	SchemaURL string    `json:"schemaURL"`
	Run       run       `json:"run"`
	Job       lineageID `json:"job"`
	Inputs    []dataset `json:"inputs"`
	Outputs   []dataset `json:"outputs"`
}

// lineageID names a job or a dataset.
type lineageID struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

type run struct {
	RunID  string    `json:"runId"`
	Facets runFacets `json:"facets"`
}

type runFacets struct {
	Error *errorFacet `json:"errorMessage,omitzero"`
	Event *eventFacet `json:"schemaRegistry_event,omitzero"`
}

type dataset struct {
	lineageID
	Facets datasetFacets `json:"facets"`
}

type datasetFacets struct {
	Schema  *schemaFacet  `json:"schema,omitzero"`
	Version *versionFacet `json:"version,omitzero"`
}

type facet struct {
	Producer  string `json:"_producer"`
	SchemaURL string `json:"_schemaURL"`
	// Deleted has a catalog forget the facet that it was sent before.
	Deleted bool `json:"_deleted,omitzero"`
}

func standardFacet(version, name string) facet {
	url := "https://openlineage.io/spec/facets/" + version + "/" + name + ".json#/$defs/" + name
	return facet{Producer: lineageProducer, SchemaURL: url}
}

// eventFacet is our own. It has the event in words.
type eventFacet struct {
	facet
	Type  string   `json:"type"`
	Lines []string `json:"lines"`
}

type errorFacet struct {
	facet
	Message  string `json:"message"`
	Language string `json:"programmingLanguage"`
}

type versionFacet struct {
	facet
	Version string `json:"datasetVersion"`
}

type schemaFacet struct {
	facet
	Fields []facetField `json:"fields"`
}

type facetField struct {
	Name        string       `json:"name"`
	Type        string       `json:"type"`
	Description string       `json:"description,omitempty"`
	Fields      []facetField `json:"fields,omitempty"`
}

// facetFields lists a schema's fields with those nested in them, and reports whether that is
// all. It goes breadth first, so that the bounds cost the deepest fields.
func facetFields(schema compat.Schema) (fields []facetField, complete bool) {
	description := compat.Describe(schema)
	if len(description.Roots) == 0 {
		return nil, !description.Incomplete
	}
	root := description.Roots[0]
	if recordIn(root) == nil {
		return []facetField{{Name: "value", Type: shorten(root.Label, maxFacetText)}}, !description.Incomplete
	}

	complete = !description.Incomplete
	room := maxFacetFields
	queue := []*nesting{{record: recordIn(root), into: &fields}}
	for i := 0; i < len(queue); i++ {
		next := queue[i]
		if next.depth == maxFacetDepth {
			return fields, false
		}
		listed := next.record.Fields[:min(len(next.record.Fields), room)]
		complete = complete && len(listed) == len(next.record.Fields)
		room -= len(listed)
		*next.into = make([]facetField, len(listed))
		for j, field := range listed {
			shown := &(*next.into)[j]
			shown.Name = shorten(field.Name, maxFacetText)
			shown.Type = shorten(field.Type.Label, maxFacetText)
			shown.Description = shorten(field.Doc, maxFacetText)
			if record := recordIn(field.Type); record != nil && !next.isWithin(record) {
				queue = append(queue, &nesting{record: record, into: &shown.Fields, outer: next, depth: next.depth + 1})
			}
		}
	}
	return fields, complete
}

// nesting is a record at one place in a schema.
type nesting struct {
	record *compat.Type
	into   *[]facetField
	outer  *nesting
	depth  int
}

// isWithin reports whether a record encloses this place, as a recursive one does.
func (n *nesting) isWithin(record *compat.Type) bool {
	return n != nil && (n.record == record || n.outer.isWithin(record))
}

// recordIn is the record that a type holds, looking through lists, maps and unions with null.
// It is nil if there is no record, or a choice of several types.
func recordIn(t *compat.Type) *compat.Type {
	for range maxFacetDepth { // In JSON Schema, a list can be its own element.
		switch {
		case t == nil || t.Kind == compat.KindRecord:
			return t
		case t.Kind != compat.KindUnion:
			t = t.Element
		case len(t.Branches) == 2 && t.Branches[0].Kind == compat.KindNull:
			t = t.Branches[1]
		case len(t.Branches) == 2 && t.Branches[1].Kind == compat.KindNull:
			t = t.Branches[0]
		default:
			return nil
		}
	}
	return nil
}
