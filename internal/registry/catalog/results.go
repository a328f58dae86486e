package catalog

import (
	"time"

	"github.com/schemaregistry/schema-registry/internal/model"
)

// SearchPage is one page of a search.
type SearchPage struct {
	Hits []Hit `json:"hits"`
	// Cursor is the "after" of the next page, if More is set. A page may be short
	// or empty even so, since one request searches only so many schemas.
	Cursor string `json:"cursor"`
	More   bool   `json:"more"`
}

// Hit is a version that a search found: a subject's latest, or an id's holder.
type Hit struct {
	model.SubjectVersion
	ID      int32     `json:"id"`
	Type    string    `json:"schemaType"`
	Time    time.Time `json:"time"`
	Deleted bool      `json:"deleted,omitzero"`
	// Fields and Tags are the first few that matched.
	Fields []string `json:"fields,omitempty"`
	Tags   []string `json:"tags,omitempty"`
}

// FieldList lists the records of a schema, each once, the root first.
type FieldList struct {
	// Root is the type of the whole schema, in the format's own words.
	Root string `json:"root"`
	// Members are what the root leads to.
	Members Members  `json:"members"`
	Records []Record `json:"records"`
	// Truncated is set if there are more fields than one answer holds.
	Truncated bool `json:"truncated,omitzero"`
}

// Record is a type with fields.
type Record struct {
	// Name is the type's, or for one without a name the path that leads to it.
	Name string   `json:"name"`
	Doc  string   `json:"doc,omitempty"`
	Tags []string `json:"tags,omitempty"`
	// Imported is set for a record that a reference defines.
	Imported bool    `json:"imported,omitzero"`
	Fields   []Field `json:"fields"`
}

// Field is a member of a record.
type Field struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Number   int    `json:"number,omitzero"`
	Optional bool   `json:"optional,omitzero"`
	// Default is JSON text.
	Default string   `json:"default,omitempty"`
	Doc     string   `json:"doc,omitempty"`
	Aliases []string `json:"aliases,omitempty"`
	Tags    []string `json:"tags,omitempty"`
	Members
}

// Members is what a type leads to, through any lists, maps and unions.
type Members struct {
	// Records are indexes into the schema's.
	Records []int `json:"records,omitempty"`
	// Symbols are the first of its enums', and MoreSymbols counts the rest.
	Symbols     []string `json:"symbols,omitempty"`
	MoreSymbols int      `json:"moreSymbols,omitzero"`
}

// SubjectSettings is what applies to a subject, and what the caller may do to it.
type SubjectSettings struct {
	// Subject is the one asked for, or the target of its alias.
	Subject     string                `json:"subject"`
	Config      Setting[model.Config] `json:"config"`
	Mode        Setting[model.Mode]   `json:"mode"`
	Policy      Setting[model.Policy] `json:"policy"`
	Permissions []string              `json:"permissions"`
}

// Setting is a value in force.
type Setting[T any] struct {
	Value T `json:"value"`
	// Scope is where it is set. It is absent for the registry's default.
	Scope *string `json:"scope,omitzero"`
}

// ReferenceGraph is the references around a version.
type ReferenceGraph struct {
	// Nodes starts with the version itself.
	Nodes []Node `json:"nodes"`
	Edges []Edge `json:"edges"`
	// Truncated is set if there are more nodes than one answer holds.
	Truncated bool `json:"truncated,omitzero"`
}

// Node is a version in a graph.
type Node struct {
	model.SubjectVersion
	// Distance is positive for what the version refers to, and negative for what
	// refers to it.
	Distance int  `json:"distance"`
	Deleted  bool `json:"deleted,omitzero"`
}

// Edge is a reference, between two indexes of nodes.
type Edge struct {
	From int `json:"from"`
	To   int `json:"to"`
}
