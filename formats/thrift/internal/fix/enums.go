package fix

import (
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/compare"
	"github.com/schemaregistry/schema-registry/formats/thrift/internal/tree"
)

// enumSteps lists the ways to remove a finding about a value of an enum in the new schema's own text.
func enumSteps(c compare.Change) []step {
	old, enum := c.At.Types.Old, c.At.Types.New
	isAdded := c.Rule == compare.EnumValueMissing && enum.ValueNamed(c.Value.Name) == c.Value
	if isAdded {
		return []step{newStep(compat.RevertFix, func(e *editor) { e.remove(c.Value.Decl) }, "leave out %s.%s", enum.Name, c.Value.Name)}
	}
	numbers := keptNumbers(old, enum)
	safety := compat.SafeFix
	taken := map[int32]bool{}
	for _, v := range enum.Values {
		taken[numbers[v]] = true
		if numbers[v] != v.Number && hasNumber(v) {
			safety = compat.RevertFix
		}
	}
	apply := func(e *editor) {
		next := int32(0) // The number that a value gets by its place.
		var last *tree.Decl
		for _, v := range enum.Values {
			if hasNumber(v) && numbers[v] != v.Number || !hasNumber(v) && numbers[v] != next {
				e.setNumber(v, numbers[v])
			}
			next = numbers[v] + 1
			last = v.Decl
		}
		for _, v := range old.Values {
			if !taken[v.Number] {
				e.appendMember(enum.Close, last, fmt.Sprintf("%s = %d", v.Name, v.Number))
			}
		}
	}
	return []step{newStep(safety, apply, "keep the values of %s, with their numbers", enum.Name)}
}

func hasNumber(v *tree.Value) bool { return v.NumberAt.Start != v.NumberAt.End }

// keptNumbers gives each value of an enum the number that it had. A new value keeps its own,
// unless that belongs to another one which stays.
func keptNumbers(old, enum *tree.Type) map[*tree.Value]int32 {
	var highest int32
	for _, v := range slices.Concat(old.Values, enum.Values) {
		highest = max(highest, v.Number)
	}
	numbers := map[*tree.Value]int32{}
	for _, v := range enum.Values {
		namesake, holder := old.ValueNamed(v.Name), old.Value(v.Number)
		switch {
		case namesake != nil:
			numbers[v] = namesake.Number
		case holder != nil && enum.ValueNamed(holder.Name) != nil:
			highest++
			numbers[v] = highest
		default:
			numbers[v] = v.Number
		}
	}
	return numbers
}
