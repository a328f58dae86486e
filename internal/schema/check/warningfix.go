package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
)

// fixWarnings proposes a repair for the refused warnings about one old version. It
// knows no warning by name: it edits the field that each points into, by how
// that field has changed. Mend finds out whether that helped.
func (c Case) fixWarnings(findings []compat.Finding) []compat.Repair {
	warnings := slices.DeleteFunc(slices.Clone(findings), func(f compat.Finding) bool {
		return f.Version == 0 || !slices.Contains(c.Refuse, f.ErrorType)
	})
	at := slices.IndexFunc(c.History.Versions, func(v compat.Version) bool { return len(warnings) > 0 && v.Number == warnings[0].Version })
	if at < 0 {
		return nil
	}
	old := c.History.Versions[at]
	lineages := slices.DeleteFunc(diff.Lineages(old.Schema, c.Schema), func(l diff.Lineage) bool { return l.After.Position == compat.Position{} })
	slices.SortStableFunc(lineages, func(a, b diff.Lineage) int { return startsAt(a, b.After.Position) })
	var revision Revision
	for _, w := range warnings {
		i, exact := slices.BinarySearchFunc(lineages, w.Position, startsAt)
		if !exact {
			i--
		}
		if i >= 0 && w.Version == old.Number {
			revision.mendField(lineages[i], w.Field)
		}
	}
	return revision.Repairs(c.Schema, old.Schema)
}

func startsAt(l diff.Lineage, p compat.Position) int {
	return cmp.Or(cmp.Compare(l.After.Position.Line, p.Line), cmp.Compare(l.After.Position.Column, p.Column))
}

// mendField moves a field that has taken another's number, and otherwise puts
// back what identifies it or its type.
func (r *Revision) mendField(l diff.Lineage, path string) {
	before, after := l.Before, l.After
	edit := compat.FieldEdit{At: after.Position}
	switch foreign := before == nil || before.Name != after.Name && before.Type.Label != after.Type.Label; {
	case foreign && after.Number != 0:
		edit.Vacate = true
		r.Add(edit, fmt.Sprintf("give %s a new number and reserve %d", path, after.Number), false)
	case before == nil:
	case before.Number != after.Number:
		edit.Number = before.Number
		r.Add(edit, fmt.Sprintf("keep the number %d for %s", before.Number, path), true)
	case before.Name != after.Name && after.Number != 0:
		edit.Name = before.Name
		r.Add(edit, fmt.Sprintf("keep the name %.200s for %s", before.Name, path), true)
	default:
		edit.TypeFrom = before.Position
		r.Add(edit, fmt.Sprintf("keep the type of %s as it was", path), true)
	}
}
