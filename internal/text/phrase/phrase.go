// Package phrase words the small parts that messages share.
package phrase

import (
	"fmt"
	"unicode/utf8"
)

// Count is a number with its noun, such as "1 finding" or "2 findings".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Clip cuts a text to some characters, and marks the cut with an ellipsis.
func Clip(text string, most int) string {
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return fmt.Sprintf("%.*s…", most, text)
}
