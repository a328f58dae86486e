package model

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// NameRule says in words what [ValidName] takes.
const NameRule = "1 to 256 letters, digits, '_' or '-' that starts with a letter or '_'"

// ValidName reports whether a text may name a rule or an encryption key.
func ValidName(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	validStart := unicode.IsLetter(first) || first == '_'
	forbidden := func(r rune) bool { return !nameRune(r) }
	return validStart && utf8.RuneCountInString(name) <= 256 && !strings.ContainsFunc(name, forbidden)
}

func nameRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-'
}

// toName replaces each character that a name may not have with a hyphen.
func toName(text string) string {
	return strings.Map(func(r rune) rune {
		if nameRune(r) {
			return r
		}
		return '-'
	}, text)
}

// SetEnum is the UnmarshalText of a type that has only some names.
func SetEnum[E ~string](target *E, text []byte, names ...E) error {
	if !slices.Contains(names, E(text)) {
		return fmt.Errorf("%.80q is not one of %v", text, names)
	}
	*target = E(text)
	return nil
}
