package protobuf

import "regexp"

const spaceAndComments = `(?:\s|//.*\n|/\*(?:[^*]|\*+[^*/])*\*+/)*`

var (
	// startsWithSyntax matches a text whose first statement, after any comments, names its syntax or edition.
	startsWithSyntax = regexp.MustCompile(`^` + spaceAndComments + `(?:syntax\s*=\s*["']proto|edition\s*=\s*["']\d+["']\s*;)`)
	hasMessage       = regexp.MustCompile(`(?m)^\s*message\s+\w+\s*\{`)
)

// Recognize implements [compat.Recognizer]. A text that does not name its syntax must
// parse, and have a message.
func (f format) Recognize(text string) bool {
	if startsWithSyntax.MatchString(text) {
		return true
	}
	if !hasMessage.MatchString(text) {
		return false
	}
	_, err := f.Outline(text)
	return err == nil
}
