package idl

import (
	"cmp"
	"slices"
	"strconv"
)

// Normalize edits a valid file so that it prints the same as others which differ only in the
// order of headers, fields and enum values, in enum numbers that are left out, or in how an
// id or a number is written. Definitions keep their order, which the compiler depends on.
func Normalize(f *File) {
	slices.SortStableFunc(f.Headers, func(a, b *Header) int { return cmp.Compare(a.sortKey(), b.sortKey()) })
	for _, d := range f.Definitions {
		switch {
		case d.Enum != nil:
			normalizeValues(d.Enum.Values)
		case d.Struct != nil:
			normalizeFields(d.Struct.Fields)
		}
	}
}

// sortKey is equal for two headers whose order matters, such as two namespaces of one language.
func (h *Header) sortKey() string {
	switch {
	case h.Include != nil:
		return "1" + Prefix(h.Include.Text())
	case h.CppInclude != nil:
		return "2"
	case h.Namespace != nil:
		return "3" + h.Namespace.First
	default:
		return "4" + h.OldNamespace.Keyword
	}
}

func normalizeValues(values []*EnumValue) {
	numbers := make(map[*EnumValue]int64, len(values))
	number := int64(-1)
	for _, v := range values {
		number++
		if v.Number != nil {
			number, _ = v.Number.Int(32)
		}
		numbers[v] = number
		v.Number = &Integer{Text: strconv.FormatInt(number, 10)}
	}
	slices.SortStableFunc(values, func(a, b *EnumValue) int { return cmp.Compare(numbers[a], numbers[b]) })
}

// normalizeFields puts the fields without a positive id first. They keep their order, since
// that gives them their ids.
func normalizeFields(fields []*Field) {
	ids := make(map[*Field]int64, len(fields))
	for _, f := range fields {
		if f.ID != nil {
			id, _ := f.ID.Int(16)
			ids[f] = max(id, 0)
			f.ID.Text = strconv.FormatInt(id, 10)
		}
	}
	slices.SortStableFunc(fields, func(a, b *Field) int { return cmp.Compare(ids[a], ids[b]) })
}
