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
	// maxLength is the longest expression that is read, since a tree takes over 100
	// bytes a character. A longer one is accepted unseen, and never decided.
	maxLength = 16 << 10
)

// Regexp is a compiled expression. It is immutable.
type Regexp struct {
	source string
	root   *term
	groups int
	// vague is set when a part of the expression is accepted but not modelled.
	vague bool
}

// String is the source text.
func (re *Regexp) String() string { return re.source }

type op uint8

const (
	opSet op = iota
	opSequence
	opChoice
	opRepeat
	opCapture
	opAtomic
	opAhead
	opBehind
	opAnchor
	opBackreference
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
		return &Regexp{source: source, root: &term{op: opSequence}, vague: true}, nil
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

type flags struct{ ignoreCase, dotAll, comments bool }

type parser struct {
	re *Regexp
	flags
	text       string
	pos, depth int
	// quoting is set between \Q and \E.
	quoting bool
	names   map[string]int
	err     error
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

// at reports whether the next characters are the given syntax.
func (p *parser) at(syntax string) bool { return !p.quoting && strings.HasPrefix(p.rest(), syntax) }

func (p *parser) accept(syntax string) bool {
	found := p.at(syntax)
	if found {
		p.pos += len(syntax)
	}
	return found
}

// span takes up to limit characters of the given kinds.
func (p *parser) span(kinds string, limit int) string {
	start := p.pos
	for p.more() && p.pos-start < limit && strings.IndexByte(kinds, p.text[p.pos]) >= 0 {
		p.pos++
	}
	return p.text[start:p.pos]
}

// skip passes what matches nothing: the marks of quoting, and comments.
func (p *parser) skip() bool {
	for {
		switch {
		case p.quoting && strings.HasPrefix(p.rest(), `\E`):
			p.quoting, p.pos = false, p.pos+2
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

func (p *parser) enter() {
	if p.depth++; p.depth > maxNesting {
		p.fail("brackets are nested deeper than the limit of %d", maxNesting)
	}
}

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

func (p *parser) sequence() *term {
	t := &term{op: opSequence}
	for p.skip() && !p.at("|") && !p.at(")") {
		if atom := p.atom(); atom != nil {
			t.subs = append(t.subs, p.repeated(atom))
		}
	}
	return t
}

// atom gives nil for a group that only sets flags.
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

// one matches a character of the set.
func (p *parser) one(s set) *term {
	if p.ignoreCase {
		s = s.folded()
	}
	return &term{set: s}
}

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
		if most = math.MaxInt32; p.skip() && !p.at("}") {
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

func (p *parser) group() *term {
	outer := p.flags
	t := &term{op: opSequence}
	switch p.skip(); {
	case !p.accept("?"):
		p.capture(t)
	case p.accept(">"):
		t.op = opAtomic
	case p.at("=") || p.at("!"):
		t.op, t.negated = opAhead, p.next() == '!'
	case p.at("<=") || p.at("<!"):
		p.pos++
		t.op, t.negated = opBehind, p.next() == '!'
	case p.accept("<"):
		p.capture(t)
		p.declare(p.groupName(), t.index)
	default:
		if p.setFlags(); p.accept(")") {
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

func (p *parser) capture(t *term) {
	p.re.groups++
	t.op, t.index = opCapture, p.re.groups
}

func (p *parser) groupName() string {
	name := p.span(letters+decimalDigits, math.MaxInt)
	if name == "" || !unicode.IsLetter(rune(name[0])) || !p.accept(">") {
		p.fail("a group's name must be a letter followed by letters and digits")
	}
	return name
}

func (p *parser) declare(name string, index int) {
	if p.names[name] != 0 {
		p.fail("two groups are named %.40s", name)
	}
	if p.names == nil {
		p.names = map[string]int{}
	}
	p.names[name] = index
}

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
	if set(true); p.accept("-") {
		set(false)
	}
	p.skip()
}
