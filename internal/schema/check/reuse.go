package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
)

// reuseSearch looks for numbers and names that the latest version does not have, and that
// an earlier one had with another meaning. No comparison of two neighbours can see those.
type reuseSearch struct {
	// versions runs from the latest to the oldest.
	versions []compat.Version
	// transitive is set if the level compares the schema with all of them.
	transitive bool
}

func (s reuseSearch) run(_ context.Context, schema compat.Schema, budget *compat.Budget) (Result, error) {
	result := Result{Warnings: s.numbers(schema, budget)}
	if s.transitive { // The format has compared the fields of one name already.
		return result, budget.Err()
	}
	names, complete := s.names(schema, budget)
	result.Warnings = append(result.Warnings, names...)
	if !complete {
		result.Notes = []string{"A version is too large or invalid, so not every field was searched for a reused name."}
	}
	return result, budget.Err()
}

// maxPath is the most characters of a path in a warning.
const maxPath = 300

// slot is a number in a message or an enum.
type slot struct {
	owner  string
	number int
}

func slotOf(n compat.Numbered) slot { return slot{owner: n.Owner, number: n.Number} }

func numbersOf(schema compat.Schema) []compat.Numbered {
	if numberer, ok := schema.(compat.Numberer); ok {
		return numberer.Numbers()
	}
	return nil
}

// bySlot indexes a schema's numbers. A slot has several holders where an enum has aliases.
func bySlot(schema compat.Schema, budget *compat.Budget) map[slot][]compat.Numbered {
	numbers := numbersOf(schema)
	budget.Spend(len(numbers))
	holders := map[slot][]compat.Numbered{}
	for _, n := range numbers {
		holders[slotOf(n)] = append(holders[slotOf(n)], n)
	}
	return holders
}

// numbers warns once of each reused number, and names the newest version with another meaning.
func (s reuseSearch) numbers(schema compat.Schema, budget *compat.Budget) []compat.Warning {
	now := bySlot(schema, budget)
	latest := bySlot(s.versions[0].Schema, budget)
	added := slices.DeleteFunc(numbersOf(schema), func(n compat.Numbered) bool {
		isAlias := now[slotOf(n)][0] != n
		return isAlias || len(latest[slotOf(n)]) > 0
	})
	var warnings []compat.Warning
	for _, old := range s.versions[1:] {
		if len(added) == 0 || !budget.Spend(len(added)) {
			break
		}
		then := bySlot(old.Schema, budget)
		var remaining []compat.Numbered
		for _, n := range added {
			if former := then[slotOf(n)]; len(former) > 0 && !shareAHolder(former, now[slotOf(n)]) {
				warnings = append(warnings, numberWarning(n, former[0], old.Number))
			} else {
				remaining = append(remaining, n)
			}
		}
		added = remaining
	}
	return warnings
}

// shareAHolder reports whether a number has come back under a name and type that it had.
func shareAHolder(former, current []compat.Numbered) bool {
	types := map[string]string{}
	for _, n := range former {
		types[n.Name] = n.Type
	}
	return slices.ContainsFunc(current, func(n compat.Numbered) bool {
		formerType, named := types[n.Name]
		return named && formerType == n.Type
	})
}

func numberWarning(n, former compat.Numbered, version int) compat.Warning {
	warning := compat.Warning{Direction: compat.NewReadsOld, Version: version, Position: n.Position}
	if n.Type == "" {
		warning.ID = enumNumberReused
		warning.Path = phrase.Clip(n.Owner, maxPath)
		warning.Message = fmt.Sprintf("In the enum %s, %.200s has the number %d, which was %.200s in version %d.",
			warning.Path, n.Name, n.Number, former.Name, version)
		return warning
	}
	warning.ID = fieldNumberReused
	warning.Path = phrase.Clip(n.Owner+"."+n.Name, maxPath)
	warning.Message = fmt.Sprintf("%s has the number %d, which was that of %.200s (%.200s) in version %d.",
		warning.Path, n.Number, former.Name, former.Type, version)
	return warning
}

