// Package javare reads regular expressions in Java's syntax, which is what
// Confluent holds a schema's patterns to. Go's own syntax has no lookaround or
// backreferences, and allows some things that Java does not.
//
// [Compile] accepts what it cannot judge, such as the name of a Unicode block.
// [Regexp.Find] backtracks for a bounded number of steps and says when it could
// not decide, and [Regexp.Sample] proposes texts that may match.
package javare

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxNesting bounds groups and classes, and with them the parser's stack.
	maxNesting = 1000
	// maxLength is the longest expression that is parsed, since its tree takes over 100
	// bytes for each character. A longer one is accepted unchecked, and searches with it
	// are undecided.
	maxLength = 16 << 10
)

// Regexp is a compiled expression. It is immutable.
type Regexp struct {
	source string
	root   *term
	groups int
	// vague is set when a part of the expression is accepted but not modelled.
	unmodelled bool
}

// String is the source text.
func (re *Regexp) String() string { return re.source }

// op is the kind of a term.
type op uint8

const (
	opSet           op = iota // one character of a set
	opSequence                // ab
	opChoice                  // a|b
	opRepeat                  // a*, a+, a? or a{2,5}
	opCapture                 // (a)
	opAtomic                  // (?>a)
	opAhead                   // (?=a) or (?!a)
	opBehind                  // (?<=a) or (?<!a)
	opAnchor                  // ^, $, \b and their like
	opBackreference           // \1 or \k<name>
)

// term is a node of the syntax tree.
type term struct {
	op op
	// negated belongs to a lookaround, and lazy, min and max to a repeat.
	negated, lazy bool
	min, max      int
	// index is the number of a group, or the letter of an anchor's escape.
	index int
	set   set
	subs  []*term
}

// Compile reads an expression. The error says what is wrong and where.
func Compile(source string) (*Regexp, error) {
	if len(source) > maxLength {
		return &Regexp{source: source, root: &term{op: opSequence}, unmodelled: true}, nil
	}
	p := parser{text: source, re: &Regexp{source: source}}
	p.re.root = p.choice()
	if p.more() {
		p.fail("a ) closes no group")
	}
	if p.err != nil {
		return nil, p.err
	}
	return p.re, nil
}

// flags are the inline flags (?i), (?s) and (?x).
type flags struct{ ignoreCase, dotAll, comments bool }

// parser is a recursive-descent parser. Its methods are named after what they read.
type parser struct {
	re *Regexp
	flags
	text       string
	pos, depth int
	// quoting is set between \Q and \E.
	quoting bool
	// names holds the number of each named group.
	names map[string]int
	err   error
}

// fail keeps the first error and skips the rest of the text.
func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf("%s, near character %d", fmt.Sprintf(format, args...), utf8.RuneCountInString(p.text[:p.pos]))
	}
	p.pos = len(p.text)
}

func (p *parser) more() bool { return p.pos < len(p.text) }

func (p *parser) rest() string { return p.text[p.pos:] }

// next takes a character, or gives -1 at the end.
func (p *parser) next() rune {
	if !p.more() {
		return -1
	}
	r, size := utf8.DecodeRuneInString(p.rest())
	p.pos += size
	return r
}

// at reports whether the next characters are the given syntax. Between \Q and \E
// nothing is syntax.
func (p *parser) at(syntax string) bool { return !p.quoting && strings.HasPrefix(p.rest(), syntax) }

// accept consumes the given syntax if it is next, and reports whether it was.
func (p *parser) accept(syntax string) bool {
	found := p.at(syntax)
	if found {
		p.pos += len(syntax)
	}
	return found
}

// span consumes and returns up to limit characters from a list of allowed ones.
func (p *parser) span(kinds string, limit int) string {
	start := p.pos
	for p.more() && p.pos-start < limit && strings.IndexByte(kinds, p.text[p.pos]) >= 0 {
		p.pos++
	}
	return p.text[start:p.pos]
}

// skip consumes what matches nothing: \Q, \E and, under (?x), white space and
// comments. It reports whether any text remains.
func (p *parser) skip() bool {
	for {
		switch {
		case p.quoting && strings.HasPrefix(p.rest(), `\E`):
			p.quoting = false
			p.pos += len(`\E`)
		case p.accept(`\Q`):
			p.quoting = true
		case p.comments && p.accept("#"):
			for p.more() && p.text[p.pos] != '\n' {
				p.pos++
			}
		case !p.comments || p.quoting || p.span(" \t\n\v\f\r", math.MaxInt) == "":
			return p.more()
		}
	}
}

// enter counts one more level of brackets. The caller decrements depth when it leaves.
func (p *parser) enter() {
	p.depth++
	if p.depth > maxNesting {
		p.fail("brackets are nested deeper than the limit of %d", maxNesting)
	}
}

// choice reads alternatives that are separated by |.
func (p *parser) choice() *term {
	first := p.sequence()
	if !p.at("|") {
		return first
	}
	t := &term{op: opChoice, subs: []*term{first}}
	for p.accept("|") {
		t.subs = append(t.subs, p.sequence())
	}
	return t
}

