package compat

// Tagger is a [Schema] whose text can hold inline tags.
type Tagger interface {
	// Tags lists the entities that have tags, in schema order. Paths that are
	// too long to list give a [*ParseError].
	Tags() ([]Tagged, error)
	// EditTags returns a source text with tags added and then removed. A path
	// that names no entity gives a [*ParseError].
	EditTags(add, remove []Tagged) (string, error)
}

// Tagged is a record or a field with its inline tags.
type Tagged struct {
	// Path is Confluent's entityPath.
	Path string
	// Record is true for Confluent's entity type sr_record, and false for sr_field.
	Record bool
	Tags   []string
}
