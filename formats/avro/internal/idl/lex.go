package idl

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsonmap"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

type tokenKind int

const (
	endToken tokenKind = iota
	// wordToken is a keyword or a name. A name may have parts in backticks, and is then no keyword.
	wordToken
	numberToken
	stringToken
	punctuationToken
)

type token struct {
	kind tokenKind
	// text is the token as it is written.
	text string
	at   compat.Origin
	// doc is the last doc comment between the previous token and this one, or nil.
	doc *value
}

// String describes the token for an error message.
func (t token) String() string {
	if t.kind == endToken {
		return "the end of the file"
	}
	return fmt.Sprintf("%.80q", t.text)
}

const (
	identifier = `[\pL\p{Nl}_][\pL\p{Nl}\p{Nd}\p{Mn}\p{Mc}\p{Pc}]*`
	namePart   = "(?:" + identifier + "|`" + identifier + "`)"
)

type tokenPattern struct {
	kind    tokenKind
	pattern *regexp.Regexp
}

// tokenPatterns are compiled on first use, since the classes of letters are large.
var tokenPatterns = sync.OnceValue(func() []tokenPattern {
	return []tokenPattern{
		{kind: punctuationToken, pattern: regexp.MustCompile(`^[{}()\[\]<>,;:=@?]`)},
		{kind: wordToken, pattern: regexp.MustCompile(`^` + namePart + `(?:[.-]` + namePart + `)*`)},
		// This takes more than numbers, so that a faulty one is refused as a whole.
		{kind: numberToken, pattern: regexp.MustCompile(`^[-+.0-9](?:[eEpP][-+]|[\w.])*`)},
		{kind: stringToken, pattern: regexp.MustCompile(`^"(?:[^"\\\r\n]|\\.)*"`)},
	}
})

// lexer splits a document into tokens. It keeps the first error, its own or the parser's,
// and from then on is at the end of the file, which ends every loop of the parser.
type lexer struct {
	doc     compat.Document
	locator *jsontree.Locator
	// next is the token that the parser looks at, and offset is where it ends.
	next   token
	offset int
	err    error
}

func newLexer(doc compat.Document) *lexer {
	l := &lexer{doc: doc, locator: jsontree.NewLocator(doc.Text)}
	l.take()
	return l
}

// stop records an error, unless it is nil or there already is one.
func (l *lexer) stop(err error) {
	if l.err == nil && err != nil {
		l.err = err
		l.next = token{kind: endToken}
	}
}

func (l *lexer) fail(at compat.Origin, format string, args ...any) {
	l.stop(jsonmap.Errorf(at, format, args...))
}

func (l *lexer) here() compat.Origin {
	return compat.Origin{Path: l.doc.Path, Position: l.locator.Position(l.offset)}
}

// take returns the next token and moves past it.
func (l *lexer) take() token {
	taken := l.next
	doc := l.skipComments()
	if l.err != nil {
		return taken
	}
	l.next = token{kind: endToken, at: l.here(), doc: doc}
	rest := l.doc.Text[l.offset:]
	for _, candidate := range tokenPatterns() {
		if text := candidate.pattern.FindString(rest); text != "" {
			l.next.kind = candidate.kind
			l.next.text = text
			l.offset += len(text)
			return taken
		}
	}
	if strings.HasPrefix(rest, `"`) {
		l.fail(l.next.at, "this string does not end on its line; add the closing quote")
	} else if rest != "" {
		l.fail(l.next.at, "the character %.1q has no meaning here", rest)
	}
	return taken
}

// skipComments moves past white space and comments, and returns the last doc comment or nil.
func (l *lexer) skipComments() (doc *value) {
	for l.err == nil {
		rest := strings.TrimLeft(l.doc.Text[l.offset:], " \t\r\n\f")
		l.offset = len(l.doc.Text) - len(rest)
		switch {
		case strings.HasPrefix(rest, "//"):
			comment, _, _ := strings.Cut(rest, "\n")
			l.offset += len(comment)
		case strings.HasPrefix(rest, "/*"):
			comment, _, closed := strings.Cut(rest[len("/*"):], "*/")
			if !closed {
				l.fail(l.here(), "this comment does not end; add the closing */")
				return nil
			}
			if text, isDoc := strings.CutPrefix(comment, "*"); isDoc {
				doc = stringAt(l.here(), docText(text))
			}
			l.offset += len("/*") + len(comment) + len("*/")
		default:
			return doc
		}
	}
	return nil
}

// docText is the text of a doc comment without its margin: the stars that start all its
// lines, or else the indentation that the lines after the first share.
func docText(comment string) string {
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(comment, "\r\n", "\n")), "\n")
	for _, stars := range []string{"**", "*"} {
		if text, ok := withoutStars(lines, stars); ok {
			return text
		}
	}
	indent := sharedIndent(lines[1:])
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(line, indent)
	}
	return strings.Join(lines, "\n")
}

// withoutStars joins lines without their leading stars and one blank after those. It reports
// false if a line has none.
func withoutStars(lines []string, stars string) (string, bool) {
	var stripped []string
	for _, line := range lines {
		rest, ok := strings.CutPrefix(strings.TrimLeft(line, " \t"), stars)
		if !ok {
			return "", false
		}
		if strings.HasPrefix(rest, " ") || strings.HasPrefix(rest, "\t") {
			rest = rest[1:]
		}
		stripped = append(stripped, rest)
	}
	return strings.Join(stripped, "\n"), true
}

// sharedIndent is the longest run of blanks that all lines start with.
func sharedIndent(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	indent := strings.TrimSuffix(lines[0], strings.TrimLeft(lines[0], " \t"))
	for _, line := range lines {
		shared := 0
		for shared < min(len(line), len(indent)) && line[shared] == indent[shared] {
			shared++
		}
		indent = indent[:shared]
	}
	return indent
}
