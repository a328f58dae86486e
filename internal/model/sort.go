package model

import (
	"cmp"
	"maps"
	"slices"
	"unicode/utf8"
)

// CompareText orders texts by UTF-16 code unit, as Confluent does.
func CompareText(a, b string) int {
	rank := func(r rune) rune {
		if 0xE000 <= r && r <= 0xFFFF {
			return r + utf8.MaxRune // UTF-16 puts these after the characters above U+FFFF.
		}
		return r
	}
	for a != "" && b != "" {
		x, xSize := utf8.DecodeRuneInString(a)
		y, ySize := utf8.DecodeRuneInString(b)
		if x != y {
			return cmp.Compare(rank(x), rank(y))
		}
		a, b = a[xSize:], b[ySize:]
	}
	return cmp.Compare(len(a), len(b))
}

func sortedKeys[M ~map[string]V, V any](m M) []string {
	return slices.SortedFunc(maps.Keys(m), CompareText)
}

// sortedSet returns the distinct texts in order, and nil for none.
func sortedSet(texts []string) []string {
	return slices.Compact(slices.SortedFunc(slices.Values(texts), CompareText))
}
