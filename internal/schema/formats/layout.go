package formats

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// LaidOut indents a schema that is stored as compact JSON, keeping the spelling
// of its strings and numbers. A text that is not JSON is returned as it is.
func LaidOut(text string) string {
	value := jsontext.Value(text)
	if value.Indent(jsontext.WithIndent("  ")) != nil {
		return text
	}
	return string(value) + "\n"
}

// SameButForLayout reports whether two texts differ only in what [LaidOut], an
// editor or git does to white space: between JSON's tokens, at the ends, and in
// line endings.
func SameButForLayout(a, b string) bool { return a == b || withoutLayout(a) == withoutLayout(b) }

// withoutLayout compacts JSON. In any other text it only trims the ends and unifies line endings.
func withoutLayout(text string) string {
	text = strings.Trim(text, "\uFEFF \t\r\n")
	if value := jsontext.Value(text); value.Compact() == nil {
		return string(value)
	}
	return strings.ReplaceAll(text, "\r\n", "\n")
}
