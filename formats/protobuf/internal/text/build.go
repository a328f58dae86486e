package text

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bufbuild/protocompile/ast"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// maxQuirks bounds the quirks that are noted in one file, and so its warnings.
const maxQuirks = 100

// builder makes the tree from the library's AST, and refuses what the library
// allows and Confluent does not. It keeps the first error and goes on.
type builder struct {
	*skeleton
	file *tree.File
	err  error
}

// fail records an error at a node, unless there is an earlier error.
func (b *builder) fail(n ast.Node, format string, args ...any) {
	if b.err == nil {
		b.err = b.place(n).Errorf(format, args...)
	}
}

// noteQuirk records a place that Confluent reads differently from protoc.
func (b *builder) noteQuirk(at tree.Place, kind tree.QuirkKind) {
	if len(b.file.Quirks) < maxQuirks {
		b.file.Quirks = append(b.file.Quirks, tree.Quirk{Place: at, Kind: kind, Text: at.In(b.source)})
	}
}

// place maps a node of the skeleton's AST to its place in the source.
func (b *builder) place(n ast.Node) tree.Place {
	place := b.tokens[n.Start()]
	place.End = b.tokens[n.End()].End
	return place
}

// name reads a node that must be one word.
func (b *builder) name(n ast.Node) string {
	word := b.place(n).In(b.source)
	if !IsWord(word) {
		b.fail(n, "%.40q is not a name", word)
	}
	return word
}

// memberName reads the name of a field or an enum value.
func (b *builder) memberName(n ast.Node) string {
	name := b.name(n)
	if isDigit(name[0]) {
		b.fail(n, "the name %.40q cannot start with a digit", name)
	}
	return name
}

// number reads a field or enum number. Like Confluent, it reads a leading zero as decimal.
func (b *builder) number(n ast.Node) int32 {
	place := b.place(n)
	word := place.In(b.source)
	digits, base, _ := integerDigits(word)
	number, err := strconv.ParseInt(digits, base, 32)
	if err != nil {
		b.fail(n, "%.40q is not a number that fits 32 bits", word)
	}
	octalForProtoc := base == 10 && strings.HasPrefix(strings.TrimPrefix(word, "-"), "0")
	sameInBothBases := -7 <= number && number <= 7
	if octalForProtoc && !sameInBothBases {
		b.noteQuirk(place, tree.OctalNumber)
	}
	return int32(number)
}

// quoted reads a string, which may come in several pieces.
func (b *builder) quoted(n ast.Node) string {
	var pieces []string
	for _, token := range b.tokens[n.Start() : n.End()+1] {
		piece, sameAsProtoc := unquote(token.In(b.source))
		if !sameAsProtoc {
			b.noteQuirk(token, tree.StringEscape)
		}
		pieces = append(pieces, piece)
	}
	return strings.Join(pieces, "")
}

// typeName reads a reference to a type, which is linked later.
func (b *builder) typeName(n ast.Node) tree.Type {
	return tree.Type{Name: b.name(n), At: b.place(n).Span}
}

// build fills in the file from the root of the AST. Weak imports are dropped.
func (b *builder) build(n *ast.FileNode) {
	f := b.file
	if n.Syntax != nil {
		f.Syntax, f.SyntaxAt = b.quoted(n.Syntax.Syntax), b.place(n.Syntax)
		if f.Syntax != "proto2" && f.Syntax != "proto3" {
			b.fail(n.Syntax.Syntax, `the syntax %.40q is unknown; use "proto2" or "proto3"`, f.Syntax)
		}
	}
	for _, decl := range n.Decls {
		switch decl := decl.(type) {
		case *ast.PackageNode:
			f.Package, f.PackageAt = b.name(decl.Name), b.place(decl)
		case *ast.ImportNode:
			if decl.Weak == nil {
				path := cleanPath(b.quoted(decl.Name))
				f.Imports = append(f.Imports, tree.Import{Place: b.place(decl), Path: path, Public: decl.Public != nil})
			}
		case *ast.OptionNode:
			f.Options = append(f.Options, b.option(decl))
		case *ast.ServiceNode:
			f.Services = append(f.Services, b.service(decl))
		default:
			b.declare(&f.Scope, decl)
		}
	}
}

