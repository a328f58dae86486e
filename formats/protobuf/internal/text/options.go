package text

import (
	"slices"

	"github.com/bufbuild/protocompile/ast"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// options reads the options in brackets after a field, an enum value or a range.
func (b *builder) options(n *ast.CompactOptionsNode) []tree.Option {
	if n == nil {
		return nil
	}
	options := make([]tree.Option, len(n.Options))
	for i, option := range n.Options {
		options[i] = b.option(option)
	}
	return options
}

// fieldOptions reads a field's options as Confluent stores them. Only the last default and the
// last json_name are kept, and they move to the end. Whether they are quoted depends on the
// field's type, not on how they were written.
func (b *builder) fieldOptions(f *tree.Field, n *ast.CompactOptionsNode) []tree.Option {
	options := b.options(n)
	for _, name := range [...]string{"default", "json_name"} {
		var last tree.Option
		options = slices.DeleteFunc(options, func(option tree.Option) bool {
			if option.Is(name) {
				last = option
			}
			return option.Is(name)
		})
		if !last.Is(name) {
			continue
		}
		if last.Value.Kind == tree.List || last.Value.Kind == tree.Literal {
			b.fail(n, "%s takes a single value", name)
		}
		isStringField := f.Type.Scalar == tree.String && f.Key == 0
		if name == "json_name" || isStringField || !IsWord(last.Value.Text) {
			last.Value.Kind = tree.Quoted
		} else {
			if f.Type.Scalar == tree.Bytes && last.Value.Kind == tree.Quoted {
				b.noteQuirk(last.Place, tree.BytesDefault)
			}
			last.Value.Kind = tree.Word
		}
		options = append(options, last)
	}
	return options
}

// option reads one option, and splits its name into the first part and the path after it.
func (b *builder) option(n *ast.OptionNode) tree.Option {
	option := tree.Option{Place: b.place(n)}
	if n.Val == nil {
		b.fail(n, "this option needs a value, as in `= true`")
		return option
	}
	option.Name = b.optionName(n.Name.Parts[0])
	previous := option.Name
	extensionAfterPlain := false
	for _, part := range n.Name.Parts[1:] {
		name := b.optionName(part)
		option.Path = append(option.Path, name)
		extensionAfterPlain = extensionAfterPlain || (name.Custom && !previous.Custom)
		previous = name
	}
	if extensionAfterPlain {
		b.noteQuirk(b.place(n.Name), tree.OptionPath)
	}
	if len(option.Path) > maxDepth {
		b.fail(n, "the name of this option has more than the limit of %d parts", maxDepth)
	}
	option.Value = b.value(n.Val)
	return option
}

// optionName reads one part of an option's name, or a key in a literal.
func (b *builder) optionName(n *ast.FieldReferenceNode) tree.Name {
	return tree.Name{Text: b.name(n.Name), Custom: n.Open != nil}
}

// value reads the value of an option: a message literal, a list, a string or a word.
func (b *builder) value(n ast.ValueNode) tree.Value {
	switch n := n.(type) {
	case *ast.MessageLiteralNode:
		if b.word(int(n.Start())) == "[" {
			return b.value(n.Elements[0].Val) // The skeleton put this literal around a list.
		}
		return b.literal(n)
	case *ast.ArrayLiteralNode:
		list := tree.Value{Kind: tree.List, Items: make([]tree.Value, len(n.Elements))}
		for i, element := range n.Elements {
			list.Items[i] = b.value(element)
		}
		return list
	case ast.StringValueNode:
		return tree.Value{Kind: tree.Quoted, Text: b.quoted(n)}
	default:
		return tree.Value{Text: b.name(n)}
	}
}

// literal reads a message literal. Only a key whose value is another literal may omit its
// colon.
func (b *builder) literal(n *ast.MessageLiteralNode) tree.Value {
	items := make([]tree.Value, len(n.Elements))
	for i, element := range n.Elements {
		items[i] = b.value(element.Val)
		items[i].Key = b.optionName(element.Name)
		if element.Sep == nil && items[i].Kind != tree.Literal {
			b.fail(element, "put a colon after the key %.40q", items[i].Key.Text)
		}
	}
	literal, _ := tree.NewLiteral(items)
	return literal
}
