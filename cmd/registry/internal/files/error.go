package files

import (
	"errors"
	"fmt"

	"github.com/schemaregistry/schema-registry/compat"
)

// Error says where and why a file is not a valid schema.
type Error struct {
	Path string
	// Position is zero if the error is about the file as a whole.
	Position compat.Position
	Message  string
	// Missing is set if the fault is a name that no file in reach has.
	Missing bool

	// vendorable marks a missing import path, and modules lists the buf modules that may have it.
	vendorable bool
	modules    []string
}

// Error starts with the place, as compilers write it.
func (e *Error) Error() string {
	if e.Position.Line == 0 {
		return e.Path + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d:%d: %s", e.Path, e.Position.Line, max(e.Position.Column, 1), e.Message)
}

// Locate turns a parse error into an [*Error] with the path of the file that has it:
// this one, or one that it imports. It returns any other error unchanged.
func (f *File) Locate(err error) error {
	invalid, ok := errors.AsType[*compat.ParseError](err)
	if !ok {
		return err
	}
	origin := f.Origin(invalid.Position)
	if invalid.Import != "" { // The position is in another text, which may be on no disk.
		origin = compat.Origin{Path: f.Path, Position: invalid.Position}
	}
	for _, r := range f.Closure() {
		if r.Name == invalid.Import {
			origin = r.File.Origin(invalid.Position)
		}
	}
	message := fmt.Sprintf("invalid %s schema: %s", f.Format.Name(), invalid.Message)
	return &Error{Path: origin.Path, Position: origin.Position, Message: message}
}
