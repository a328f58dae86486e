package compat

import (
	"context"
	"fmt"
)

// Format is a schema language. It never reads a file or the network, and
// bounds the depth and the work of whatever it is given.
type Format interface {
	// Name is Confluent's schemaType, such as "AVRO".
	Name() string
	// Extensions lists the usual file endings in lower case, with the dot and
	// the preferred one first.
	Extensions() []string
	// Parse reads a schema. A refused text gives a [*ParseError].
	Parse(ctx context.Context, src Source) (Schema, error)
	// Outline lists the names that a text defines and the references that it needs. The
	// references do not have to be available.
	Outline(text string) (Outline, error)
	// Rules is the catalogue of the format's findings and warnings.
	Rules() []Rule
}

// Presenter is a [Format] that can introduce itself in help texts and on the web page.
type Presenter interface {
	// Title is the name that people use, such as "JSON Schema".
	Title() string
	// Starter is a small valid schema to begin editing from.
	Starter() string
}

// Source is a schema text with all that it takes to parse it.
type Source struct {
	Text string
	// Imports holds every text that Text refers to, directly or not: depth first,
	// dependencies before their users, each name once.
	Imports []Import
	// Lenient skips the checks that only a new schema has to pass.
	Lenient bool
	// Unvalidated says that Lenient is set for a text that is neither stored nor
	// imported, as when validateNewSchemas is off. That relaxes Avro alone; the
	// other formats then check as usual.
	Unvalidated bool
	// ValidateFields adds the checks of the setting of the same name.
	ValidateFields bool
}

// Import is the text behind a reference.
type Import struct {
	Name string
	Text string
}

// Outline lists the names that link a text with other texts.
type Outline struct {
	// Defines lists the names by which other texts find this one, apart from
	// its file's path: Avro type names, a JSON Schema's $id.
	Defines []string
	// Needs lists the reference names that the text must be given: Avro type
	// names, import paths that are not built in, $ref targets.
	Needs []string
}

// Schema is a parsed schema. It is immutable and safe for concurrent use.
type Schema interface {
	// Format is the language that the schema is written in.
	Format() Format
	// Source is what the schema was parsed from.
	Source() Source
	// Text is the text that the registry stores.
	Text() string
	// Normalized is the text that the registry stores when normalizing.
	Normalized() (string, error)
	// Render is the text for a value of Confluent's format parameter, such as
	// "resolved" or "serialized". An unknown form gives Text.
	Render(form string) (string, error)
	// Fingerprint is equal for two schemas of one format exactly when a lookup
	// of one finds the other. Registries store it, so it must never change
	// between releases.
	Fingerprint() [32]byte
	// FieldNames lists the top-level fields that reserved names apply to.
	FieldNames() []string
	// Compare takes the schema as the new one and lists what breaks. The only
	// error is the budget's. An old schema of another format gives one finding
	// without an error type.
	Compare(c Comparison) ([]Finding, error)
}

// Comparison says which old schema a new one is compared with, and how.
type Comparison struct {
	Old       Schema
	Direction Direction
	// Mutual is set when the level also asks for the other direction. It never
	// changes a finding, only which fixes are worth proposing.
	Mutual bool
	// Unenforced is set at level NONE, where a finding refuses nothing. It never changes a
	// finding, only which warnings a finding makes needless.
	Unenforced bool
	// Lenient selects the LENIENT compatibility policy in place of STRICT.
	Lenient bool
	Budget  *Budget
}

// Position is a place in a source text. Lines and columns count from 1,
// columns in characters. The zero value means that the place is unknown.
type Position struct {
	Line   int
	Column int
}

// ParseError says why a text is not a valid schema.
type ParseError struct {
	// Import names the referenced text at fault, if it is not the schema's own.
	Import   string
	Position Position
	Message  string
}

// Error gives the place and the cause on one line.
func (e *ParseError) Error() string {
	text := e.Message
	if e.Position.Line > 0 {
		text = fmt.Sprintf("line %d, column %d: %s", e.Position.Line, e.Position.Column, text)
	}
	if e.Import != "" {
		text = fmt.Sprintf("in reference %q: %s", e.Import, text)
	}
	return text
}
