package tree

import (
	"cmp"
	"slices"
)

// NumberSet is a set of field numbers, kept as sorted ranges that neither overlap nor adjoin.
type NumberSet []Range

// NewNumberSet gathers the numbers of reserved or extensions statements.
func NewNumberSet(statements []Ranges) NumberSet {
	var ranges []Range
	for _, statement := range statements {
		ranges = append(ranges, statement.Items...)
	}
	slices.SortFunc(ranges, func(a, b Range) int { return cmp.Compare(a.From, b.From) })
	var set NumberSet
	for _, r := range ranges {
		switch last := len(set) - 1; {
		case !r.Holds(r.From):
		// A reserved name or a reversed range holds no numbers.
		case last >= 0 && int64(r.From) <= int64(set[last].To)+1:
			set[last].To = max(set[last].To, r.To)
		default:
			set = append(set, r)
		}
	}
	return set
}

// Find reports whether the set holds a number, and where its range ends.
func (s NumberSet) Find(number int32) (end int32, found bool) {
	i, _ := slices.BinarySearchFunc(s, number, func(r Range, n int32) int { return cmp.Compare(r.To, n) })
	if i == len(s) || !s[i].Holds(number) {
		return 0, false
	}
	return s[i].To, true
}

// Holds reports whether the set holds a number.
func (s NumberSet) Holds(number int32) bool {
	_, found := s.Find(number)
	return found
}

// ReservedNames gathers the names of reserved statements.
func ReservedNames(statements []Ranges) map[string]bool {
	names := map[string]bool{}
	for _, statement := range statements {
		for _, item := range statement.Items {
			if item.Kind == OneName {
				names[item.Name] = true
			}
		}
	}
	return names
}
