package compare

import (
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/tree"
)

// Lint lists the risks in a file's own text.
func Lint(file *tree.File) []compat.Warning {
	var warnings []compat.Warning
	for _, statement := range file.Outdated {
		message := fmt.Sprintf("The text has %s, which today's compiler refuses.", statement.Text)
		warnings = append(warnings, compat.Warning{ID: outdatedSyntax.ID, Position: statement.Position, Message: message})
	}
	for _, t := range file.AllStructs() {
		for _, f := range t.Fields {
			if f.ID < 0 {
				path := t.Label + "." + f.Name
				message := fmt.Sprintf("%s has no positive id, so it gets %d by its place.", path, f.ID)
				warnings = append(warnings, compat.Warning{ID: implicitID.ID, Path: path, Position: f.Position, Message: message})
			}
		}
	}
	return slices.Compact(warnings) // A constant is evaluated wherever it is used.
}