// sequence reads terms up to the end of an alternative.
func (p *parser) sequence() *term {
	t := &term{op: opSequence}
	for p.skip() && !p.at("|") && !p.at(")") {
		if atom := p.atom(); atom != nil {
			t.subs = append(t.subs, p.repeated(atom))
		}
	}
	return t
}

// atom reads what a quantifier can follow. It returns nil for a group that only sets
// flags.
func (p *parser) atom() *term {
	if p.at("{") { // Java lets a count follow nothing.
		return &term{op: opSequence}
	}
	c := p.next()
	if p.quoting {
		return p.one(single(c))
	}
	switch c {
	case '(':
		return p.group()
	case '[':
		return p.one(p.class())
	case '\\':
		return p.escapedAtom()
	case '^':
		return &term{op: opAnchor, index: 'A'}
	case '$':
		return &term{op: opAnchor, index: 'Z'}
	case '.':
		return &term{set: dot(p.dotAll)}
	case '*', '+', '?':
		p.fail("%c has nothing to repeat", c)
	}
	return p.one(single(c))
}

// one makes a term that matches one character of a set, under the current flags.
func (p *parser) one(s set) *term {
	if p.ignoreCase {
		s = s.folded()
	}
	return &term{set: s}
}

// repeated reads the quantifier after an atom, if there is one. A possessive
// quantifier becomes an atomic group.
func (p *parser) repeated(atom *term) *term {
	p.skip()
	least, most := 0, math.MaxInt32
	switch {
	case p.accept("*"):
	case p.accept("+"):
		least = 1
	case p.accept("?"):
		most = 1
	case p.accept("{"):
		least, most = p.count()
	default:
		return atom
	}
	p.skip()
	t := &term{op: opRepeat, min: least, max: most, subs: []*term{atom}, lazy: p.accept("?")}
	if !t.lazy && p.accept("+") {
		return &term{op: opAtomic, subs: []*term{t}}
	}
	return t
}

const (
	decimalDigits = "0123456789"
	letters       = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// count reads a quantifier such as {2,5}, after its opening brace.
func (p *parser) count() (least, most int) {
	number := func() int {
		n, err := strconv.ParseInt(p.span(decimalDigits, math.MaxInt), 10, 32)
		if err != nil {
			p.fail(`a { must start a count such as {2} or {2,5}; write \{ for the character`)
		}
		p.skip()
		return int(n)
	}
	least = number()
	most = least
	if p.accept(",") {
		most = math.MaxInt32
		if p.skip() && !p.at("}") {
			most = number()
		}
	}
	if !p.accept("}") {
		p.fail("a count is not closed with }")
	} else if most < least {
		p.fail("a count ends below its start")
	}
	return least, most
}

// group reads a group after its opening parenthesis. It returns nil for one such as
// (?i), whose flags last until the enclosing group ends.
func (p *parser) group() *term {
	outer := p.flags
	t := &term{op: opSequence}
	p.skip()
	switch {
	case !p.accept("?"):
		p.capture(t)
	case p.accept(">"):
		t.op = opAtomic
	case p.at("=") || p.at("!"):
		t.op = opAhead
		t.negated = p.next() == '!'
	case p.at("<=") || p.at("<!"):
		p.pos++
		t.op = opBehind
		t.negated = p.next() == '!'
	case p.accept("<"):
		p.capture(t)
		p.declare(p.groupName(), t.index)
	default:
		p.setFlags()
		if p.accept(")") {
			return nil
		}
		if !p.accept(":") {
			p.fail("Java knows no such kind of group; a named one is written (?<name>...)")
		}
	}
	p.enter()
	t.subs = []*term{p.choice()}
	if !p.accept(")") {
		p.fail("a group is not closed with )")
	}
	p.flags = outer
	p.depth--
	return t
}

// capture makes a term the next numbered group.
func (p *parser) capture(t *term) {
	p.re.groups++
	t.op, t.index = opCapture, p.re.groups
}

// groupName reads the name of a group and the > after it.
func (p *parser) groupName() string {
	name := p.span(letters+decimalDigits, math.MaxInt)
	if name == "" || !unicode.IsLetter(rune(name[0])) || !p.accept(">") {
		p.fail("a group's name must be a letter followed by letters and digits")
	}
	return name
}

// declare records the number of a named group.
func (p *parser) declare(name string, index int) {
	if p.names[name] != 0 {
		p.fail("two groups are named %.40s", name)
	}
	if p.names == nil {
		p.names = map[string]int{}
	}
	p.names[name] = index
}

// setFlags reads flags such as i-s. It accepts all of Java's, and models three.
func (p *parser) setFlags() {
	set := func(on bool) {
		for _, flag := range p.span("idmsuxUc", math.MaxInt) {
			switch flag {
			case 'i':
				p.ignoreCase = on
			case 's':
				p.dotAll = on
			case 'x':
				p.comments = on
			}
		}
	}
	set(true)
	if p.accept("-") {
		set(false)
	}
	p.skip()
}
