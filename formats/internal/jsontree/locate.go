package jsontree

import (
	"strings"
	"unicode/utf8"

	"github.com/schemaregistry/schema-registry/compat"
)

// markEvery is the distance in bytes between the marks of a Locator. A mark is a saved
// position from which a lookup can start counting.
const markEvery = 256

// Locator turns offsets into lines and columns. It reads its text once and only
// as far as it is asked, so each of many lookups is cheap even when the text is
// one long line. It is not safe for concurrent use.
type Locator struct {
	text string
	// marks[i] is the position of the offset (i+1)*markEvery.
	marks []compat.Position
}

// NewLocator does no work until the first lookup.
func NewLocator(text string) *Locator { return &Locator{text: text} }

// Position is the place of the byte at an offset. LF, CRLF and CR end a line,
// and a byte-order mark takes no column.
func (l *Locator) Position(offset int) compat.Position {
	offset = min(max(offset, 0), len(l.text))
	for len(l.marks) < offset/markEvery {
		l.marks = append(l.marks, l.fromMark(len(l.marks), (len(l.marks)+1)*markEvery))
	}
	return l.fromMark(offset/markEvery, offset)
}

// fromMark counts lines and columns from the offset mark*markEvery up to offset.
func (l *Locator) fromMark(mark, offset int) compat.Position {
	at := compat.Position{Line: 1, Column: 1}
	if mark > 0 {
		at = l.marks[mark-1]
	}
	for i := mark * markEvery; i < offset; i++ {
		c := l.text[i]
		loneCR := c == '\r' && !strings.HasPrefix(l.text[i+1:], "\n")
		isByteOrderMark := i == 0 && strings.HasPrefix(l.text, byteOrderMark)
		switch {
		case c == '\n' || loneCR:
			at = compat.Position{Line: at.Line + 1, Column: 1}
		case utf8.RuneStart(c) && !isByteOrderMark:
			at.Column++
		}
	}
	return at
}
