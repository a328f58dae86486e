package idl

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/schemaregistry/schema-registry/compat"
)

// The limits of one text. The lexer applies them, so the parser never sees a text beyond them.
const (
	// MaxDepth bounds the nesting of brackets, and with it the parser's recursion.
	MaxDepth = 64
	// MaxTokens bounds the words and symbols. It leaves out the separators of a list, which
	// the stored text may add.
	MaxTokens    = 100_000
	maxWordBytes = 255
)

// The types of token. A keyword is a word, since a field may have one for its name.
const (
	wordToken lexer.TokenType = iota + 1
	integerToken
	floatToken
	stringToken
	symbolToken
)

const (
	digits      = "0123456789"
	hexDigits   = digits + "abcdefABCDEF"
	wordStarts  = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	wordLetters = wordStarts + digits
	symbols     = ":;,{}()=<>[]*&"
	blanks      = " \t\r\n\uFEFF"
)

// scanner is a [lexer.Lexer] that follows the rules of Apache's compiler.
type scanner struct {
	rest string
	at   lexer.Position

	previous string
	depth    int
	count    int
	// comments has each doc comment under the offset of the token that it precedes.
	comments map[int]Comment
}

func newScanner(text string) *scanner {
	return &scanner{rest: text, at: lexer.Position{Line: 1, Column: 1}, comments: map[int]Comment{}}
}

func (s *scanner) advance(length int) string {
	passed := s.rest[:length]
	s.rest = s.rest[length:]
	s.at.Advance(passed)
	return passed
}

// Next returns the next token.
func (s *scanner) Next() (lexer.Token, error) {
	if err := s.skipComments(); err != nil {
		return lexer.Token{}, err
	}
	if s.rest == "" {
		return lexer.EOFToken(s.at), nil
	}
	tokenType, length, err := s.measure()
	if err != nil {
		return lexer.Token{}, err
	}
	token := lexer.Token{Type: tokenType, Pos: s.at}
	token.Value = s.advance(length)
	return token, s.checkLimits(token)
}

// skipComments moves to the next token, and notes the last doc comment on the way.
func (s *scanner) skipComments() error {
	var doc Comment
	for {
		s.advance(run(s.rest, blanks))
		switch {
		case strings.HasPrefix(s.rest, "//"), strings.HasPrefix(s.rest, "#"):
			line, _, _ := strings.Cut(s.rest, "\n")
			s.advance(len(line))
		case strings.HasPrefix(s.rest, "/*"):
			body, _, closed := strings.Cut(s.rest[len("/*"):], "*/")
			if !closed {
				return errorAt(s.at, "this comment has no end; close it with */")
			}
			if strings.HasPrefix(body, "*") {
				doc = Comment{Text: docText(body), Start: s.at.Offset}
			}
			s.advance(len("/*") + len(body) + len("*/"))
		default:
			if doc.Text != "" {
				s.comments[s.at.Offset] = doc
			}
			return nil
		}
	}
}

// docText takes the stars and the margin out of a doc comment.
func docText(body string) string {
	lines := strings.Split(strings.Trim(body, "*"), "\n")
	for i, line := range lines {
		line = strings.TrimSpace(line)
		if i > 0 {
			line = strings.TrimPrefix(strings.TrimPrefix(line, "*"), " ")
		}
		lines[i] = line
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// measure finds the type and the length of the token that the text goes on with.
func (s *scanner) measure() (lexer.TokenType, int, error) {
	first, _ := utf8.DecodeRuneInString(s.rest)
	switch {
	case strings.ContainsRune(symbols, first):
		return symbolToken, 1, nil
	case strings.ContainsRune(wordStarts, first):
		return wordToken, s.wordLength(), nil
	case first == '"' || first == '\'':
		length, err := s.stringLength()
		return stringToken, length, err
	}
	tokenType, length := measureNumber(s.rest)
	if length == 0 {
		return 0, 0, errorAt(s.at, "the character %q has no meaning in Apache Thrift", first)
	}
	return tokenType, length, nil
}

func (s *scanner) wordLength() int {
	letters := wordLetters
	if s.previous == "smalltalk_category" {
		letters += "-"
	}
	length := run(s.rest, letters)
	for strings.HasPrefix(s.rest[length:], ".") {
		part := run(s.rest[length+1:], letters)
		if part == 0 {
			break
		}
		length += 1 + part
	}
	return length
}

func (s *scanner) stringLength() (int, error) {
	for i := 1; i < len(s.rest) && s.rest[i] != '\n'; i++ {
		switch s.rest[i] {
		case s.rest[0]:
			return i + 1, nil
		case '\\':
			i++
			if run(s.rest[i:min(i+1, len(s.rest))], `rnt"'\`) == 0 {
				return 0, errorAt(s.at, `this string has an unknown escape; Thrift has only \r, \n, \t, \", \' and \\`)
			}
		}
	}
	return 0, errorAt(s.at, "this string does not end on its line")
}

// measureNumber gives a length of 0 if the text starts with no number.
func measureNumber(text string) (lexer.TokenType, int) {
	sign := run(text[:1], "+-")
	if rest, ok := strings.CutPrefix(text[sign:], "0x"); ok && run(rest, hexDigits) > 0 {
		return integerToken, sign + len("0x") + run(rest, hexDigits)
	}
	whole := sign + run(text[sign:], digits)
	length := whole
	if rest, ok := strings.CutPrefix(text[length:], "."); ok && run(rest, digits) > 0 {
		length += 1 + run(rest, digits)
	}
	if length == sign {
		return 0, 0
	}
	if rest := text[length:]; len(rest) > 1 && run(rest[:1], "eE") == 1 {
		prefix := 1 + run(rest[1:2], "+-")
		if power := run(rest[prefix:], digits); power > 0 {
			length += prefix + power
		}
	}
	if length == whole {
		return integerToken, length
	}
	return floatToken, length
}

// run counts the bytes at the start of a text that belong to a set of characters.
func run(text, set string) int {
	if end := strings.IndexFunc(text, func(r rune) bool { return !strings.ContainsRune(set, r) }); end >= 0 {
		return end
	}
	return len(text)
}

func (s *scanner) checkLimits(token lexer.Token) error {
	switch token.Value {
	case "{", "(", "[", "<":
		s.depth++
	case "}", ")", "]", ">":
		s.depth = max(s.depth-1, 0)
	}
	if !isSeparator(token.Value) || isSeparator(s.previous) {
		s.count++
	}
	s.previous = token.Value
	switch {
	case s.depth > MaxDepth:
		return errorAt(token.Pos, "brackets nest more than %d deep", MaxDepth)
	case s.count > MaxTokens:
		return errorAt(token.Pos, "the text has more than %d words and symbols; split it with includes", MaxTokens)
	case token.Type != stringToken && len(token.Value) > maxWordBytes:
		return errorAt(token.Pos, "%.40s… is longer than %d characters", token.Value, maxWordBytes)
	}
	return nil
}

func isSeparator(token string) bool { return token == "," || token == ";" }

func errorAt(at lexer.Position, format string, args ...any) error {
	return &compat.ParseError{Position: compat.Position{Line: at.Line, Column: at.Column}, Message: fmt.Sprintf(format, args...)}
}

// Words lists the keywords and names in a piece of a text that has been parsed.
func Words(text string) []string {
	tokens, _ := lexer.ConsumeAll(newScanner(text)) // The whole text had no error.
	var words []string
	for _, token := range tokens {
		if token.Type == wordToken {
			words = append(words, token.Value)
		}
	}
	return words
}
