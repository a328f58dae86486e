package compat

// Reviser is a [Schema] that can edit single fields of its source text, so that a check
// built on [Shaper] can propose fixes without knowing the format.
type Reviser interface {
	// Revise returns the source text with the edits made. It skips those that it cannot
	// make, and does not check the result. old is nil or a schema of the same format.
	Revise(old Schema, edits []FieldEdit) string
}

// FieldEdit is one change to the field at a [Field.Position].
type FieldEdit struct {
	At Position
	// Name, if set, is the field's new name.
	Name string
	// TypeFrom, if set, locates a field in the old schema. The edited field gets that
	// field's type.
	TypeFrom Position
	// Number, if set, is the field's new number, in a format that numbers its fields.
	Number int
	// Vacate gives the field an unused number and reserves the one that it had.
	Vacate bool
	// Optional lets a record have no value for the field.
	Optional bool
	// Default gives the field the emptiest default of its type, in a format where a required
	// field can have one.
	Default bool
	// Restore, if set, locates a field in the old schema. The record of the edited field
	// gets that field back.
	Restore Position
}
