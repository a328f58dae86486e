package descriptor

import (
	"fmt"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// keptOptions names the options of one kind of declaration that survive a conversion to or
// from a descriptor. All other options are dropped.
type keptOptions struct {
	// standard lists Protobuf's own options, separated by spaces, in the order they are printed.
	standard string
	// meta is the name of Confluent's option for this kind of declaration, if it has one.
	meta string
}

var (
	fileOptions = keptOptions{
		standard: `java_package java_outer_classname java_multiple_files java_generate_equals_and_hash
			java_string_check_utf8 optimize_for go_package cc_generic_services java_generic_services py_generic_services
			deprecated cc_enable_arenas objc_class_prefix csharp_namespace swift_prefix php_class_prefix php_namespace
			php_metadata_namespace ruby_package features`,
		meta: tree.FileMeta,
	}
	messageOptions = keptOptions{
		standard: "no_standard_descriptor_accessor deprecated map_entry features",
		meta:     tree.MessageMeta,
	}
	fieldOptions = keptOptions{
		standard: "ctype packed jstype deprecated debug_redact retention targets edition_defaults features feature_support",
		meta:     tree.FieldMeta,
	}
	oneofOptions   = keptOptions{standard: "features"}
	enumOptions    = keptOptions{standard: "allow_alias deprecated features", meta: tree.EnumMeta}
	valueOptions   = keptOptions{standard: "deprecated debug_redact features feature_support", meta: tree.EnumValueMeta}
	serviceOptions = keptOptions{standard: "deprecated features"}
	methodOptions  = keptOptions{standard: "deprecated idempotency_level features"}
	rangeOptions   = keptOptions{standard: "declaration features verification"}
)

func option(name string, value tree.Value) tree.Option {
	return tree.Option{Name: tree.Name{Text: name}, Value: value}
}

// quoted makes a string value, replacing bytes that are not valid UTF-8.
func quoted(s string) tree.Value {
	return tree.Value{Kind: tree.Quoted, Text: strings.ToValidUTF8(s, "\uFFFD")}
}

// read converts a descriptor's options message into the options of a tree.
func (k keptOptions) read(from proto.Message) []tree.Option {
	m := from.ProtoReflect()
	if !m.IsValid() {
		return nil
	}
	var options []tree.Option
	for name := range strings.FieldsSeq(k.standard) {
		for _, value := range readField(m, m.Descriptor().Fields().ByName(protoreflect.Name(name))) {
			options = append(options, option(name, value))
		}
	}
	if meta := readMeta(m.GetUnknown()); k.meta != "" && len(meta.Items) > 0 {
		options = append(options, tree.Option{Name: tree.Name{Text: k.meta, Custom: true}, Value: meta})
	}
	return options
}

// readField returns the values of one field of an options message: none if it is unset, and
// one for each element of a list.
func readField(m protoreflect.Message, field protoreflect.FieldDescriptor) []tree.Value {
	if !m.Has(field) {
		return nil
	}
	if !field.IsList() {
		return []tree.Value{readValue(field, m.Get(field))}
	}
	list := m.Get(field).List()
	values := make([]tree.Value, list.Len())
	for i := range values {
		values[i] = readValue(field, list.Get(i))
	}
	return values
}

// readValue converts one value of an options message to the value of an option.
func readValue(field protoreflect.FieldDescriptor, v protoreflect.Value) tree.Value {
	switch field.Kind() {
	case protoreflect.StringKind:
		return quoted(v.String())
	case protoreflect.EnumKind:
		if value := field.Enum().Values().ByNumber(v.Enum()); value != nil {
			return tree.Value{Text: string(value.Name())}
		}
	case protoreflect.MessageKind:
		var items []tree.Value
		members := field.Message().Fields()
		for i := range members.Len() {
			for _, value := range readField(v.Message(), members.Get(i)) {
				items = append(items, value.Keyed(string(members.Get(i).Name())))
			}
		}
		literal, _ := tree.NewLiteral(items)
		return literal
	}
	return tree.Value{Text: v.String()}
}

// write sets the options that survive, and reports whether there were any.
func (k keptOptions) write(options []tree.Option, into proto.Message) (bool, error) {
	m := into.ProtoReflect()
	for _, o := range options {
		if k.meta != "" && o.IsCustom(k.meta) && o.Nested().Kind != tree.Literal {
			return false, o.Errorf(`(%s) takes a message, such as { tags: ["PII"] }`, k.meta)
		}
		for name := range strings.FieldsSeq(k.standard) {
			if !o.Is(name) {
				continue
			}
			if err := writeField(m, name, o.Value); err != nil {
				return false, o.Errorf("%v", err)
			}
		}
	}
	if k.meta != "" {
		m.SetUnknown(writeMeta(tree.Meta(options, k.meta)))
	}
	return proto.Size(into) > 0, nil
}

// writeField sets one field of an options message. It skips a name that the message does not
// have. The only error is a value that the field's enum lacks.
func writeField(m protoreflect.Message, name string, value tree.Value) error {
	field := m.Descriptor().Fields().ByName(protoreflect.Name(name))
	if field == nil {
		return nil
	}
	for _, element := range value.Elements() {
		v, err := writeValue(m, field, element)
		switch {
		case err != nil:
			return err
		case field.IsList():
			m.Mutable(field).List().Append(v)
		default:
			m.Set(field, v)
		}
	}
	return nil
}

// writeValue converts an option's value to the type of the field that will hold it.
func writeValue(m protoreflect.Message, field protoreflect.FieldDescriptor, value tree.Value) (protoreflect.Value, error) {
	switch field.Kind() {
	case protoreflect.BoolKind:
		return protoreflect.ValueOfBool(strings.EqualFold(value.Text, "true")), nil
	case protoreflect.Int32Kind:
		n, _ := strconv.ParseInt(value.Text, 0, 32)
		return protoreflect.ValueOfInt32(int32(n)), nil
	case protoreflect.EnumKind:
		known := field.Enum().Values().ByName(protoreflect.Name(value.Text))
		if known == nil {
			return protoreflect.Value{}, fmt.Errorf("%.40q is not a value of the option %s", value.Text, field.Name())
		}
		return protoreflect.ValueOfEnum(known.Number()), nil
	case protoreflect.MessageKind:
		v := m.NewField(field)
		if field.IsList() {
			v = v.List().NewElement()
		}
		for _, item := range value.Items {
			if err := writeField(v.Message(), item.Key.Text, item); err != nil {
				return v, err
			}
		}
		return v, nil
	default:
		return protoreflect.ValueOfString(value.Text), nil
	}
}
