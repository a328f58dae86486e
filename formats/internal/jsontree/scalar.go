package jsontree

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxNumber is the longest number that [Options.BoundNumbers] allows.
const maxNumber = 1000

// nonFiniteWords pairs each bare word with the string that it stands for.
var nonFiniteWords = [...]struct{ word, content string }{
	{word: "NaN", content: "NaN"},
	{word: "Infinity", content: "Infinity"},
	{word: "+Infinity", content: "Infinity"},
	{word: "+INF", content: "Infinity"},
	{word: "-Infinity", content: "-Infinity"},
	{word: "-INF", content: "-Infinity"},
}

// word reads a bare word, if it is there and is not the start of a longer one.
func (p *parser) word(word string, kind Kind) bool {
	rest, ok := strings.CutPrefix(p.text[p.pos:], word)
	continues := rest != "" && isWordRune(rune(rest[0]))
	if !ok || continues {
		return false
	}
	p.pos += len(word)
	p.add(kind, p.pos-len(word))
	return true
}

// nonFinite reads one of nonFiniteWords as a string, if one is there.
func (p *parser) nonFinite() bool {
	for _, pair := range nonFiniteWords {
		if p.word(pair.word, String) {
			p.setDecoded(pair.content)
			return true
		}
	}
	return false
}

// setDecoded gives the latest node a content that differs from its source.
func (p *parser) setDecoded(content string) {
	p.decoded = append(p.decoded, content)
	p.nodes[len(p.nodes)-1].bits |= uint32(len(p.decoded)) << numberShift
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// accept consumes the next byte if it is in set, and reports whether it was.
func (p *parser) accept(set string) bool {
	if p.pos == len(p.text) || strings.IndexByte(set, p.text[p.pos]) < 0 {
		return false
	}
	p.pos++
	return true
}

// digits consumes one or more digits.
func (p *parser) digits() bool {
	start := p.pos
	for p.pos < len(p.text) && isDigit(p.text[p.pos]) {
		p.pos++
	}
	return p.pos > start || p.expected("a digit")
}

// number checks the syntax of a number, and leaves converting it to [Value].
func (p *parser) number(depth int) bool {
	start := p.pos
	p.accept("-")
	whole := p.pos
	if !p.digits() {
		return false
	}
	if p.text[whole] == '0' && p.pos > whole+1 {
		return p.fail(start, "a number may not have leading zeros")
	}
	if p.accept(".") && !p.digits() {
		return false
	}
	if p.accept("eE") && !p.exponent() {
		return false
	}
	if p.BoundNumbers && p.pos-start > maxNumber {
		return p.fail(start, "this number is longer than the limit of %d characters", maxNumber)
	}
	p.add(Number, start)
	if depth > 0 || p.pos == len(p.text) {
		return true
	}
	// At the top level no bracket ends the number, so white space has to.
	return p.accept(" \t\r\n") || p.expected("the end of the number")
}

// exponent reads what follows the e or E of a number.
func (p *parser) exponent() bool {
	start := p.pos
	p.accept("+-")
	if !p.digits() {
		return false
	}
	if p.BoundNumbers {
		if _, err := strconv.ParseInt(p.text[start:p.pos], 10, 32); err != nil {
			return p.fail(start, "this exponent does not fit in 32 bits")
		}
	}
	return true
}

// string reads a string. It copies the content only if that has an escape.
func (p *parser) string() bool {
	start := p.pos
	p.pos++
	var content []byte // Stays nil until the first escape.
	for {
		from := p.pos
		p.pos += plainLength(p.text[from:])
		switch {
		case p.pos == len(p.text):
			return p.fail(start, "this string is never closed")
		case p.text[p.pos] == '"':
			p.pos++
			p.add(String, start)
			if content != nil {
				p.setDecoded(string(content) + p.text[from:p.pos-1])
			}
			return true
		case p.text[p.pos] == '\\':
			r, length := unescape(p.text[p.pos:])
			if length == 0 {
				return p.fail(p.pos, `JSON has no escape %.2q; write a backslash as \\ and a code as \u00e9`, p.text[p.pos:])
			}
			content = utf8.AppendRune(append(content, p.text[from:p.pos]...), r)
			p.pos += length
		case p.text[p.pos] < ' ':
			return p.fail(p.pos, "a string may not hold a raw %q; escape it, or close the string", p.text[p.pos])
		default:
			return p.fail(p.pos, "byte 0x%X is not valid UTF-8; save the text as UTF-8", p.text[p.pos])
		}
	}
}

// plainLength counts the bytes at the start of text that need no attention in a string. It
// stops at a quote, a backslash, a control character or invalid UTF-8.
func plainLength(text string) int {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"' || c == '\\' || c < ' ':
			return i
		case c >= utf8.RuneSelf:
			_, size := utf8.DecodeRuneInString(text[i:])
			if size == 1 {
				return i
			}
			i += size - 1
		}
	}
	return len(text)
}

// unescape reads the escape that text starts with. The length is 0 for a bad one.
func unescape(text string) (r rune, length int) {
	if len(text) < 2 {
		return 0, 0
	}
	if i := strings.IndexByte(`"\/bfnrt`, text[1]); i >= 0 {
		return rune("\"\\/\b\f\n\r\t"[i]), 2
	}
	r, ok := codeUnit(text)
	if !ok {
		return 0, 0
	}
	// Two escapes in a row may be a surrogate pair.
	if low, ok := codeUnit(text[unitLength:]); ok {
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, 2 * unitLength
		}
	}
	return r, unitLength
}

// unitLength is the length of the escape for one UTF-16 code unit.
const unitLength = len(`\u0000`)

// codeUnit reads the \uXXXX escape that text starts with.
func codeUnit(text string) (rune, bool) {
	if len(text) < unitLength || !strings.HasPrefix(text, `\u`) {
		return 0, false
	}
	unit, err := strconv.ParseUint(text[2:unitLength], 16, 16)
	return rune(unit), err == nil
}
