// Package jsonata checks the syntax of JSONata 2 expressions, which migration rules are written in.
//
// The Go libraries know only JSONata 1.5, and refuse sound expressions that use %, @, # or a
// comment. So this package recognizes the grammar itself. It builds no tree, and therefore
// needs no precedence: an expression is operands with operators between them. It accepts a few
// texts that clients refuse only after parsing, such as a number as a step of a path.
package jsonata

import (
	"fmt"
	"slices"
	"strings"
)

// maxDepth bounds the nesting, and with it the stack.
const maxDepth = 250

// ErrTooDeep means that an expression was not checked to its end.
var ErrTooDeep = fmt.Errorf("it is nested over %d levels deep", maxDepth)

// SyntaxError is the first fault in an expression. Line and Column count from 1.
type SyntaxError struct {
	Line, Column int
	Cause        string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Cause)
}

// Check gives a [*SyntaxError] for an expression that does not parse, or [ErrTooDeep]. It takes
// time in proportion to the expression's length.
func Check(expression string) error {
	p := parser{scanner: scanner{text: expression}}
	p.expression()
	if p.peek() != "" {
		p.unexpected("an operator")
	}
	return p.err
}

// binaryOperators stand between two operands, and mean nothing more to the syntax.
var binaryOperators = []string{
	".", "+", "-", "*", "/", "%", "&", "=", "!=", "<", "<=", ">", ">=", "~>", "?:", "??", ":=", "and", "or", "in",
}

// parser descends through an expression. After the first error its scanner has no more
// tokens, so every loop ends and no method needs to return the error.
type parser struct {
	scanner
	depth int
}

func (p *parser) expression() {
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > maxDepth {
		p.stop(ErrTooDeep)
		return
	}
	p.operand()
	for p.continuation() {
	}
}

// continuation reads an operator with what it needs on its right, and reports whether there was one.
func (p *parser) continuation() bool {
	switch {
	case slices.Contains(binaryOperators, p.peek()):
		p.next()
		p.operand()
	case p.accept("("):
		p.list(")", p.argument)
	case p.accept("["):
		if !p.accept("]") {
			p.expression()
			p.expect("]")
		}
	case p.accept("{"):
		p.list("}", p.pair)
	case p.accept("^"):
		p.expect("(")
		p.sortTerms()
	case p.accept("@"), p.accept("#"):
		p.variable()
	case p.accept("?"):
		p.expression()
		if p.accept(":") {
			p.operand()
		}
	default:
		return false
	}
	return true
}

func (p *parser) operand() {
	for p.accept("-") {
	}
	switch token := p.peek(); {
	case p.accept("("):
		p.block()
	case p.accept("["):
		p.list("]", p.item)
	case p.accept("{"):
		p.list("}", p.pair)
	case p.accept("|"):
		p.transform()
	case token == "/":
		p.skipRegex()
	case token == "function", token == "λ":
		p.next()
		if p.accept("(") { // Otherwise the word is the name of a field.
			p.function()
		}
	case token == "*", token == "**", token == "%", isValue(token):
		p.next()
	default:
		p.unexpected("a value")
	}
}

// list reads elements with commas between them, and the closing bracket.
func (p *parser) list(closing string, element func()) {
	if p.accept(closing) {
		return
	}
	element()
	for p.accept(",") {
		element()
	}
	p.expect(closing)
}

// block reads expressions with semicolons between them. One may follow the last too.
func (p *parser) block() {
	for p.peek() != ")" {
		p.expression()
		if !p.accept(";") {
			break
		}
	}
	p.expect(")")
}

// argument reads that of a call. A question mark leaves it open.
func (p *parser) argument() {
	if !p.accept("?") {
		p.expression()
	}
}

// item reads an element of an array, which may be a range.
func (p *parser) item() {
	p.expression()
	if p.accept("..") {
		p.expression()
	}
}

func (p *parser) pair() {
	p.expression()
	p.expect(":")
	p.expression()
}

// sortTerms reads the inside of ^(...), where each term may have a direction.
func (p *parser) sortTerms() {
	for more := true; more; more = p.accept(",") {
		if !p.accept("<") {
			p.accept(">")
		}
		p.expression()
	}
	p.expect(")")
}

// transform reads the rest of |location|update|, or of |location|update, delete|.
func (p *parser) transform() {
	p.expression()
	p.expect("|")
	p.expression()
	if p.accept(",") {
		p.expression()
	}
	p.expect("|")
}

// function reads a definition from its parameters on. Its signature is passed over.
func (p *parser) function() {
	p.list(")", p.variable)
	if p.accept("<") {
		for p.peek() != "" && p.peek() != "{" {
			p.next()
		}
	}
	p.expect("{")
	p.expression()
	p.expect("}")
}

func (p *parser) variable() {
	if !strings.HasPrefix(p.peek(), "$") {
		p.unexpected("a variable such as $x")
	}
	p.next()
}

// accept reads the next token if it is the given one.
func (p *parser) accept(token string) bool {
	if p.peek() != token {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.unexpected(fmt.Sprintf("%q", token))
	}
}

func (p *parser) unexpected(wanted string) {
	found := "the end"
	if token := p.peek(); token != "" {
		found = fmt.Sprintf("%.40q", token)
	}
	p.fail("expected %s, but found %s", wanted, found)
}
