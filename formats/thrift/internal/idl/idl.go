// Package idl reads and prints the syntax of Apache Thrift's interface definition language.
// It resolves no name.
//
// The parser is participle's, over the grammar in grammar.go. It also takes the statements that
// Apache's compiler has dropped over the years, so that a file's whole history can be read.
package idl

import (
	"errors"
	"io"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/schemaregistry/schema-registry/compat"
)

// parser is built on first use, since most registries never see Thrift.
var parser = sync.OnceValue(func() *participle.Parser[File] {
	return participle.MustBuild[File](participle.Lexer(tokenTypes{}), participle.UseLookahead(0))
})

// tokenTypes tells participle what the grammar calls the scanner's tokens.
type tokenTypes struct{}

func (tokenTypes) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF": lexer.EOF, "Word": wordToken, "Integer": integerToken, "Float": floatToken, "String": stringToken,
	}
}

func (tokenTypes) Lex(_ string, r io.Reader) (lexer.Lexer, error) {
	text, err := io.ReadAll(r)
	return newScanner(string(text)), err
}

// Parse reads a text. The error is a [*compat.ParseError].
func Parse(text string) (*File, error) {
	if !utf8.ValidString(text) {
		return nil, &compat.ParseError{Message: "the text is not UTF-8"}
	}
	scanner := newScanner(text)
	tokens, err := lexer.Upgrade(scanner)
	if err != nil {
		return nil, err
	}
	file, err := parser().ParseFromLexer(tokens)
	if err != nil {
		return nil, syntaxError(err)
	}
	file.Size = scanner.count
	file.comments = scanner.comments
	return file, nil
}

// syntaxError rewords participle's error, which spells out the rest of the production.
func syntaxError(err error) error {
	unexpected, ok := errors.AsType[*participle.UnexpectedTokenError](err)
	if !ok {
		return &compat.ParseError{Message: err.Error()}
	}
	token := unexpected.Unexpected
	found := strconv.Quote(strings.ToValidUTF8(token.Value[:min(len(token.Value), 80)], ""))
	if token.EOF() {
		found = "the end of the text"
	}
	return errorAt(token.Pos, "expected %s but found %s", expectation(unexpected), found)
}

// expectation names the first thing that the production still needed.
func expectation(err *participle.UnexpectedTokenError) string {
	const marker = " (expected "
	message := err.Message()
	start := strings.LastIndex(message, marker)
	if start < 0 || !strings.HasSuffix(message, ")") {
		if err.Unexpected.Value == "include" || err.Unexpected.Value == "namespace" {
			return "a definition, since includes and namespaces come first,"
		}
		return "const, typedef, enum, struct, union, exception or service"
	}
	next, _, _ := strings.Cut(message[start+len(marker):len(message)-1], " ")
	switch next {
	case "Type":
		return "a type"
	case "Value":
		return "a value"
	case "Integer":
		return "a whole number"
	case "String":
		return "a string"
	}
	if strings.HasPrefix(next, `"`) {
		return next
	}
	return "a name"
}

// Node is the part of the text that a production has matched.
type Node struct {
	Tokens []lexer.Token
}

// Span is a range of bytes in a text.
type Span struct{ Start, End int }

// Span runs from the node's first token to its last.
func (n Node) Span() Span {
	last := n.Tokens[len(n.Tokens)-1]
	return Span{Start: n.Tokens[0].Pos.Offset, End: last.Pos.Offset + len(last.Value)}
}

// Position is where the node starts.
func (n Node) Position() compat.Position {
	return compat.Position{Line: n.Tokens[0].Pos.Line, Column: n.Tokens[0].Pos.Column}
}

// Errorf makes a [*compat.ParseError] at the node's start.
func (n Node) Errorf(format string, args ...any) error {
	return errorAt(n.Tokens[0].Pos, format, args...)
}

// Comment is a doc comment, which starts with /**.
type Comment struct {
	Text  string
	Start int
}

// Doc is the doc comment before a node. Its text is empty if there is none.
func (f *File) Doc(n Node) Comment {
	start := n.Span().Start
	if comment, ok := f.comments[start]; ok {
		return comment
	}
	return Comment{Start: start}
}

// Name is that of whatever is defined.
func (d *Definition) Name() *Name {
	switch {
	case d.Constant != nil:
		return d.Constant.Name
	case d.Typedef != nil:
		return d.Typedef.Name
	case d.Enum != nil:
		return d.Enum.Name
	case d.StringEnum != nil:
		return d.StringEnum.Name
	case d.Service != nil:
		return d.Service.Name
	default:
		return d.Struct.Name
	}
}

// Int reads the number, and reports whether it fits a signed integer of some bits. A
// leading zero does not make it octal.
func (i *Integer) Int(bits int) (int64, bool) {
	base := 10
	if strings.Contains(i.Text, "0x") {
		base = 0
	}
	n, err := strconv.ParseInt(i.Text, base, bits)
	return n, err == nil
}

// Text is the string without its quotes and escapes.
func (s *String) Text() string {
	text := s.Quoted[1 : len(s.Quoted)-1]
	if !strings.Contains(text, `\`) {
		return text
	}
	return unescaper().Replace(text)
}

var unescaper = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(`\r`, "\r", `\n`, "\n", `\t`, "\t", `\"`, `"`, `\'`, `'`, `\\`, `\`)
})

// Prefix is what the names from an included file start with: its base name without the extension.
func Prefix(include string) string {
	base := include[strings.LastIndexAny(include, `/\`)+1:]
	if dot := strings.LastIndexByte(base, '.'); dot >= 0 {
		return base[:dot]
	}
	return base
}
