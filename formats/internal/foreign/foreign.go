// Package foreign gives every format the same answer to a comparison with a
// schema of another format.
package foreign

import (
	"fmt"

	"github.com/schemaregistry/schema-registry/compat"
)

// Is reports whether the old schema of a comparison has another format than schema.
// Each format has a type of its own for its schemas.
func Is[S compat.Schema](schema S, c compat.Comparison) bool {
	_, same := c.Old.(S)
	return !same
}

// Findings is the one finding against an old schema of another format.
func Findings(schema compat.Schema, c compat.Comparison) []compat.Finding {
	message := fmt.Sprintf("The new schema is %s but the old one is %s; a new format needs a new subject.",
		schema.Format().Name(), c.Old.Format().Name())
	return []compat.Finding{{Direction: c.Direction, Message: message}}
}
