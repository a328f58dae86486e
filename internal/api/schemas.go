package api

import (
	"fmt"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/sources"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
)

// SchemaRequest is the body of a registration, a lookup or a check. Only
// registration reads more than the content.
type SchemaRequest struct {
	model.Content
	ID            *int32     `json:"id,omitzero"`
	Version       *int32     `json:"version,omitzero"`
	TagsToAdd     TagEntries `json:"schemaTagsToAdd,omitempty"`
	TagsToRemove  TagEntries `json:"schemaTagsToRemove,omitempty"`
	PropagateTags bool       `json:"propagateSchemaTags,omitzero"`
	// Source is ours alone, so a command sends it to no other registry.
	Source *sources.Source `json:"authorSource,omitzero"`
}

// Registration is what the body asks the registry to do.
func (r SchemaRequest) Registration(normalize bool) registry.Request {
	return registry.Request{
		Content:       r.Content,
		ID:            r.ID,
		Version:       model.Or(r.Version, 0),
		Normalize:     normalize,
		AddTags:       r.TagsToAdd.Tagged(),
		RemoveTags:    r.TagsToRemove.Tagged(),
		Unstamped:     r.Version != nil,
		PropagateTags: r.PropagateTags,
	}
}

// Schema is a schema in an answer. Each route sets only the fields that Confluent sends on it.
type Schema struct {
	Subject string `json:"subject,omitempty"`
	Version int32  `json:"version,omitzero"`
	ID      *int32 `json:"id,omitzero"`
	GUID    string `json:"guid,omitempty"`
	model.Content
	Tags    TagEntries `json:"schemaTags,omitempty"`
	MaxID   *int32     `json:"maxId,omitzero"`
	Time    int64      `json:"ts,omitzero"`
	Deleted *bool      `json:"deleted,omitzero"`
}

// NewSchema is a version with every key that a route may show of it.
func NewSchema(version registry.Version) Schema {
	return Schema{
		Subject: string(version.Subject),
		Version: version.Number,
		ID:      new(version.ID),
		GUID:    uuid.UUID(version.GUID).String(),
		Content: version.Content,
		Time:    version.Time.UnixMilli(),
		Deleted: new(version.Deleted),
	}
}

// ListedSchema is an entry of GET /schemas.
type ListedSchema struct {
	Schema
	Aliases      []string      `json:"aliases,omitempty"`
	Associations []Association `json:"associations,omitempty"`
}

// ContextID is an id with the context that it counts in.
type ContextID struct {
	Context string `json:"context"`
	ID      int32  `json:"id"`
}

// Compatibility is the answer to a check. Messages is nil unless asked for.
type Compatibility struct {
	Compatible bool     `json:"is_compatible"`
	Messages   []string `json:"messages,omitzero"`
}

// TagsRequest is the body of the route that edits a version's inline tags.
type TagsRequest struct {
	NewVersion    int32           `json:"newVersion,omitzero"`
	TagsToAdd     TagEntries      `json:"tagsToAdd,omitempty"`
	TagsToRemove  TagEntries      `json:"tagsToRemove,omitempty"`
	Metadata      *model.Metadata `json:"metadata,omitzero"`
	RuleSet       *model.RuleSet  `json:"ruleSet,omitzero"`
	RulesToMerge  *model.RuleSet  `json:"rulesToMerge,omitzero"`
	RulesToRemove []string        `json:"rulesToRemove,omitempty"`
}

// TagEntries lists records and fields with inline tags.
type TagEntries []TagEntry

// TagEntry is a record or a field with inline tags.
type TagEntry struct {
	Entity struct {
		Path string     `json:"entityPath"`
		Type EntityType `json:"entityType"`
	} `json:"schemaEntity"`
	Tags []string `json:"tags"`
}

// EntityType is sr_record or sr_field.
type EntityType string

const (
	recordEntity EntityType = "sr_record"
	fieldEntity  EntityType = "sr_field"
)

// UnmarshalText takes only the known names, in either letter case.
func (t *EntityType) UnmarshalText(text []byte) error {
	switch string(text) {
	case "sr_record", "SR_RECORD":
		*t = recordEntity
	case "sr_field", "SR_FIELD":
		*t = fieldEntity
	default:
		return fmt.Errorf("%.80q is neither %s nor %s", text, recordEntity, fieldEntity)
	}
	return nil
}

// NewTagEntries converts tags to the form that requests and answers use.
func NewTagEntries(tagged []compat.Tagged) TagEntries {
	entries := make(TagEntries, len(tagged))
	for i, t := range tagged {
		entries[i].Tags = t.Tags
		entries[i].Entity.Path = t.Path
		entries[i].Entity.Type = fieldEntity
		if t.Record {
			entries[i].Entity.Type = recordEntity
		}
	}
	return entries
}

// Tagged undoes [NewTagEntries].
func (entries TagEntries) Tagged() []compat.Tagged {
	tagged := make([]compat.Tagged, len(entries))
	for i, e := range entries {
		tagged[i] = compat.Tagged{Path: e.Entity.Path, Record: e.Entity.Type == recordEntity, Tags: e.Tags}
	}
	return tagged
}

// Diff is two versions of a schema with their differences, field by field.
type Diff struct {
	// From is absent if To is compared with nothing, as a first version is.
	From        *Schema           `json:"from,omitzero"`
	To          Schema            `json:"to"`
	Differences []diff.Difference `json:"differences"`
	// Notes says what the comparison had to leave out.
	Notes []string `json:"notes,omitempty"`
}
