package cel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/schemaregistry/schema-registry/compat"
)

// typeSet lists the types that a value may have. An empty set means that the type is
// unknown, so the value may have any field.
type typeSet []*compat.Type

// flatten replaces unions with their branches, leaves out null, and lists each type
// once. It also returns the types that were branches of a union.
func (ts typeSet) flatten(budget *compat.Budget) (flat, branches typeSet) {
	seen := map[*compat.Type]bool{}
	for queue := slices.Clone(ts); len(queue) > 0 && budget.Spend(1); queue = queue[1:] {
		t := queue[0]
		if seen[t] || t.Kind == compat.KindNull {
			continue
		}
		seen[t] = true
		if t.Kind == compat.KindUnion {
			queue = append(queue, t.Branches...)
			branches = append(branches, t.Branches...)
		} else {
			flat = append(flat, t)
		}
	}
	return flat, branches
}

// withParts lists the types with all the branches and parts that describe the same value,
// since each of those may declare fields. What a "not" declares is no field.
func (ts typeSet) withParts(budget *compat.Budget) typeSet {
	var all typeSet
	seen := map[*compat.Type]bool{}
	for queue := slices.Clone(ts); len(queue) > 0 && budget.Spend(1); queue = queue[1:] {
		t := queue[0]
		if seen[t] {
			continue
		}
		seen[t] = true
		all = append(all, t)
		queue = append(queue, t.Branches...)
		for _, part := range t.Parts {
			if !part.Inner && part.Keyword != "not" {
				queue = append(queue, part.Type)
			}
		}
	}
	return all
}

// hasKnownFields reports whether all clients agree on which fields a type has. Some
// clients turn times, decimals and named wrappers into objects with fields of their own.
func hasKnownFields(t *compat.Type) bool {
	switch t.Kind {
	case compat.KindRecord, compat.KindMap, compat.KindList, compat.KindEnum:
		return true
	case compat.KindBool, compat.KindInt32, compat.KindInt64, compat.KindUint32, compat.KindUint64,
		compat.KindFloat, compat.KindDouble, compat.KindString, compat.KindBytes:
		return t.Name == ""
	}
	return false
}

// selection is what is known about an expression such as value.name.
type selection struct {
	// operand is what the value may be, and result what the field may be.
	operand, result typeSet
	// declared is set if the schema has a field of that name.
	declared bool
	// possible is also set where a value may have the field without that, as a map may.
	possible bool
}

// fieldsPerStep is how many fields a lookup may scan for one step of the budget.
const fieldsPerStep = 4

// field looks a name up in a value of these types.
func (ts typeSet) field(name string, budget *compat.Budget) selection {
	flat, branches := ts.flatten(budget)
	s := selection{operand: flat}
	unknown := len(ts) == 0
	for _, t := range flat {
		unknown = unknown || !hasKnownFields(t)
		if t.Kind == compat.KindMap {
			s.result = append(s.result, t.Element)
		}
	}
	for _, t := range ts.withParts(budget) {
		budget.Spend(len(t.Fields) / fieldsPerStep)
		for _, f := range t.Fields {
			if f.Name == name || isGoName(name, f.Name) {
				s.result = append(s.result, f.Type)
				s.declared = true
			}
		}
	}
	for _, t := range branches {
		if isBranchName(name, t) {
			s.result = append(s.result, t)
		}
	}
	s.possible = unknown || len(s.result) > 0
	if unknown {
		s.result = nil
	}
	return s
}

// isGoName reports whether a name may be that of a field in a Go struct, which
// is what the Go client hands to a rule. TotalDue stands for total_due there.
func isGoName(name, field string) bool {
	exported := name != "" && unicode.IsUpper(rune(name[0]))
	return exported && strings.EqualFold(strings.ReplaceAll(name, "_", ""), strings.ReplaceAll(field, "_", ""))
}

// isBranchName reports whether a name selects a branch of a union. Some clients wrap
// a union's value in a map, under the name of its branch.
func isBranchName(name string, branch *compat.Type) bool {
	word, _, _ := strings.Cut(branch.Label, "<")
	return name == branch.Name || name == word || strings.HasSuffix(name, "."+word)
}

// elements gives the types of value[i] or, if iterating is set, of the variable in a
// macro such as value.all(x, ...). A macro goes over a map's keys, not its values.
func (ts typeSet) elements(iterating bool, budget *compat.Budget) typeSet {
	var elements typeSet
	flat, _ := ts.flatten(budget)
	for _, t := range flat {
		givesElements := t.Kind == compat.KindList || (t.Kind == compat.KindMap && !iterating)
		if !givesElements {
			return nil
		}
		elements = append(elements, t.Element)
	}
	return elements
}

// maxListed is the most fields that one warning lists.
const maxListed = 8

// fieldsHint ends the warning about a field that none of the types has, by saying
// which fields there are.
func (ts typeSet) fieldsHint() string {
	if len(ts) != 1 || len(ts[0].Parts) > 0 {
		return "which the schema does not have there"
	}
	t := ts[0]
	label := cmp.Or(t.Label, string(t.Kind))
	if len(t.Fields) == 0 {
		return fmt.Sprintf("but %.80s has no fields", label)
	}
	var names []string
	for _, f := range t.Fields[:min(len(t.Fields), maxListed)] {
		names = append(names, fmt.Sprintf("%.40s", f.Name))
	}
	if more := len(t.Fields) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	return fmt.Sprintf("but %.80s has only %s", label, strings.Join(names, ", "))
}
