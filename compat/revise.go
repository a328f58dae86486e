package compat

// Reviser is a [Schema] that can edit single fields of its source text, so that
// a check built on shapes can propose repairs without knowing the format.
type Reviser interface {
	// Revise gives the source text with the edits made, unchecked. It passes over
	// those that it cannot make. old is nil or a schema of the same format.
	Revise(old Schema, edits []FieldEdit) string
}

// FieldEdit is one change to the field at a [Field.Position].
type FieldEdit struct {
	At Position
	// Name, if set, replaces the field's.
	Name string
	// TypeFrom, if set, is the field in the old schema whose type it gets.
	TypeFrom Position
	// Number, if set, replaces the field's, in a format that numbers its fields.
	Number int
	// Vacate gives the field an unused number and reserves the one that it had.
	Vacate bool
	// Optional lets a record have no value for it.
	Optional bool
}
