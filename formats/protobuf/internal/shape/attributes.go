package shape

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/text"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// fileAttributes lists all that a file says outside its messages, enums and extend blocks.
func fileAttributes(f *tree.File) []compat.Attribute {
	list := []compat.Attribute{{Name: "syntax", Value: cmp.Or(f.Syntax, "proto2")}}
	if f.Package != "" {
		list = append(list, compat.Attribute{Name: "package", Value: f.Package})
	}
	for _, imported := range f.Imports {
		attribute := compat.Attribute{Name: "import " + imported.Path}
		if imported.Public {
			attribute.Value = "public"
		}
		list = append(list, attribute)
	}
	list = append(list, options(f.Options, "")...)
	for _, service := range f.Services {
		list = append(list, compat.Attribute{Name: "service " + service.Name})
		list = append(list, optionsOf("service "+service.Name, service.Options)...)
		for _, method := range service.Methods {
			name := fmt.Sprintf("rpc %.200s.%s", service.Name, method.Name)
			signature := argument(method.Input, method.StreamsInput) + " returns " + argument(method.Output, method.StreamsOutput)
			list = append(list, compat.Attribute{Name: name, Value: signature})
			list = append(list, optionsOf(name, method.Options)...)
		}
	}
	return list
}

func argument(t tree.Type, streams bool) string {
	if streams {
		return "(stream " + typeName(t) + ")"
	}
	return "(" + typeName(t) + ")"
}

// typeName is the full name of a type, or the name as written if it does not resolve.
func typeName(t tree.Type) string {
	full, _ := t.Definition()
	return cmp.Or(full, t.Name)
}

func messageAttributes(m *tree.Message) []compat.Attribute {
	list := slices.Concat(options(m.Options, tree.MessageMeta), ranges("reserved", m.Reserved), ranges("extensions", m.Extensions))
	for _, oneof := range m.Oneofs {
		list = append(list, optionsOf("oneof "+oneof.Name, oneof.Options)...)
	}
	return list
}

// ranges gives an attribute for each item of some reserved or extensions statements, so that
// it does not matter how the items are spread over statements.
func ranges(keyword string, statements []tree.Ranges) []compat.Attribute {
	var list []compat.Attribute
	for _, statement := range statements {
		for _, item := range statement.Items {
			name := fmt.Sprint(keyword, " ", item.From)
			switch {
			case item.Kind == tree.OneName:
				name = keyword + " " + strconv.Quote(item.Name)
			case item.To != item.From:
				name += fmt.Sprint(" to ", item.To)
			}
			list = append(list, compat.Attribute{Name: name})
		}
	}
	return list
}

// options gives an attribute for each value in some options. It leaves out what a shape holds
// elsewhere: a field's default, and the doc and tags in the option called meta.
func options(all []tree.Option, meta string) []compat.Attribute {
	var list []compat.Attribute
	for _, option := range all {
		if meta == tree.FieldMeta && option.Is("default") {
			continue
		}
		value := option.Nested()
		if option.IsCustom(meta) {
			isDocOrTags := func(item tree.Value) bool { return item.Key.Text == "doc" || item.Key.Text == "tags" }
			value.Items = slices.DeleteFunc(slices.Clone(value.Items), isDocOrTags)
		}
		list = appendValues(list, "option "+optionName(option.Name), value)
	}
	return list
}

// optionsOf is options for an owner that has no place in a shape, and so is named in each attribute.
func optionsOf(owner string, all []tree.Option) []compat.Attribute {
	list := options(all, "")
	for i := range list {
		list[i].Name = fmt.Sprintf("%.200s %s", owner, list[i].Name)
	}
	return list
}

// appendValues spells out lists and literals, so that (a) = {b: 1} and (a).b = 1 are the same.
func appendValues(list []compat.Attribute, name string, value tree.Value) []compat.Attribute {
	switch value.Kind {
	case tree.List:
		for _, item := range value.Items {
			list = appendValues(list, name, item)
		}
	case tree.Literal:
		for _, item := range value.Items {
			list = appendValues(list, fmt.Sprintf("%.200s.%s", name, optionName(item.Key)), item)
		}
	default:
		list = append(list, compat.Attribute{Name: name, Value: text.PrintValue(value)})
	}
	return list
}

func optionName(name tree.Name) string {
	if name.Custom {
		return "(" + name.Full() + ")"
	}
	return name.Text
}
