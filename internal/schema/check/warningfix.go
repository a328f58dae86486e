package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
)

// fixWarnings proposes a fix for the refused warnings about one old version. It knows
// no warning by name. It finds the field that each warning points into, and chooses an
// edit by how that field has changed. [Case.Mend] then finds out whether that helped.
func (c Case) fixWarnings(findings []compat.Finding) []compat.Repair {
	var warnings []compat.Finding
	for _, f := range findings {
		if f.Version != 0 && c.refuses(f.ErrorType) {
			warnings = append(warnings, f)
		}
	}
	if len(warnings) == 0 || len(c.History.Versions) == 0 {
		return nil
	}
	// A reused number, and a warning about a version that the level does not cover, are
	// mended against the latest version, in which the field is new.
	version := warnings[0].Version
	old := c.History.Versions[0]
	i := slices.IndexFunc(c.History.Versions, func(v compat.Version) bool { return v.Number == version })
	if i >= 0 && warnings[0].ErrorType != fieldNumberReused {
		old = c.History.Versions[i]
	}

	fields := fieldsInTextOrder(old.Schema, c.Schema)
	var revision Revision
	for _, w := range warnings {
		field, found := fieldAt(fields, w.Position)
		if found && w.Version == version {
			revision.fixField(field, w.Field)
		}
	}
	return revision.Repairs(c.Schema, old.Schema)
}

// fieldsInTextOrder lists the fields that the new schema's own text declares, each
// with what it was in the old schema.
func fieldsInTextOrder(old, schema compat.Schema) []diff.Lineage {
	fromReference := func(l diff.Lineage) bool { return l.After.Position == compat.Position{} }
	fields := slices.DeleteFunc(diff.Lineages(old, schema), fromReference)
	slices.SortStableFunc(fields, func(a, b diff.Lineage) int { return compareStart(a, b.After.Position) })
	return fields
}

// fieldAt finds the field that starts at a position, or else the last one before it.
func fieldAt(fields []diff.Lineage, p compat.Position) (diff.Lineage, bool) {
	i, exact := slices.BinarySearchFunc(fields, p, compareStart)
	if !exact {
		i--
	}
	if i < 0 {
		return diff.Lineage{}, false
	}
	return fields[i], true
}

// compareStart orders the start of a field in the new text against a position.
func compareStart(field diff.Lineage, p compat.Position) int {
	start := field.After.Position
	return cmp.Or(cmp.Compare(start.Line, p.Line), cmp.Compare(start.Column, p.Column))
}

// fixField gives a new number to a field that has taken the number of another. For any
// other field it restores the number, the name or the type, the first of these that has changed.
func (r *Revision) fixField(field diff.Lineage, path string) {
	before, after := field.Before, field.After
	numbered := after.Number != 0
	// A field that has both another name and another type is not the old one any more.
	isNew := before == nil || (before.Name != after.Name && before.Type.Label != after.Type.Label)
	edit := compat.FieldEdit{At: after.Position}
	switch {
	case isNew && numbered:
		edit.Vacate = true
		safety := compat.SafeFix
		if before != nil {
			safety = compat.GuessFix // The author may have meant to rename and widen the old field.
		}
		r.Add(edit, fmt.Sprintf("give %s a new number and reserve %d", path, after.Number), safety)
	case before == nil:
		// There is nothing to restore.
	case before.Number != after.Number:
		edit.Number = before.Number
		r.Add(edit, fmt.Sprintf("keep the number %d for %s", before.Number, path), compat.RevertFix)
	case before.Name != after.Name && numbered:
		edit.Name = before.Name
		r.Add(edit, fmt.Sprintf("keep the name %.200s for %s", before.Name, path), compat.RevertFix)
	default:
		edit.TypeFrom = before.Position
		r.Add(edit, fmt.Sprintf("keep the type of %s as it was", path), compat.RevertFix)
	}
}

// numbersReusedBy lists the warnings about a reused field number that a fix has and the
// author's schema does not. A format picks a new number by the two texts that it compares, so
// it may pick one that an earlier version used.
func (c Case) numbersReusedBy(ctx context.Context, fix compat.Schema) ([]compat.Warning, error) {
	isReuseRule := func(r compat.Rule) bool { return r.ID == fieldNumberReused }
	i := slices.IndexFunc(c.Checks, func(check Check) bool { return slices.ContainsFunc(check.Rules, isReuseRule) })
	if i < 0 {
		return nil, nil
	}
	ofFix, err := c.Checks[i].Run(ctx, fix, c.History.Budget)
	if len(ofFix.Warnings) == 0 || err != nil {
		return nil, err
	}
	ofAuthor, err := c.Checks[i].Run(ctx, c.Schema, c.History.Budget)
	known := map[string]bool{}
	for _, w := range ofAuthor.Warnings {
		known[w.Message] = true
	}
	return slices.DeleteFunc(ofFix.Warnings, func(w compat.Warning) bool { return w.ID != fieldNumberReused || known[w.Message] }), err
}

// vacate proposes another number for each field that a warning points to.
func (c Case) vacate(warnings []compat.Warning) []compat.Repair {
	var revision Revision
	for _, w := range warnings {
		description := fmt.Sprintf("since version %d used that number, reserve it too and give %s the next one", w.Version, w.Path)
		revision.Add(compat.FieldEdit{At: w.Position, Vacate: true}, description, compat.SafeFix)
	}
	return revision.Repairs(c.Schema, nil)
}

// doubtNewNumbers makes a guess of a safe fix that picks a field number, if a version that
// was not searched may have used that number.
func (v *Verdict) doubtNewNumbers(ctx context.Context, fix compat.Repair) compat.Repair {
	searchedAll := !v.pastUnread && len(v.gaps) == 0
	if searchedAll || fix.Safety() != compat.SafeFix || !v.picksNumber(ctx, fix) {
		return fix
	}
	fix.Safe = false
	fix.Description += "; make sure that no earlier version used a new number, since not all were searched"
	return fix
}

// picksNumber reports whether a fix has a number that neither the author's schema nor a
// covered version has. If that cannot be told, it reports true.
func (v *Verdict) picksNumber(ctx context.Context, fix compat.Repair) bool {
	if _, numbered := v.Sent.(compat.Numberer); !numbered {
		return false
	}
	source := v.Sent.Source()
	source.Text = fix.Text
	fixed, err := v.Sent.Format().Parse(ctx, source)
	if err != nil {
		return true
	}
	numbers := numbersOf(v.Sent)
	for _, old := range v.History.Versions {
		numbers = append(numbers, numbersOf(old.Schema)...)
	}
	known := map[slot]bool{}
	for _, n := range numbers {
		known[slotOf(n)] = true
	}
	return slices.ContainsFunc(numbersOf(fixed), func(n compat.Numbered) bool { return !known[slotOf(n)] })
}
