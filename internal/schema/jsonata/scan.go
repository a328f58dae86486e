package jsonata

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	blanks = " \t\r\n\v"
	// punctuation ends a name, and each of its characters is a token or starts one.
	punctuation = ".[]{}(),@#;:?+-*/%|=<>^&!~"
)

var (
	twoCharacterTokens = []string{"..", ":=", "!=", "<=", ">=", "**", "~>", "?:", "??"}
	number             = regexp.MustCompile(`^(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?`)
	escape             = regexp.MustCompile(`^\\(["'\\/bfnrt]|u[0-9a-fA-F]{4})`)
)

// scanner cuts a text into tokens, each of which is a piece of that text.
type scanner struct {
	text string
	// offset is where the next token starts, once peek has passed over what precedes it.
	offset int
	// token is that token, or empty if it has not been scanned yet.
	token string
	err   error
}

// isValue reports whether a token is a name, a variable, a number or a string.
func isValue(token string) bool { return token != "" && !strings.Contains(punctuation, token[:1]) }

// peek gives the next token. It is empty at the end, and after an error.
func (s *scanner) peek() string {
	if s.token == "" {
		s.skipBlanks()
		length := s.tokenLength()
		if s.err == nil {
			s.token = s.rest()[:length]
		}
	}
	return s.token
}

// next reads a token.
func (s *scanner) next() string {
	token := s.peek()
	s.skip(len(token))
	return token
}

func (s *scanner) rest() string { return s.text[s.offset:] }

func (s *scanner) skip(bytes int) {
	s.offset += bytes
	s.token = ""
}

// skipBlanks passes over white space and comments.
func (s *scanner) skipBlanks() {
	for {
		s.offset = len(s.text) - len(strings.TrimLeft(s.rest(), blanks))
		comment, found := strings.CutPrefix(s.rest(), "/*")
		if !found {
			return
		}
		_, after, closed := strings.Cut(comment, "*/")
		if !closed {
			s.fail("the comment has no end")
			return
		}
		s.offset = len(s.text) - len(after)
	}
}

func (s *scanner) tokenLength() int {
	rest := s.rest()
	switch {
	case rest == "":
		return 0
	case len(rest) > 1 && slices.Contains(twoCharacterTokens, rest[:2]):
		return 2
	case !isValue(rest):
		return 1
	case rest[0] == '"', rest[0] == '\'':
		return s.stringLength()
	case rest[0] == '`':
		name, _, closed := strings.Cut(rest[1:], "`")
		if !closed {
			s.fail("the name in backquotes has no end")
		}
		return len(name) + 2
	case '0' <= rest[0] && rest[0] <= '9':
		return len(number.FindString(rest))
	}
	if end := strings.IndexAny(rest, blanks+punctuation); end >= 0 {
		return end
	}
	return len(rest)
}

// stringLength measures a string with its quotes.
func (s *scanner) stringLength() int {
	rest := s.rest()
	for i := 1; i < len(rest); i++ {
		switch rest[i] {
		case rest[0]:
			return i + 1
		case '\\':
			if !escape.MatchString(rest[i:]) {
				s.skip(i)
				s.fail(`the string has an unknown escape; write a backslash as \\`)
				return 0
			}
			i++
		}
	}
	s.fail("the string has no end")
	return 0
}

// skipRegex passes over a regular expression and its flags. Only the parser knows that a slash
// starts one. Each client has its own dialect, so the inside is not checked.
func (s *scanner) skipRegex() {
	rest := s.rest()
	open := 0 // A slash inside brackets is part of the expression.
	for i := 1; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case '(', '[', '{':
			open++
		case ')', ']', '}':
			open--
		case '/':
			if open <= 0 {
				s.skip(len(rest) - len(strings.TrimLeft(rest[i+1:], "im")))
				return
			}
		}
	}
	s.fail("the regular expression has no end")
}

// fail stops with a syntax error at the present offset.
func (s *scanner) fail(format string, args ...any) {
	if s.err != nil {
		return
	}
	before := s.text[:s.offset]
	lineStart := strings.LastIndexByte(before, '\n') + 1
	s.stop(&SyntaxError{
		Line:   1 + strings.Count(before, "\n"),
		Column: 1 + utf8.RuneCountInString(before[lineStart:]),
		Cause:  fmt.Sprintf(format, args...),
	})
}

// stop keeps the first error, and ends the tokens.
func (s *scanner) stop(err error) {
	if s.err == nil {
		s.err = err
	}
	s.skip(len(s.rest()))
}
