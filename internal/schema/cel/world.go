package cel

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/schemaregistry/schema-registry/compat"
)

// types lists what a value may be. None means anything.
type types []*compat.Type

// world is what a schema offers to rules. The zero value allows any field.
type world struct {
	// roots is what a message may be, and records what may hold a field.
	roots, records types
	// prefixes holds the first word of each full name, with which a rule spells a
	// type or an enum's constant.
	prefixes map[string]bool
}

func survey(schema compat.Schema) world {
	w := world{prefixes: map[string]bool{}}
	if shaper, ok := schema.(compat.Shaper); ok {
		w.roots = shaper.Shape()
	}
	seen := map[*compat.Type]bool{nil: true}
	for queue := slices.Clone(w.roots); len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		if seen[t] {
			continue
		}
		first, _, _ := strings.Cut(t.Name, ".")
		seen[t], w.prefixes[first] = true, true
		if t.Kind == compat.KindRecord {
			w.records = append(w.records, t)
		}
		queue = append(append(queue, t.Element), t.Branches...)
		for _, f := range t.Fields {
			queue = append(queue, f.Type)
		}
	}
	return w
}

func (w world) with(other world) world {
	both := world{slices.Concat(w.roots, other.roots), slices.Concat(w.records, other.records), maps.Clone(w.prefixes)}
	maps.Copy(both.prefixes, other.prefixes)
	return both
}

// alternatives replaces unions with their branches, and lists each type once.
// branches is those that came out of a union.
func (ts types) alternatives(budget *compat.Budget) (all, branches types) {
	seen := map[*compat.Type]bool{}
	for queue := slices.Clone(ts); len(queue) > 0 && budget.Spend(1); queue = queue[1:] {
		switch t := queue[0]; {
		case seen[t] || t.Kind == compat.KindNull:
		case t.Kind == compat.KindUnion:
			queue, branches = append(queue, t.Branches...), append(branches, t.Branches...)
		default:
			all = append(all, t)
		}
		seen[queue[0]] = true
	}
	return all, branches
}

// closed reports whether it is known which fields a type has in every client.
// Times, decimals and wrappers are objects in some.
func closed(t *compat.Type) bool {
	switch t.Kind {
	case compat.KindRecord, compat.KindMap, compat.KindList, compat.KindEnum:
		return true
	case compat.KindBool, compat.KindInt32, compat.KindInt64, compat.KindUint32, compat.KindUint64,
		compat.KindFloat, compat.KindDouble, compat.KindString, compat.KindBytes:
		return t.Name == ""
	}
	return false
}

// selection is what a name picks out of a value.
type selection struct {
	types types
	// declared is set if the schema has the name, and possible if a value may.
	declared, possible bool
	// among is what the value may be.
	among types
}

func (ts types) field(name string, budget *compat.Budget) selection {
	all, branches := ts.alternatives(budget)
	s, anything := selection{among: all}, len(ts) == 0
	for _, t := range all {
		anything = anything || !closed(t)
		if t.Kind == compat.KindMap {
			s.types = append(s.types, t.Element)
		}
		budget.Spend(len(t.Fields) / 4)
		for _, f := range t.Fields {
			if f.Name == name || isGoName(name, f.Name) {
				s.types, s.declared = append(s.types, f.Type), true
			}
		}
	}
	for _, t := range branches { // Some clients wrap a union's value in a map, under the name of its branch.
		if word, _, _ := strings.Cut(t.Label, "<"); name == t.Name || name == word || strings.HasSuffix(name, "."+word) {
			s.types = append(s.types, t)
		}
	}
	if s.possible = anything || len(s.types) > 0; anything {
		s.types = nil
	}
	return s
}

// isGoName reports whether a name may be that of a field in a Go struct, which
// is what the Go client hands to a rule.
func isGoName(name, field string) bool {
	return name != "" && unicode.IsUpper(rune(name[0])) &&
		strings.EqualFold(strings.ReplaceAll(name, "_", ""), strings.ReplaceAll(field, "_", ""))
}

// elements is what an index, or with iterating a macro's variable, may be.
func (ts types) elements(iterating bool, budget *compat.Budget) (elements types) {
	all, _ := ts.alternatives(budget)
	for _, t := range all {
		if t.Kind != compat.KindList && (t.Kind != compat.KindMap || iterating) {
			return nil
		}
		elements = append(elements, t.Element)
	}
	return elements
}

// maxListed bounds the fields that a message names.
const maxListed = 8

// instead ends the sentence about a field that none of the types has.
func (ts types) instead() string {
	if len(ts) != 1 {
		return "which the schema does not have there"
	}
	label := cmp.Or(ts[0].Label, string(ts[0].Kind))
	var names []string
	for _, f := range ts[0].Fields[:min(len(ts[0].Fields), maxListed)] {
		names = append(names, fmt.Sprintf("%.40s", f.Name))
	}
	switch more := len(ts[0].Fields) - len(names); {
	case len(names) == 0:
		return fmt.Sprintf("but %.80s has no fields", label)
	case more > 0:
		names = append(names, fmt.Sprint(more, " more"))
	}
	return fmt.Sprintf("but %.80s has only %s", label, strings.Join(names, ", "))
}
