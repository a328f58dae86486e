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
	// safeties holds the kinds of fix that the edits are.
	safeties map[compat.Safety]bool
}

// Add takes an edit, unless its field already has one. An edit that makes a field
// optional is safe only if it turns out to remove no text, whatever its safety says.
func (r *Revision) Add(edit compat.FieldEdit, description string, safety compat.Safety) {
	if r.edited[edit.At] {
		return
	}
	if r.edited == nil {
		r.edited = map[compat.Position]bool{}
		r.safeties = map[compat.Safety]bool{}
	}
	r.edited[edit.At] = true
	r.edits = append(r.edits, edit)
	r.descriptions = append(r.descriptions, description)
	r.safeties[safety] = true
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
	fix := compat.Repair{
		Description: strings.Join(descriptions, "; "),
		Text:        reviser.Revise(old, r.edits),
		Revert:      r.safeties[compat.RevertFix],
		Safe:        !r.safeties[compat.RevertFix] && !r.safeties[compat.GuessFix],
	}
	// One format makes a field optional by adding null, and another by deleting its "required".
	if slices.ContainsFunc(r.edits, func(e compat.FieldEdit) bool { return e.Optional }) {
		fix.Safe = fix.Safe && onlyAdds(schema.Source().Text, fix.Text)
	}
	return []compat.Repair{fix}
}

// onlyAdds reports whether a text can be made from another by insertions alone.
func onlyAdds(before, after string) bool {
	for i := range len(after) {
		if before != "" && before[0] == after[i] {
			before = before[1:]
		}
	}
	return before == ""
}
