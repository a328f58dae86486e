package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
)

// maxDescribed is how many edits the description of a fix lists before it only counts the rest.
const maxDescribed = 6

// Revision collects edits to single fields into one fix. The zero value is empty.
type Revision struct {
	edits        []compat.FieldEdit
	descriptions []string
	// edited holds the positions of the fields that have an edit.
	edited map[compat.Position]bool
	revert bool
}

// Add takes an edit, unless its field already has one. revert says that the edit only
// undoes one by the author.
func (r *Revision) Add(edit compat.FieldEdit, description string, revert bool) {
	if r.edited[edit.At] {
		return
	}
	if r.edited == nil {
		r.edited = map[compat.Position]bool{}
	}
	r.edited[edit.At] = true
	r.edits = append(r.edits, edit)
	r.descriptions = append(r.descriptions, description)
	r.revert = r.revert || revert
}

// Repairs gives one fix with all the edits made, or none if there are no edits or the
// format cannot make them. The fix is not checked.
func (r *Revision) Repairs(schema, old compat.Schema) []compat.Repair {
	reviser, ok := schema.(compat.Reviser)
	if !ok || len(r.edits) == 0 {
		return nil
	}
	descriptions := r.descriptions
	if more := len(descriptions) - maxDescribed; more > 1 {
		descriptions = append(slices.Clip(descriptions[:maxDescribed]), fmt.Sprintf("make %d more such changes", more))
	}
	return []compat.Repair{{
		Description: strings.Join(descriptions, "; "),
		Text:        reviser.Revise(old, r.edits),
		Revert:      r.revert,
	}}
}
