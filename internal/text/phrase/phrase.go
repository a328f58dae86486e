// Package phrase formats the small parts that messages share: counts, lists and long texts.
package phrase

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Count is a number with its noun, such as "1 finding" or "2 findings".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// List joins words as a sentence does, such as "a, b or c" for the conjunction "or".
func List(words []string, conjunction string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}

// Clip cuts a text to at most the given number of characters, and marks the cut with an ellipsis.
func Clip(text string, most int) string {
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return fmt.Sprintf("%.*s…", most, text)
}