// names warns once of each field that returns with a type that does not suit its old values.
func (s reuseSearch) names(schema compat.Schema, budget *compat.Budget) (warnings []compat.Warning, complete bool) {
	description := compat.Describe(schema)
	// settled holds the fields that the latest version has too, and those that have a warning.
	settled := map[*compat.Field]bool{}
	complete = true
	for i := 0; i < len(s.versions) && budget.Err() == nil; i++ {
		old := s.versions[i]
		pairs, all := diff.Fields(compat.Describe(old.Schema), description, budget)
		complete = complete && all
		for _, pair := range pairs {
			before, after := pair.Before, pair.After
			if before.Field == nil || after.Field == nil || after.Owner == nil || settled[after.Field] {
				continue
			}
			sameNumber := after.Number != 0 && after.Number == before.Number // The search for numbers has those.
			switch {
			case i == 0:
				settled[after.Field] = true
			case !sameNumber && !suits(before.Type, after.Type, maxSuitDepth, budget):
				settled[after.Field] = true
				warnings = append(warnings, nameWarning(pair, old.Number))
			}
		}
	}
	return warnings, complete
}

func nameWarning(pair diff.FieldPair, version int) compat.Warning {
	return compat.Warning{
		ID:        nameReused.ID,
		Direction: compat.NewReadsOld,
		Version:   version,
		Path:      pair.Path(),
		Position:  pair.After.Position,
		Message: fmt.Sprintf("%s is %.200s, but version %d had %.200s as %.200s, which old records may still hold.",
			pair.Path(), pair.After.Type.Label, version, pair.Before.Name, pair.Before.Type.Label),
	}
}

// maxSuitDepth is how far [suits] looks into unions, lists and maps, which can be recursive.
const maxSuitDepth = 8

// widerKinds lists the other kinds that can hold every value of a kind, with the same meaning.
var widerKinds = map[compat.Kind][]compat.Kind{
	compat.KindInt32:  {compat.KindInt64, compat.KindFloat, compat.KindDouble},
	compat.KindUint32: {compat.KindInt64, compat.KindUint64, compat.KindDouble},
	compat.KindInt64:  {compat.KindDouble},
	compat.KindFloat:  {compat.KindDouble},
	compat.KindEnum:   {compat.KindString},
	compat.KindUUID:   {compat.KindString},
}

// suits reports whether the values of an old type keep their meaning in a new one. Null is
// no value here, and the fields inside records are judged by themselves.
func suits(old, changed *compat.Type, depth int, budget *compat.Budget) bool {
	if depth == 0 || !budget.Spend(1) {
		return true
	}
	switch {
	case old.Kind == compat.KindNull, old.Kind == compat.KindAny, changed.Kind == compat.KindAny:
		return true
	case old.Kind == compat.KindUnion:
		return !slices.ContainsFunc(old.Branches, func(b *compat.Type) bool { return !suits(b, changed, depth-1, budget) })
	case changed.Kind == compat.KindUnion:
		return slices.ContainsFunc(changed.Branches, func(b *compat.Type) bool { return suits(old, b, depth-1, budget) })
	case old.Kind != changed.Kind:
		return slices.Contains(widerKinds[old.Kind], changed.Kind)
	case old.Element != nil && changed.Element != nil:
		return suits(old.Element, changed.Element, depth-1, budget)
	}
	sameUnit := old.Scale == changed.Scale && old.Size == changed.Size
	return sameUnit && overlap(memberNames(old), memberNames(changed), budget)
}

// memberNames lists the fields of a record, or the symbols of an enum.
func memberNames(t *compat.Type) []string {
	names := slices.Clone(t.Symbols)
	for _, f := range t.Fields {
		names = append(names, f.Name)
	}
	return names
}

// overlap reports whether two lists have a name in common. An empty list rules nothing out.
func overlap(a, b []string, budget *compat.Budget) bool {
	budget.Spend(len(a) + len(b))
	slices.Sort(b)
	inB := func(name string) bool {
		_, found := slices.BinarySearch(b, name)
		return found
	}
	return len(a) == 0 || len(b) == 0 || slices.ContainsFunc(a, inB)
}
