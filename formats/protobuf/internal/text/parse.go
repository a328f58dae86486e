// Package text reads and writes .proto text the way Confluent does.
//
// The grammar is protocompile's, but its parser never sees the user's text. The text is
// checked for depth and size and reduced to a skeleton, in which placeholders stand for
// names, numbers and strings. The library parses the skeleton, and the tree takes the real
// tokens from the source. Nothing of the library's AST is kept. For speed, the skeleton leaves
// most plain fields out (plain.go).
package text

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"github.com/bufbuild/protocompile/ast"
	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/reporter"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// Parse reads a text into a tree that is not linked yet.
func Parse(ctx context.Context, source string) (*tree.File, error) {
	if err := refuseEditions(source); err != nil {
		return nil, err
	}
	size, err := Measure(source)
	if err != nil {
		return nil, err
	}
	release, err := Reserve(ctx, size)
	if err != nil {
		return nil, err
	}
	defer release()
	return newSkeleton(source, size).read()
}

// read fills the skeleton in, has the library parse it, and builds the tree.
func (s *skeleton) read() (*tree.File, error) {
	if err := s.scan(); err != nil {
		return nil, err
	}
	node, err := s.parse()
	if err != nil {
		return nil, err
	}
	b := builder{skeleton: s, file: &tree.File{Source: s.source}}
	b.build(node)
	if b.err != nil {
		return nil, b.err
	}
	return b.file, nil
}

// refuseEditions refuses a text that starts with an edition statement. It runs before the
// parser, which would stumble over the grammar of a later edition without naming the cause.
func refuseEditions(source string) error {
	l := newLexer(source)
	// An error in the first token is left to the parser.
	if first, _ := l.next(); first.In(source) == "edition" {
		return first.Errorf(`Confluent's clients cannot read editions; use syntax = "proto2" or "proto3"`)
	}
	return nil
}

// parse runs protocompile's parser on the skeleton, and stops at the first syntax error.
func (s *skeleton) parse() (node *ast.FileNode, err error) {
	// The first error is kept here, since the library can panic while it
	// recovers from one, as in `extensions 1 [a=1] }`.
	var first reporter.ErrorWithPos
	defer func() {
		panicked := recover() != nil
		switch {
		case first != nil:
			err = s.sourceError(first)
		case panicked || err != nil:
			err = s.tokens[len(s.tokens)-1].Errorf("the text is not valid Protobuf; look for a missing semicolon")
		}
	}()
	handler := reporter.NewHandler(reporter.NewReporter(func(problem reporter.ErrorWithPos) error {
		first = problem
		return problem
	}, nil))
	return parser.Parse("", bytes.NewReader(s.text), handler)
}

// sourceError turns the library's error about the skeleton into an error about the user's
// text.
func (s *skeleton) sourceError(problem reporter.ErrorWithPos) error {
	// One space follows each token of the skeleton, so counting spaces gives the token's index.
	offset := min(problem.GetPosition().Offset+1, len(s.text))
	index := bytes.Count(s.text[:offset], []byte(" "))
	token := s.tokens[min(index, len(s.tokens)-1)]
	cause := strings.TrimPrefix(errors.Unwrap(problem).Error(), "syntax error: ")
	hint := ""
	if _, expected, ok := strings.Cut(cause, "expecting "); ok {
		plainTerms := strings.NewReplacer("int literal", "a 32-bit number", "string literal", "a string", "identifier", "a name")
		hint = "; expected " + plainTerms.Replace(expected)
	} else if !strings.HasPrefix(cause, "unexpected") {
		hint = "; " + cause
	}
	if token.Start == token.End {
		if len(s.open) > 0 {
			hint = "; a bracket is still open"
		}
		return token.Errorf("the text ends too early%s", hint)
	}
	return token.Errorf("%.40q cannot stand here%s", token.In(s.source), hint)
}
