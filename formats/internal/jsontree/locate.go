package jsontree

import (
	"strings"
	"unicode/utf8"

	"github.com/schemaregistry/schema-registry/compat"
)

// markEvery is the distance in bytes between two positions that a Locator keeps.
const markEvery = 256

// Locator turns offsets into lines and columns. It reads its text once and only
// as far as it is asked, so each of many lookups is cheap even when the text is
// one long line. It is not safe for concurrent use.
type Locator struct {
	text string
	// marks holds the positions of the multiples of markEvery, from the first.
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

func (l *Locator) fromMark(mark, offset int) compat.Position {
	at := compat.Position{Line: 1, Column: 1}
	if mark > 0 {
		at = l.marks[mark-1]
	}
	for i := mark * markEvery; i < offset; i++ {
		switch c := l.text[i]; {
		case c == '\n' || c == '\r' && (i+1 == len(l.text) || l.text[i+1] != '\n'):
			at = compat.Position{Line: at.Line + 1, Column: 1}
		case utf8.RuneStart(c) && (i > 0 || !strings.HasPrefix(l.text, byteOrderMark)):
			at.Column++
		}
	}
	return at
}
