package compat

// Numberer is a [Schema] whose records identify fields and enum values by number, so that
// a number must never get a second meaning.
type Numberer interface {
	// Numbers lists the fields and enum values that the schema's own text declares.
	Numbers() []Numbered
}

// Numbered is a field or an enum value.
type Numbered struct {
	// Owner names the message or enum, without its package.
	Owner  string
	Name   string
	Number int
	// Type is a field's type in the format's own words. It is empty for an enum value.
	Type     string
	Position Position
}
