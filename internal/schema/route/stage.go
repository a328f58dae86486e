package route

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

const (
	// temporarySuffix ends the name that a retyped field has during a detour.
	temporarySuffix = "_new"
	// maxNamed is how many fields a description names before it only counts the rest.
	maxNamed = 5
	// bytesPerStep is how much parsed text counts as one step of the budget.
	bytesPerStep = 4
)

// stage is a schema that was made from the author's.
type stage struct {
	schema compat.Schema
	// edits describes how it was made.
	edits []string
	// notes say what clients must do at this stage.
	notes []string
}

// then is the stage after one more edit.
func (s stage) then(schema compat.Schema, edit string) stage {
	return stage{schema: schema, edits: append(slices.Clip(s.edits), edit), notes: s.notes}
}

func (s stage) noting(note string) stage {
	s.notes = append(slices.Clip(s.notes), note)
	return s
}

// isReplaced selects a field that is gone from a record which gains another.
func isReplaced(pair diff.FieldPair, recordGains bool) bool {
	return recordGains && pair.After.Field == nil
}

// expanded puts back the selected fields of the subject's latest version. It reports false if
// there are none, or they do not fit in.
func (s stage) expanded(ctx context.Context, subject Subject, selects func(pair diff.FieldPair, recordGains bool) bool) (stage, bool) {
	history := subject.History()
	pairs := pairFields(history.Versions[0].Schema, s.schema, history.Budget)
	// anchors has the place of any field of each record in the stage's own text.
	anchors := map[*compat.Type]compat.Position{}
	gains := map[*compat.Type]bool{}
	for _, pair := range pairs {
		if inOwnText(pair.After.Field) {
			anchors[pair.After.Owner] = pair.After.Position
			gains[pair.After.Owner] = gains[pair.After.Owner] || pair.Before.Field == nil
		}
	}
	var edits []compat.FieldEdit
	var names []string
	overlaps := false
	for _, pair := range pairs {
		record := pair.After.Owner
		if at, ok := anchors[record]; ok && inOwnText(pair.Before.Field) && selects(pair, gains[record]) {
			edits = append(edits, compat.FieldEdit{At: at, Restore: pair.Before.Position})
			names = append(names, pair.Before.Name)
			overlaps = overlaps || isReplaced(pair, gains[record])
		}
	}
	expanded, ok := s.revised(ctx, history, edits, "keep "+list(names)+" from the version before")
	if ok && overlaps {
		expanded = expanded.noting("Where a field replaces another, producers write both, and consumers fall back on the old one.")
	}
	return expanded, ok
}

// pairFields leaves it to the verdict to notice the fields of a schema that is too large to pair.
func pairFields(before, after compat.Schema, budget *compat.Budget) []diff.FieldPair {
	pairs, _ := diff.Fields(compat.Describe(before), compat.Describe(after), budget)
	return pairs
}

// inOwnText reports whether a field exists, and does not come from a reference.
func inOwnText(field *compat.Field) bool { return field != nil && field.Position != compat.Position{} }

// renamed gives fields temporary names, and numbers too if they have any.
func (s stage) renamed(ctx context.Context, subject Subject, fields []diff.Lineage) (stage, bool) {
	history := subject.History()
	var edits []compat.FieldEdit
	var names []string
	for _, field := range fields {
		name := field.After.Name + temporarySuffix
		for strings.Contains(s.schema.Text(), name) || strings.Contains(history.Versions[0].Schema.Text(), name) {
			name += temporarySuffix
		}
		edits = append(edits, compat.FieldEdit{At: field.After.Position, Name: name})
		if field.After.Number != 0 {
			edits = append(edits, compat.FieldEdit{At: field.After.Position, Vacate: true})
		}
		names = append(names, field.After.Name+" to "+name)
	}
	return s.revised(ctx, history, edits, "rename the changed "+list(names))
}

// revised is the stage with edits made. If they change nothing or give an invalid schema, it
// is the stage as it was, and false.
func (s stage) revised(ctx context.Context, history compat.History, edits []compat.FieldEdit, description string) (stage, bool) {
	reviser, ok := s.schema.(compat.Reviser)
	if !ok || len(edits) == 0 {
		return s, false
	}
	src := s.schema.Source()
	src.Text = reviser.Revise(history.Versions[0].Schema, edits)
	if src.Text == s.schema.Source().Text || !history.Budget.Spend(len(src.Text)/bytesPerStep) {
		return s, false
	}
	schema, err := s.schema.Format().Parse(ctx, src)
	if err != nil {
		return s, false
	}
	return s.then(schema, description), true
}

// list joins the first few of some names. It drops the repeats, which come from different records.
func list(names []string) string {
	seen := map[string]bool{}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		repeat := seen[name]
		seen[name] = true
		return repeat
	})
	if more := len(names) - maxNamed; more > 1 {
		names = append(slices.Clip(names[:maxNamed]), fmt.Sprintf("%d more fields", more))
	}
	return phrase.List(names, "and")
}

// step describes the stage to the author. subject is in its state before the route.
func (s stage) step(subject Subject) Step {
	switch number := subject.VersionOf(s.schema); number {
	case 0:
	case subject.History().Versions[0].Number:
		s = s.noting("The latest version has this schema, so there is nothing to register.")
	default:
		// Registering it would answer with that version, and leave the latest as it is.
		s = s.noting(fmt.Sprintf("Version %d has this schema already, so roll back to that version.", number))
	}
	return Step{
		Description: cmp.Or(strings.Join(s.edits, "; "), "the schema as you wrote it"),
		Schema:      s.schema.Source().Text,
		Note:        strings.Join(s.notes, " "),
	}
}
