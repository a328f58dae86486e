package text

import (
	"strings"
	"unicode/utf8"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

const byteOrderMark = "\uFEFF"

// lexer cuts a text into words, strings and punctuation, as Confluent does.
type lexer struct {
	source       string
	at           int
	line, column int32
}

// newLexer starts at the beginning of the source, after a byte-order mark if there is one.
func newLexer(source string) lexer {
	start := len(source) - len(strings.TrimPrefix(source, byteOrderMark))
	return lexer{source: source, at: start, line: 1, column: 1}
}

// next returns the next token, which is empty at the end of the text.
func (l *lexer) next() (tree.Place, error) {
	for l.at < len(l.source) {
		rest := l.source[l.at:]
		switch c := rest[0]; {
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
			l.take(1)
		case isWordByte(c):
			return l.take(wordLength(rest)), nil
		case strings.IndexByte("{}[]()<>=;,:", c) >= 0:
			return l.take(1), nil
		case c == '"' || c == '\'':
			return l.quoted(rest)
		case strings.HasPrefix(rest, "//"):
			comment, _, _ := strings.Cut(rest, "\n")
			l.take(len(comment))
		case strings.HasPrefix(rest, "/*"):
			length := strings.Index(rest[2:], "*/")
			if length < 0 {
				return tree.Place{}, l.take(0).Errorf("this comment never ends; close it with */")
			}
			l.take(length + 4)
		default:
			r, _ := utf8.DecodeRuneInString(rest)
			return tree.Place{}, l.take(0).Errorf("the character %+q cannot stand outside a string or a comment", r)
		}
	}
	return l.take(0), nil
}

// quoted reads the string at the start of rest, up to the matching quote.
func (l *lexer) quoted(rest string) (tree.Place, error) {
	for i := 1; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case rest[0]:
			return l.take(i + 1), nil
		}
	}
	return tree.Place{}, l.take(0).Errorf("this string never ends; close it with %c", rest[0])
}

// take advances over length bytes, counting lines and columns, and returns their place.
func (l *lexer) take(length int) tree.Place {
	place := tree.Place{Span: tree.Span{Start: int32(l.at), End: int32(l.at + length)}, Line: l.line, Column: l.column}
	for end := l.at + length; l.at < end; l.at++ {
		if c := l.source[l.at]; c == '\n' {
			l.line, l.column = l.line+1, 1
		} else if utf8.RuneStart(c) {
			l.column++
		}
	}
	return place
}

// Offset is where a position lies in a source, in bytes.
func Offset(source string, position compat.Position) int32 {
	l := newLexer(source)
	for l.at < len(source) && l.isBefore(position) {
		l.take(1)
	}
	return int32(l.at)
}

// PositionAt is the position of an offset in a source.
func PositionAt(source string, offset int32) compat.Position {
	l := newLexer(source)
	l.take(max(0, min(int(offset), len(source))-l.at))
	return l.take(0).Position()
}

// isBefore reports whether the lexer has yet to reach a position.
func (l *lexer) isBefore(position compat.Position) bool {
	if int(l.line) != position.Line {
		return int(l.line) < position.Line
	}
	return int(l.column) < position.Column
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// isWordByte reports whether c can be part of a word. Dots and minus signs can, so a qualified
// name or a negative number is one token.
func isWordByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || isDigit(c) || c == '_' || c == '-' || c == '.'
}

func wordLength(s string) int {
	n := 0
	for n < len(s) && isWordByte(s[n]) {
		n++
	}
	return n
}

// IsWord reports whether s can stand unquoted as a name or a value.
func IsWord(s string) bool { return s != "" && wordLength(s) == len(s) }

func isQuoted(token string) bool { return token != "" && (token[0] == '"' || token[0] == '\'') }

// integerDigits reports whether a word is a decimal or hexadecimal integer, and returns the
// digits and the base to parse it with.
func integerDigits(word string) (digits string, base int, ok bool) {
	hasHexPrefix := strings.HasPrefix(word, "0x") || strings.HasPrefix(word, "0X")
	if hasHexPrefix && len(word) > 2 {
		return word[2:], 16, strings.Trim(word[2:], "0123456789abcdefABCDEF") == ""
	}
	unsigned := strings.TrimPrefix(word, "-")
	return word, 10, unsigned != "" && isDigit(unsigned[0]) && strings.Trim(unsigned, "0123456789") == ""
}
