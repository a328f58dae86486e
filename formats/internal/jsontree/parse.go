package jsontree

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/schemaregistry/schema-registry/compat"
)

const (
	// MaxDepth is the deepest nesting of arrays and objects that is read.
	MaxDepth = 1000
	// maxText keeps every count within the bits that a node has for it.
	maxText = 128 << 20
	// maxScan is the most keys that an object has without getting an index.
	maxScan = 32

	byteOrderMark = "\uFEFF"
)

// Options lists the departures from standard JSON. The zero value has none.
type Options struct {
	// Comments allows // and /* */ before and inside the value, but not after.
	Comments bool
	// ByteOrderMark skips one at the start of the text.
	ByteOrderMark bool
	// IgnoreTrailing stops reading after the first complete value.
	IgnoreTrailing bool
	// NonFinite reads the bare words NaN, Infinity and INF, the last two with a
	// sign, as the strings "NaN", "Infinity" and "-Infinity".
	NonFinite bool
	// BoundNumbers refuses a number of over 1,000 characters, or with an
	// exponent beyond 32 bits.
	BoundNumbers bool
}

// Parse reads a JSON text in linear time. The error is a [*compat.ParseError].
func Parse(text string, options Options) (Value, error) {
	if len(text) > maxText {
		return Value{}, &compat.ParseError{Message: fmt.Sprintf("the text is longer than %d MiB", maxText>>20)}
	}
	p := parser{document: &document{text: text, nodes: make([]node, 0, nodeBound(text))}, Options: options}
	if options.ByteOrderMark && strings.HasPrefix(text, byteOrderMark) {
		p.pos = len(byteOrderMark)
	}
	if p.value(0) && !options.IgnoreTrailing {
		p.Comments = false
		p.skip()
		if p.pos < len(text) {
			p.fail(p.pos, "only white space may follow the end of the JSON value, but there is %s", p.found())
		}
	}
	if p.err != nil {
		return Value{}, p.err
	}
	return Value{doc: p.document}, nil
}

// nodeBound estimates the number of nodes in a text, so that they are allocated once. It
// is never too low, because a comma, a colon or an opening bracket comes before every node
// but the first.
func nodeBound(text string) int {
	separators := strings.Count(text, ",") + strings.Count(text, ":") + strings.Count(text, "[") + strings.Count(text, "{")
	return min(separators, len(text)/2) + 1
}

// parser reads by recursive descent. A method that returns false has set err.
type parser struct {
	*document
	Options
	pos int
	err error
}

// fail records an error, unless there is one already. It always returns false.
func (p *parser) fail(offset int, format string, args ...any) bool {
	if p.err == nil {
		p.err = &compat.ParseError{Position: NewLocator(p.text).Position(offset), Message: fmt.Sprintf(format, args...)}
	}
	return false
}

// expected fails with a message that says what should come next, and what does.
func (p *parser) expected(what string) bool {
	return p.fail(p.pos, "expected %s but found %s", what, p.found())
}

// found describes what stands at the current position.
func (p *parser) found() string {
	rest := p.text[p.pos:]
	r, _ := utf8.DecodeRuneInString(rest)
	word := rest[:len(rest)-len(strings.TrimLeftFunc(rest, isWordRune))]
	switch {
	case rest == "":
		return "the end of the text"
	case r == '\uFEFF':
		return "a byte-order mark; send the text without it"
	case r == '\'':
		return "a single quote; JSON uses double quotes"
	case strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*"):
		return "a comment"
	case word != "":
		return fmt.Sprintf("%.40s without quotes", word)
	default:
		return fmt.Sprintf("%q", r)
	}
}

// isWordRune reports whether r can be part of a bare word such as true or null.
func isWordRune(r rune) bool {
	isLetter := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
	return isLetter || '0' <= r && r <= '9' || r == '_'
}

// skip moves to the next token and returns its first byte, or 0 at the end.
func (p *parser) skip() byte {
	for p.pos < len(p.text) {
		switch c := p.text[p.pos]; {
		case c == ' ' || c == '\n' || c == '\t' || c == '\r':
			p.pos++
		case c == '/' && p.Comments && p.comment():
		// comment has moved past it.
		default:
			return c
		}
	}
	return 0
}

// comment consumes a comment, and reports whether there was a complete one.
func (p *parser) comment() bool {
	length := commentLength(p.text[p.pos:])
	if length == 0 && strings.HasPrefix(p.text[p.pos:], "/*") {
		return p.fail(p.pos, "this comment is never closed with */")
	}
	p.pos += length
	return length > 0
}

// commentLength measures the comment that text starts with, short of the line
// end that closes it. It is 0 if there is no complete one.
func commentLength(text string) int {
	switch {
	case strings.HasPrefix(text, "//"):
		if end := strings.IndexAny(text, "\r\n"); end >= 0 {
			return end
		}
		return len(text)
	case strings.HasPrefix(text, "/*"):
		if end := strings.Index(text[2:], "*/"); end >= 0 {
			return end + len("/**/")
		}
	}
	return 0
}

