package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
)

// maxDescribed bounds the edits that the description of a repair spells out.
const maxDescribed = 6

// Revision collects edits to single fields into one repair. The zero value is empty.
type Revision struct {
	edits  []compat.FieldEdit
	words  []string
	edited map[compat.Position]bool
	revert bool
}

// Add takes an edit, unless its field has one. revert says that it only puts
// something back.
func (r *Revision) Add(edit compat.FieldEdit, description string, revert bool) {
	if r.edited[edit.At] {
		return
	}
	if r.edited == nil {
		r.edited = map[compat.Position]bool{}
	}
	r.edits, r.words, r.edited[edit.At], r.revert = append(r.edits, edit), append(r.words, description), true, r.revert || revert
}

// Repairs gives the schema's text with the edits made, unchecked, or nothing if
// there are none.
func (r *Revision) Repairs(schema, old compat.Schema) []compat.Repair {
	reviser, ok := schema.(compat.Reviser)
	if !ok || len(r.edits) == 0 {
		return nil
	}
	words := r.words
	if more := len(words) - maxDescribed; more > 1 {
		words = append(slices.Clip(words[:maxDescribed]), fmt.Sprintf("make %d more such changes", more))
	}
	return []compat.Repair{{Description: strings.Join(words, "; "), Text: reviser.Revise(old, r.edits), Revert: r.revert}}
}
