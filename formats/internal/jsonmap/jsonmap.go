// Package jsonmap writes JSON that is translated from another language, and keeps a map
// from each key and value back to the place where its author wrote it.
package jsonmap

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// MaxBytes bounds a translation, which aliases can make far longer than its source.
const MaxBytes = 16 << 20

// Errorf makes the error for a place in a document.
func Errorf(at compat.Origin, format string, args ...any) error {
	return &compat.ParseError{Import: at.Path, Position: at.Position, Message: fmt.Sprintf(format, args...)}
}

// Writer writes one JSON value, with each member and element on a line of its own, so
// that a line number is enough to find an origin. The zero value is ready to use.
type Writer struct {
	text  []byte
	lines []line
	// open holds the arrays and objects that are not closed yet.
	open []container
	// afterKey is set while a key waits for its value.
	afterKey bool
}

// line holds the origins of what is on one line. Without a key, the two are the same.
type line struct {
	key, value  compat.Origin
	valueColumn int
}

type container struct {
	at       compat.Origin
	closer   byte
	hasItems bool
}

// Key starts a member of the open object.
func (w *Writer) Key(at compat.Origin, key string) {
	w.startItem(at)
	quoted := jsontree.Quote(key) + ": "
	w.text = append(w.text, quoted...)
	w.lines[len(w.lines)-1].valueColumn = len(w.open) + utf8.RuneCountInString(quoted) + 1
	w.afterKey = true
}

// Literal writes the JSON text of a string, a number, a boolean or null.
func (w *Writer) Literal(at compat.Origin, text string) error {
	if !w.afterKey {
		w.startItem(at)
	}
	w.afterKey = false
	w.lines[len(w.lines)-1].value = at
	w.text = append(w.text, text...)
	if len(w.text) > MaxBytes {
		return Errorf(at, "written out as JSON, the schema is longer than the limit of %d MiB", MaxBytes>>20)
	}
	return nil
}

// Object starts an object, which [Writer.Close] ends.
func (w *Writer) Object(at compat.Origin) error { return w.start(at, "{", '}') }

// Array starts an array, which [Writer.Close] ends.
func (w *Writer) Array(at compat.Origin) error { return w.start(at, "[", ']') }

func (w *Writer) start(at compat.Origin, opener string, closer byte) error {
	if len(w.open) == jsontree.MaxDepth {
		return Errorf(at, "written out as JSON, the schema is nested deeper than the limit of %d", jsontree.MaxDepth)
	}
	err := w.Literal(at, opener)
	w.open = append(w.open, container{at: at, closer: closer})
	return err
}

// Close ends the innermost array or object.
func (w *Writer) Close() {
	closed := w.open[len(w.open)-1]
	w.open = w.open[:len(w.open)-1]
	if closed.hasItems {
		w.startLine(closed.at)
	}
	w.text = append(w.text, closed.closer)
}

func (w *Writer) startItem(at compat.Origin) {
	if len(w.open) > 0 {
		parent := &w.open[len(w.open)-1]
		if parent.hasItems {
			w.text = append(w.text, ',')
		}
		parent.hasItems = true
	}
	w.startLine(at)
}

func (w *Writer) startLine(at compat.Origin) {
	if len(w.lines) > 0 {
		w.text = append(w.text, '\n')
	}
	w.text = append(w.text, strings.Repeat("\t", len(w.open))...)
	w.lines = append(w.lines, line{key: at, value: at})
}

// Translation returns the finished value. An unknown position maps to the value as a whole.
func (w *Writer) Translation() compat.Translation {
	lines := w.lines
	origin := func(p compat.Position) compat.Origin {
		l := lines[min(max(p.Line, 1), len(lines))-1]
		if p.Column < l.valueColumn {
			return l.key
		}
		return l.value
	}
	return compat.Translation{Text: string(w.text), Origin: origin}
}
