package tree

import (
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/distinct"
)

// Option is an option statement, or one option in brackets.
type Option struct {
	Place
	// Name is the first part of the name, and Path the parts after it.
	Name  Name
	Path  []Name
	Value Value
}

// Name is a part of an option's name, or a key in a literal.
type Name struct {
	Text string
	// Custom is set for a name in parentheses or, as a key, in brackets.
	Custom bool
	// Extension is linked to the field that a custom name stands for.
	Extension *Field
}

// Full is the name without a leading dot, and in full if it is linked.
func (n Name) Full() string {
	if n.Extension != nil {
		return Join(n.Extension.Extend.Scope, n.Extension.Name)
	}
	return strings.TrimPrefix(n.Text, ".")
}

// ValueKind is the form of a [Value].
type ValueKind uint8

// The kinds of value. Numbers, booleans and enum values are all words.
const (
	Word ValueKind = iota
	Quoted
	List
	Literal
)

// Value is the value of an option. The items of a literal have distinct keys.
type Value struct {
	Kind ValueKind
	// Key is set on the items of a literal.
	Key   Name
	Text  string
	Items []Value
}

// Keyed returns the value with a key, so that it can be an item of a literal.
func (v Value) Keyed(key string) Value {
	v.Key = Name{Text: key}
	return v
}

// Elements returns the items of a list, or else the value itself.
func (v Value) Elements() []Value {
	if v.Kind == List {
		return v.Items
	}
	return []Value{v}
}

// Get returns the elements that a literal has under a key.
func (v Value) Get(key string) []Value {
	if v.Kind == Literal {
		for _, item := range v.Items {
			if item.Key.Text == key && !item.Key.Custom {
				return item.Elements()
			}
		}
	}
	return nil
}

// GetText returns the last word or string that a literal has under a key.
func (v Value) GetText(key string) string {
	if found := v.Get(key); len(found) > 0 {
		return found[len(found)-1].Text
	}
	return ""
}

// NewLiteral makes a message literal from its items. The values of a repeated key are joined
// into one list at the key's first position, and joined holds the indexes of those lists.
func NewLiteral(items []Value) (literal Value, joined map[int]bool) {
	literal.Kind = Literal
	positions := make(map[Name]int)
	for _, item := range items {
		at, seen := positions[item.Key]
		if !seen {
			positions[item.Key] = len(literal.Items)
			literal.Items = append(literal.Items, item)
			continue
		}
		list := &literal.Items[at]
		if !joined[at] {
			if joined == nil {
				joined = map[int]bool{}
			}
			joined[at] = true
			*list = Value{Kind: List, Key: item.Key, Items: append([]Value(nil), list.Elements()...)}
		}
		list.Items = append(list.Items, item.Elements()...)
	}
	return literal, joined
}

// Nested returns the option's value with its path turned into nested literals, so that the
// value of (a).b.c = 1 is {b: {c: 1}}.
func (o Option) Nested() Value {
	value := o.Value
	for i := len(o.Path) - 1; i >= 0; i-- {
		value.Key = o.Path[i]
		value = Value{Kind: Literal, Items: []Value{value}}
	}
	return value
}

// Is reports whether the option is the standard one of that name.
func (o Option) Is(name string) bool { return !o.Name.Custom && o.Name.Text == name }

// IsCustom reports whether the option is the custom one of that full name.
func (o Option) IsCustom(name string) bool { return o.Name.Custom && o.Name.Full() == name }

// Standard returns the text of the last standard option of that name.
func Standard(options []Option, name string) (text string, ok bool) {
	for i := len(options) - 1; i >= 0; i-- {
		if options[i].Is(name) {
			return options[i].Value.Text, true
		}
	}
	return "", false
}

// The options that hold Confluent's documentation, parameters and tags.
const (
	FileMeta      = "confluent.file_meta"
	MessageMeta   = "confluent.message_meta"
	FieldMeta     = "confluent.field_meta"
	EnumMeta      = "confluent.enum_meta"
	EnumValueMeta = "confluent.enum_value_meta"
)

// Meta gathers all uses of one custom option into one literal.
func Meta(options []Option, name string) Value {
	var items []Value
	for _, option := range options {
		if !option.IsCustom(name) {
			continue
		}
		if value := option.Nested(); value.Kind == Literal {
			items = append(items, value.Items...)
		}
	}
	literal, _ := NewLiteral(items)
	return literal
}

// Tags lists the distinct tags in a literal from [Meta].
func (v Value) Tags() []string {
	var tags []string
	for _, tag := range v.Get("tags") {
		tags = append(tags, tag.Text)
	}
	return distinct.Of(tags)
}