// add appends a node that runs from start to the current position.
func (p *parser) add(kind Kind, start int) uint32 {
	p.nodes = append(p.nodes, node{start: uint32(start), end: uint32(p.pos), bits: uint32(kind)})
	return uint32(len(p.nodes) - 1)
}

// value reads any value. depth counts the arrays and objects around it.
func (p *parser) value(depth int) bool {
	switch c := p.skip(); {
	case c == '"':
		return p.string()
	case (c == '{' || c == '[') && depth == MaxDepth:
		return p.fail(p.pos, "arrays and objects are nested deeper than the limit of %d", MaxDepth)
	case c == '{':
		return p.object(depth + 1)
	case c == '[':
		return p.array(depth + 1)
	case p.word("null", Null) || p.word("true", Bool) || p.word("false", Bool):
		return true
	case p.NonFinite && p.nonFinite():
		return true
	case c == '-' || isDigit(c):
		return p.number(depth)
	default:
		return p.expected("a JSON value")
	}
}

// array reads an array, starting at its opening bracket.
func (p *parser) array(depth int) bool {
	self := p.add(Array, p.pos)
	p.pos++
	var count, previous uint32
	for more := p.skip() != ']'; more; count++ {
		at := uint32(len(p.nodes))
		if !p.value(depth) {
			return false
		}
		p.link(&previous, at)
		more = p.comma(']')
	}
	return p.close(self, count, ']')
}

// object reads an object, starting at its opening brace. Once it has more than maxScan
// keys it gets an index, so that finding repeats stays linear.
func (p *parser) object(depth int) bool {
	self := p.add(Object, p.pos)
	p.pos++
	var (
		count    uint32 // Distinct keys.
		uses     uint32 // Keys, including repeats.
		previous uint32
		index    map[string]uint32
	)
	for more := p.skip() != '}'; more; uses++ {
		key := uint32(len(p.nodes))
		if !p.member(depth) {
			return false
		}
		if uses == maxScan {
			index = p.index(self)
		}
		p.link(&previous, key)
		if first := p.firstUse(self, key, index); first != key {
			p.repeat(first, key)
		} else {
			count++
		}
		more = p.comma('}')
	}
	return p.close(self, count, '}')
}

// member reads a key, a colon and a value.
func (p *parser) member(depth int) bool {
	if p.skip() != '"' {
		return p.expected("a key in double quotes")
	}
	if !p.string() {
		return false
	}
	if p.skip() != ':' {
		return p.expected("a colon after the key")
	}
	p.pos++
	return p.value(depth)
}

// link makes the node at the successor of the previous item, and then the previous item
// itself.
func (p *parser) link(previous *uint32, at uint32) {
	if *previous != 0 {
		p.nodes[*previous].next = at
	}
	*previous = at
}

// comma consumes a comma and reports whether an item should follow.
func (p *parser) comma(closer byte) bool {
	if p.skip() != ',' {
		return false
	}
	comma := p.pos
	p.pos++
	if p.skip() == closer {
		return p.fail(comma, "remove the comma before the closing %q", closer)
	}
	return true
}

// close consumes the closing bracket of the container at the node self, and records the
// container's end and length.
func (p *parser) close(self, count uint32, closer byte) bool {
	if p.skip() != closer {
		return p.expected(fmt.Sprintf("a comma or %q", closer))
	}
	p.pos++
	p.nodes[self].end = uint32(p.pos)
	p.nodes[self].bits |= count << numberShift
	return p.err == nil
}

// index gives an object an index of the keys that it has so far.
func (p *parser) index(object uint32) map[string]uint32 {
	index := make(map[string]uint32, 2*maxScan)
	for at := object + 1; at != 0; at = p.nodes[at].next {
		if p.nodes[at].bits&shadowKey == 0 {
			index[p.str(at)] = at
		}
	}
	if p.keys == nil {
		p.keys = map[uint32]map[string]uint32{}
	}
	p.keys[object] = index
	return index
}

// firstUse gives the node of the first key of an object that equals key, which is key
// itself unless it is a repeat. It adds a new key to the index, if there is one.
func (p *parser) firstUse(object, key uint32, index map[string]uint32) uint32 {
	name := p.str(key)
	if index == nil {
		at := object + 1
		for at != key && p.str(at) != name {
			at = p.nodes[at].next
		}
		return at
	}
	if first, ok := index[name]; ok {
		return first
	}
	index[name] = key
	return key
}

// repeat records that key repeats first, whose value it therefore overrides.
func (p *parser) repeat(first, key uint32) {
	if p.lastValue == nil {
		p.lastValue = map[uint32]uint32{}
	}
	p.lastValue[first] = key + 1
	p.nodes[first].bits |= repeatedKey
	p.nodes[key].bits |= shadowKey
}
