package javare

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// escapedAtom reads what follows a backslash outside a class.
func (p *parser) escapedAtom() *term {
	start := p.pos
	switch c := p.next(); c {
	case 'A', 'G':
		return &term{op: opAnchor, index: 'A'}
	case 'b', 'B', 'z', 'Z':
		if c == 'b' && p.accept("{g}") { // Grapheme boundaries are not modelled.
			p.re.unmodelled = true
		}
		return &term{op: opAnchor, index: int(c)}
	case 'R':
		return &term{set: set{ranges: verticalSpace}}
	case 'X':
		return &term{set: dot(true)}
	case 'k':
		return p.namedReference()
	case '1', '2', '3', '4', '5', '6', '7', '8', '9':
		return p.numberedReference(int(c - '0'))
	}
	p.pos = start
	p.pos = start
	s, _ := p.escape()
	return p.one(s)
}

// numberedReference reads a backreference after its first digit. Further digits belong
// to it only while they name a group that has begun.
func (p *parser) numberedReference(index int) *term {
	for p.more() && strings.IndexByte(decimalDigits, p.text[p.pos]) >= 0 {
		longer := index*10 + int(p.text[p.pos]-'0')
		if longer > p.re.groups {
			break
		}
		index = longer
		p.pos++
	}
	return &term{op: opBackreference, index: index}
}

// namedReference reads the <name> after \k.
func (p *parser) namedReference() *term {
	if !p.accept("<") {
		p.fail(`\k must be followed by <name>`)
	}
	name := p.groupName()
	if p.names[name] == 0 {
		p.fail("no earlier group is named %.40s", name)
	}
	return &term{op: opBackreference, index: p.names[name]}
}

// escape reads an escape that matches one character, after its backslash. It returns
// the set of characters and, if the set has just one, that character; otherwise -1.
func (p *parser) escape() (set, rune) {
	c := p.next()
	if ranges := shorthand(c); ranges != nil {
		return set{ranges: ranges, negated: c < 'a'}, -1
	}
	if c == 'p' || c == 'P' {
		return set{members: []set{p.property()}, negated: c == 'P'}, -1
	}
	c = p.character(c)
	return single(c), c
}

// character reads the rest of an escape that stands for one character, given the
// character after the backslash.
func (p *parser) character(c rune) rune {
	const hexDigits = decimalDigits + "abcdefABCDEF"
	switch control := strings.IndexRune("aefnrt", c); {
	case c < 0:
		p.fail("the expression ends with a backslash")
	case control >= 0:
		return rune("\a\x1b\f\n\r\t"[control])
	case c == '0' && p.rest() >= "4": // An octal code ends at \0377, so this one has two digits.
		return p.code(p.span("01234567", 2), 1, 8)
	case c == '0':
		return p.code(p.span("01234567", 3), 1, 8)
	case c == 'c' && p.more():
		return p.next() ^ 64
	case c == 'x' && p.accept("{"):
		digits := p.span(hexDigits, math.MaxInt)
		if !p.accept("}") {
			digits = ""
		}
		return p.code(digits, 1, 16)
	case c == 'x':
		return p.code(p.span(hexDigits, 2), 2, 16)
	case c == 'u':
		unit := p.code(p.span(hexDigits, 4), 4, 16)
		highSurrogate := 0xD800 <= unit && unit < 0xDC00
		if highSurrogate && (p.at(`\uD`) || p.at(`\ud`)) {
			p.pos += 2
			return utf16.DecodeRune(unit, p.code(p.span(hexDigits, 4), 4, 16))
		}
		return unit
	case c == 'N' && p.accept("{"):
		p.braced()
		p.re.unmodelled = true
	case strings.ContainsRune(letters+decimalDigits, c):
		p.fail(`\%c is not an escape that Java allows here`, c)
	}
	return c
}

// code converts the digits of a character code, of which there must be at least
// fewest.
func (p *parser) code(digits string, fewest, base int) rune {
	code, err := strconv.ParseInt(digits, base, 32)
	if err != nil || len(digits) < fewest || code > unicode.MaxRune {
		p.fail(`a character code must be written like \0101, \x41, \x{41} or \u0041`)
	}
	return rune(code)
}

// braced takes the text up to a closing brace.
func (p *parser) braced() string {
	name, _, closed := strings.Cut(p.rest(), "}")
	if !closed {
		p.fail("a name is not closed with }")
		return ""
	}
	p.pos += len(name) + 1
	return name
}

// class reads the inside of square brackets.
func (p *parser) class() set {
	p.enter()
	negated := p.accept("^")
	// operands holds the finished sides of an intersection with &&.
	var operands []set
	var current set
	for first := true; first || !p.accept("]"); first = false {
		switch {
		case !p.skip():
			p.fail("a character class is not closed with ]")
			return set{}
		case p.accept("["):
			current.members = append(current.members, p.class())
		case p.accept("&&"):
			if !current.empty() {
				operands = append(operands, current)
				current = set{}
			}
		default:
			p.classItem(&current)
		}
		p.skip()
	}
	p.depth--
	if operands == nil {
		current.negated = negated
		return current
	}
	if !current.empty() {
		operands = append(operands, current)
	}
	return set{members: operands, intersect: true, negated: negated}
}

// classItem adds a character, a range or an escape to a class.
func (p *parser) classItem(class *set) {
	item, low := p.classCharacter()
	if low < 0 {
		class.members = append(class.members, item)
		return
	}
	high := low
	p.skip()
	if !p.at("-]") && !p.at("-[") && p.accept("-") {
		p.skip()
		_, high = p.classCharacter()
		if high < low {
			p.fail("a range of characters ends below its start")
		}
	}
	class.ranges = append(class.ranges, low, high)
}

// classCharacter reads a character or an escape in a class. Its results are like those
// of escape.
func (p *parser) classCharacter() (set, rune) {
	if p.accept(`\`) {
		return p.escape()
	}
	return set{}, p.next()
}

// property reads the name after \p.
func (p *parser) property() set {
	var name string
	if p.accept("{") {
		name = p.braced()
	} else {
		name = string(p.next())
	}
	bare, prefixed := strings.CutPrefix(name, "Is")
	if _, value, keyed := strings.Cut(name, "="); keyed {
		bare, prefixed = value, true
	}
	if s, ok := namedSet(bare); ok {
		return s
	}
	if script := unicode.Scripts[bare]; prefixed && script != nil {
		return set{table: script}
	}
	// Blocks, Java's own properties and other prefixed names are accepted unchecked.
	mayExist := prefixed || strings.HasPrefix(name, "In") || strings.HasPrefix(name, "java") || name == "LD"
	if bare == "" || !mayExist {
		p.fail(`Java knows no property %.40q; a script is written like \p{IsGreek}, and a category like \p{L}`, name)
	}
	p.re.unmodelled = true
	return set{}
}
