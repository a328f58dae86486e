package protobuf

import (
	"strings"

	"github.com/bufbuild/protocompile/ast"
	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/reporter"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/compile"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/text"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// Comments gives the comment of each message and enum by its full name, and that of each field
// or enum value by its type's name, a dot and its own. A text that protoc would not parse has none.
func (format) Comments(source string) map[string]string {
	if _, err := text.Measure(source); err != nil || len(source) > compile.MaxBytes {
		return nil
	}
	file, err := parser.Parse("", strings.NewReader(source), reporter.NewHandler(nil))
	if err != nil {
		return nil
	}
	c := commentCollector{file: file, comments: map[string]string{}}
	var scope string
	for _, declaration := range file.Decls {
		if p, ok := declaration.(*ast.PackageNode); ok {
			scope = string(p.Name.AsIdentifier())
		}
	}
	c.collect(file, scope)
	return c.comments
}

type commentCollector struct {
	file     *ast.FileNode
	comments map[string]string
}

// collect notes the comments of the declarations directly inside a node, and goes on into them.
func (c commentCollector) collect(parent ast.CompositeNode, scope string) {
	for _, child := range parent.Children() {
		switch node := child.(type) {
		case *ast.MessageNode:
			c.collect(node, c.note(node, scope, node.Name.Val))
		case *ast.EnumNode:
			c.collect(node, c.note(node, scope, node.Name.Val))
		case *ast.GroupNode:
			c.note(node, scope, strings.ToLower(node.Name.Val))
			c.collect(node, c.note(node, scope, node.Name.Val))
		case *ast.OneofNode:
			c.collect(node, scope)
		case *ast.FieldNode:
			c.note(node, scope, node.Name.Val)
		case *ast.MapFieldNode:
			c.note(node, scope, node.Name.Val)
		case *ast.EnumValueNode:
			c.note(node, scope, node.Name.Val)
		}
	}
}

// note keeps the comments right above a declaration and after it on its line, and returns its
// full name. A blank line sets off a comment that is about something else, such as a licence.
func (c commentCollector) note(node ast.Node, scope, name string) string {
	info := c.file.NodeInfo(node)
	above := info.LeadingComments()
	first := above.Len()
	for line := info.Start().Line; first > 0 && above.Index(first-1).End().Line >= line-1; first-- {
		line = above.Index(first - 1).Start().Line
	}
	var lines []string
	for i := first; i < above.Len(); i++ {
		lines = append(lines, withoutMarks(above.Index(i).RawText())...)
	}
	if after := info.TrailingComments(); after.Len() > 0 && after.Index(0).Start().Line == info.End().Line {
		lines = append(lines, withoutMarks(after.Index(0).RawText())...)
	}
	fullName := tree.Join(scope, name)
	if comment := strings.TrimSpace(strings.Join(lines, "\n")); comment != "" {
		c.comments[fullName] = comment
	}
	return fullName
}

// withoutMarks lists the lines of a comment without its slashes and stars.
func withoutMarks(comment string) []string {
	if strings.HasPrefix(comment, "//") {
		return []string{strings.TrimSpace(strings.TrimLeft(comment, "/"))}
	}
	var lines []string
	for line := range strings.Lines(strings.TrimSuffix(strings.TrimPrefix(comment, "/*"), "*/")) {
		lines = append(lines, strings.TrimSpace(strings.TrimLeft(line, " \t*")))
	}
	return lines
}