// cleanPath drops "./" and doubled slashes, but unlike path.Clean keeps "..".
func cleanPath(path string) string {
	path = strings.ReplaceAll(path, `\`, "/")
	parts := slices.DeleteFunc(strings.Split(path, "/"), func(part string) bool { return part == "" || part == "." })
	if strings.HasPrefix(path, "/") {
		return "/" + strings.Join(parts, "/")
	}
	return strings.Join(parts, "/")
}

// declare adds a message, an enum or an extend block to a scope, and ignores any other node.
func (b *builder) declare(scope *tree.Scope, decl ast.Node) {
	switch decl := decl.(type) {
	case *ast.MessageNode:
		scope.Messages = append(scope.Messages, b.message(decl))
	case *ast.EnumNode:
		scope.Enums = append(scope.Enums, b.enum(decl))
	case *ast.ExtendNode:
		extend := &tree.Extend{Place: b.place(decl), Target: b.typeName(decl.Extendee)}
		for _, member := range decl.Decls {
			if field, ok := member.(*ast.FieldNode); ok {
				extend.Fields = append(extend.Fields, b.field(field, false))
			}
		}
		scope.Extends = append(scope.Extends, extend)
	}
}

// message reads a message, sorting its declarations into lists by kind.
func (b *builder) message(n *ast.MessageNode) *tree.Message {
	m := &tree.Message{Place: b.place(n), Name: b.name(n.Name), NameAt: b.place(n.Name).Span}
	for _, decl := range n.Decls {
		switch decl := decl.(type) {
		case *ast.FieldNode:
			m.Fields = append(m.Fields, b.field(decl, false))
			b.addFieldsAfter(decl, m)
		case *ast.GroupNode:
			m.Groups = append(m.Groups, b.group(decl, false))
		case *ast.OneofNode:
			m.Oneofs = append(m.Oneofs, b.oneof(decl))
		case *ast.OptionNode:
			m.Options = append(m.Options, b.option(decl))
		case *ast.ReservedNode:
			m.Reserved = append(m.Reserved, b.reserved(decl))
		case *ast.ExtensionRangeNode:
			m.Extensions = append(m.Extensions, tree.Ranges{
				Place:   b.place(decl),
				Items:   b.ranges(decl.Ranges),
				Options: b.options(decl.Options),
			})
		default:
			b.declare(&m.Scope, decl)
		}
	}
	return m
}

func (b *builder) oneof(n *ast.OneofNode) *tree.Oneof {
	o := &tree.Oneof{Place: b.place(n), Name: b.name(n.Name), NameAt: b.place(n.Name).Span}
	for _, decl := range n.Decls {
		switch decl := decl.(type) {
		case *ast.FieldNode:
			o.Fields = append(o.Fields, b.field(decl, true))
		case *ast.GroupNode:
			o.Groups = append(o.Groups, b.group(decl, true))
		case *ast.OptionNode:
			o.Options = append(o.Options, b.option(decl))
		}
	}
	return o
}

// member reads what fields and groups have in common. unlabelled is set for maps and for
// members of oneofs, which must have no label.
func (b *builder) member(
	n ast.Node, name *ast.IdentNode, number *ast.UintLiteralNode, label ast.FieldLabel, unlabelled bool,
) *tree.Field {
	f := &tree.Field{Place: b.place(n), Name: b.memberName(name), NameAt: b.place(name).Span}
	if number == nil {
		b.fail(n, "the field %.40q needs a number, as in `= 1`", f.Name)
		return f
	}
	f.Number, f.NumberAt = b.number(number), b.place(number).Span
	if label.KeywordNode != nil {
		f.Label = tree.LabelNamed(label.Val)
	}
	switch {
	case unlabelled && f.Label != tree.NoLabel:
		b.fail(n, "a map or a member of a oneof takes no label; remove %q", f.Label)
	case f.Label == tree.Required && b.file.Proto3():
		b.fail(n, `proto3 has no required fields; remove the label, or use syntax = "proto2"`)
	case !unlabelled && f.Label == tree.NoLabel && !b.file.Proto3():
		b.fail(n, `the field %.40q needs optional, required or repeated, unless the file starts with syntax = "proto3";`, f.Name)
	}
	return f
}

// field reads a field. A map arrives as an ordinary field, and the skeleton has its key and
// value types.
func (b *builder) field(n *ast.FieldNode, inOneof bool) *tree.Field {
	parts, isMap := b.maps[int(n.FldType.Start())]
	f := b.member(n, n.Name, n.Tag, n.Label, inOneof || isMap)
	if isMap {
		key := parts[0].In(b.source)
		f.Key = tree.ScalarNamed(key)
		if !f.Key.CanBeMapKey() {
			b.fail(n, "%.40q cannot be the key of a map; use an integer type, bool or string", key)
		}
		f.Type = tree.Type{Name: parts[1].In(b.source), At: parts[1].Span}
	} else {
		f.Type = b.typeName(n.FldType)
	}
	f.Type.Scalar = tree.ScalarNamed(f.Type.Name)
	f.Options = b.fieldOptions(f, n.Options)
	return f
}

// group reads a proto2 group as a field whose type is the group's body.
func (b *builder) group(n *ast.GroupNode, inOneof bool) *tree.Field {
	f := b.member(n, n.Name, n.Tag, n.Label, inOneof)
	body := &tree.Message{Place: f.Place, Name: f.Name}
	f.Group, f.Type = true, tree.Type{Name: f.Name, Message: body}
	if n.Options != nil {
		b.fail(n.Options, "Confluent's clients cannot read options on a group; remove them, or use a message")
	}
	for _, decl := range n.Decls {
		if field, ok := decl.(*ast.FieldNode); ok {
			body.Fields = append(body.Fields, b.field(field, false))
		} else {
			b.fail(decl, "Confluent's clients read only fields inside a group; use a message in its place")
		}
	}
	return f
}

func (b *builder) enum(n *ast.EnumNode) *tree.Enum {
	e := &tree.Enum{Place: b.place(n), Name: b.name(n.Name)}
	for _, decl := range n.Decls {
		switch decl := decl.(type) {
		case *ast.EnumValueNode:
			e.Values = append(e.Values, tree.EnumValue{
				Place:   b.place(decl),
				Name:    b.memberName(decl.Name),
				Number:  b.number(decl.Number),
				Options: b.options(decl.Options),
			})
		case *ast.OptionNode:
			e.Options = append(e.Options, b.option(decl))
		case *ast.ReservedNode:
			e.Reserved = append(e.Reserved, b.reserved(decl))
		}
	}
	return e
}

// reserved reads a reserved statement, whose names must be quoted.
func (b *builder) reserved(n *ast.ReservedNode) tree.Ranges {
	if len(n.Ranges) == 0 {
		b.fail(n, "reserved takes numbers, ranges and names in quotes")
	}
	return tree.Ranges{Place: b.place(n), Items: b.ranges(n.Ranges)}
}

// ranges reads the items of a reserved or an extensions statement. The skeleton shows reserved
// names as numbers, so the source token tells them apart.
func (b *builder) ranges(nodes []*ast.RangeNode) []tree.Range {
	items := make([]tree.Range, len(nodes))
	for i, n := range nodes {
		if n.To == nil && isQuoted(b.word(int(n.Start()))) {
			items[i] = tree.Range{Kind: tree.OneName, Name: b.quoted(n)}
			continue
		}
		from := b.number(n.StartVal)
		switch {
		case n.To == nil:
			items[i] = tree.Range{From: from, To: from}
		case n.Max != nil:
			items[i] = tree.Range{Kind: tree.FromTo, From: from, To: tree.MaxNumber}
		default:
			items[i] = tree.Range{Kind: tree.FromTo, From: from, To: min(b.number(n.EndVal), tree.MaxNumber)}
		}
	}
	return items
}

func (b *builder) service(n *ast.ServiceNode) *tree.Service {
	s := &tree.Service{Place: b.place(n), Name: b.name(n.Name)}
	for _, decl := range n.Decls {
		switch decl := decl.(type) {
		case *ast.OptionNode:
			s.Options = append(s.Options, b.option(decl))
		case *ast.RPCNode:
			s.Methods = append(s.Methods, b.method(decl))
		}
	}
	return s
}

func (b *builder) method(n *ast.RPCNode) *tree.Method {
	m := &tree.Method{
		Place:         b.place(n),
		Name:          b.name(n.Name),
		Input:         b.typeName(n.Input.MessageType),
		StreamsInput:  n.Input.Stream != nil,
		Output:        b.typeName(n.Output.MessageType),
		StreamsOutput: n.Output.Stream != nil,
	}
	for _, decl := range n.Decls {
		if option, ok := decl.(*ast.OptionNode); ok {
			m.Options = append(m.Options, b.option(option))
		}
	}
	return m
}
