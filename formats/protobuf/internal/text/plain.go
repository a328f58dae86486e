package text

import (
	"bytes"
	"cmp"

	"github.com/bufbuild/protocompile/ast"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// Most of a text is plain fields, such as `repeated string name = 1;`, and the library's
// parser takes as long over them as all else in a check together. A message that can hold
// one plain field can hold another after it, so the skeleton shows the library only the
// first of each run, and the builder gets the others from the tokens.

// plainField is the skeleton of a plain field after its label, with plainTokens tokens.
const (
	plainField  = "x x = 1 ; "
	plainTokens = 5
)

// abridged holds the plain fields that a skeleton has left out.
type abridged struct {
	// off keeps every field in the skeleton, for the test that both ways agree.
	off bool
	// runEnd is the index of the token after the last plain field that was kept.
	runEnd int
	// after holds the tokens of the fields that were left out, by the runEnd of their run.
	after map[int][]tree.Place
}

// abridge takes the statement that has just ended out of the skeleton, if both it and the
// one before it are plain fields of a message.
func (s *skeleton) abridge() {
	if s.abridged.off || !s.inside(declarations) {
		return
	}
	start := s.first
	length := len(plainField)
	if label := s.word(start); plainNodes[label] != nil {
		start++
		length += len(label) + len(" ")
	}
	_, isMap := s.maps[start]
	_, isNamedLikeMap := s.maps[start+1]
	isPlain := len(s.tokens)-start == plainTokens && bytes.HasSuffix(s.text, []byte(" "+plainField))
	switch {
	case !isPlain || isMap || isNamedLikeMap:
	case s.first != s.abridged.runEnd:
		s.abridged.runEnd = len(s.tokens)
	default:
		if s.abridged.after == nil {
			s.abridged.after = map[int][]tree.Place{}
		}
		s.abridged.after[s.first] = append(s.abridged.after[s.first], s.tokens[s.first:]...)
		s.tokens = s.tokens[:s.first]
		s.text = s.text[:len(s.text)-length]
	}
}

// plainNodes has the library's node for a plain field with each label, and with none. Their
// tokens count from the start of the field, so every field can share them.
var plainNodes = map[string]*ast.FieldNode{
	"":         plainNode(nil, 0),
	"optional": plainNode(ast.NewKeywordNode("optional", 0), 1),
	"required": plainNode(ast.NewKeywordNode("required", 0), 1),
	"repeated": plainNode(ast.NewKeywordNode("repeated", 0), 1),
}

func plainNode(label *ast.KeywordNode, first ast.Token) *ast.FieldNode {
	fieldType := ast.NewIdentNode("x", first)
	name := ast.NewIdentNode("x", first+1)
	equals := ast.NewRuneNode('=', first+2)
	number := ast.NewUintLiteralNode(1, first+3)
	semicolon := ast.NewRuneNode(';', first+4)
	return ast.NewFieldNode(label, fieldType, name, equals, number, nil, semicolon)
}

// addFieldsAfter adds the plain fields that were left out after one that the library has parsed.
func (b *builder) addFieldsAfter(kept *ast.FieldNode, m *tree.Message) {
	run := skeleton{lexer: b.lexer, tokens: b.abridged.after[int(kept.End())+1]}
	fields := builder{skeleton: &run, file: b.file, err: b.err}
	for len(run.tokens) > 0 {
		node := cmp.Or(plainNodes[run.word(0)], plainNodes[""])
		m.Fields = append(m.Fields, fields.field(node, false))
		run.tokens = run.tokens[node.End()+1:]
	}
	b.err = fields.err
}
