package descriptor

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

// Build makes the descriptor of a linked file, or says why there is none.
func Build(f *tree.File) (*descriptorpb.FileDescriptorProto, error) {
	if err := Check(f); err != nil {
		return nil, err
	}
	b := &builder{proto3: f.Proto3()}
	d := &descriptorpb.FileDescriptorProto{
		Name:    new("default"),
		Package: ifSet(f.Package),
		Syntax:  ifSet(f.Syntax),
		Options: buildOptions[descriptorpb.FileOptions](b, fileOptions, f.Options),
	}
	seen := map[string]bool{}
	// Plain imports come first, as in the stored text. Imports that nothing provides are left out.
	for _, public := range [...]bool{false, true} {
		for _, i := range f.Imports {
			if i.Public != public || i.File == nil || seen[i.Path] {
				continue
			}
			seen[i.Path] = true
			if public {
				d.PublicDependency = append(d.PublicDependency, int32(len(d.Dependency)))
			}
			d.Dependency = append(d.Dependency, i.Path)
		}
	}
	d.MessageType, d.EnumType, d.Extension = b.scope(&f.Scope)
	for _, service := range f.Services {
		d.Service = append(d.Service, b.service(service))
	}
	return d, b.err
}

// builder converts declarations to descriptors. It keeps the first error in an option and goes
// on.
type builder struct {
	proto3 bool
	err    error
}

// ifSet returns a pointer to the value, or nil for a zero value, which the descriptor then
// omits.
func ifSet[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

// buildOptions returns an options message of type T, or nil if none of the options is kept.
func buildOptions[T any, P interface {
	*T
	proto.Message
}](b *builder, k keptOptions, options []tree.Option) P {
	if len(options) == 0 {
		return nil
	}
	into := P(new(T))
	written, err := k.write(options, into)
	if b.err == nil {
		b.err = err
	}
	if !written {
		return nil
	}
	return into
}

// scope builds the messages, enums and extensions that a file or a message declares.
func (b *builder) scope(s *tree.Scope) (messages []*descriptorpb.DescriptorProto,
	enums []*descriptorpb.EnumDescriptorProto, extensions []*descriptorpb.FieldDescriptorProto,
) {
	for _, m := range s.Messages {
		messages = append(messages, b.message(m))
	}
	for _, e := range s.Enums {
		enums = append(enums, b.enum(e))
	}
	for _, extend := range s.Extends {
		for _, f := range extend.Fields {
			field := b.field(f)
			field.Extendee = new(extend.Target.Name)
			extensions = append(extensions, field)
		}
	}
	return messages, enums, extensions
}

// message builds a message's descriptor, with the members of oneofs first. Groups are left
// out. Each proto3 optional field gets a synthetic oneof, and each map an entry message.
func (b *builder) message(m *tree.Message) *descriptorpb.DescriptorProto {
	d := &descriptorpb.DescriptorProto{
		Name:    new(m.Name),
		Options: buildOptions[descriptorpb.MessageOptions](b, messageOptions, m.Options),
	}
	d.NestedType, d.EnumType, d.Extension = b.scope(&m.Scope)
	addOneof := func(name string, options []tree.Option) *int32 {
		d.OneofDecl = append(d.OneofDecl, &descriptorpb.OneofDescriptorProto{
			Name: &name, Options: buildOptions[descriptorpb.OneofOptions](b, oneofOptions, options),
		})
		return new(int32(len(d.OneofDecl) - 1))
	}
	for _, oneof := range m.Oneofs {
		if len(oneof.Fields) == 0 {
			continue
		}
		index := addOneof(oneof.Name, oneof.Options)
		for _, f := range oneof.Fields {
			field := b.field(f)
			field.OneofIndex = index
			d.Field = append(d.Field, field)
		}
	}
	for _, f := range m.Fields {
		field := b.field(f)
		if field.GetProto3Optional() {
			field.OneofIndex = addOneof("_"+f.Name, nil)
		}
		if f.Key != 0 {
			// Entries come last, so that message indexes agree with the text.
			d.NestedType = append(d.NestedType, b.entry(f))
		}
		d.Field = append(d.Field, field)
	}
	b.ranges(m, d)
	return d
}

// ranges adds a message's reserved and extension ranges, whose ends are exclusive in a
// descriptor.
func (b *builder) ranges(m *tree.Message, d *descriptorpb.DescriptorProto) {
	var reserved []tree.Range
	reserved, d.ReservedName = splitReserved(m.Reserved)
	for _, r := range reserved {
		d.ReservedRange = append(d.ReservedRange,
			&descriptorpb.DescriptorProto_ReservedRange{Start: new(r.From), End: new(r.To + 1)})
	}
	for _, statement := range m.Extensions {
		options := buildOptions[descriptorpb.ExtensionRangeOptions](b, rangeOptions, statement.Options)
		// Each range gets its own copy of the options, so a short statement can grow a lot.
		expandedSize := len(statement.Items) * int(statement.End-statement.Start)
		if options != nil && expandedSize > 1<<20 && b.err == nil {
			b.err = statement.Errorf("these options repeat for each range, past the limit of 1 MiB; declare the ranges apart")
		}
		for _, r := range statement.Items {
			d.ExtensionRange = append(d.ExtensionRange,
				&descriptorpb.DescriptorProto_ExtensionRange{Start: new(r.From), End: new(r.To + 1), Options: options})
		}
	}
}

// splitReserved separates the numbers of reserved statements from the names.
func splitReserved(statements []tree.Ranges) (numbers []tree.Range, names []string) {
	for _, statement := range statements {
		for _, item := range statement.Items {
			if item.Kind == tree.OneName {
				names = append(names, item.Name)
			} else {
				numbers = append(numbers, item)
			}
		}
	}
	return numbers, names
}

// field builds a field's descriptor. Type names stay as they are written.
func (b *builder) field(f *tree.Field) *descriptorpb.FieldDescriptorProto {
	d := &descriptorpb.FieldDescriptorProto{
		Name: new(f.Name), Number: new(f.Number),
		Label:          ifSet(descriptorpb.FieldDescriptorProto_Label(f.Label)),
		Proto3Optional: ifSet(b.proto3 && f.Label == tree.Optional),
		Options:        buildOptions[descriptorpb.FieldOptions](b, fieldOptions, f.Options),
	}
	switch {
	case f.Key != 0:
		d.Label, d.TypeName = descriptorpb.FieldDescriptorProto_LABEL_REPEATED.Enum(), new(entryName(f.Name))
	case f.Type.Scalar != 0:
		d.Type = descriptorpb.FieldDescriptorProto_Type(f.Type.Scalar).Enum()
	case f.Type.Enum != nil:
		d.Type, d.TypeName = descriptorpb.FieldDescriptorProto_TYPE_ENUM.Enum(), new(f.Type.Name)
	default:
		d.Type, d.TypeName = descriptorpb.FieldDescriptorProto_TYPE_MESSAGE.Enum(), new(f.Type.Name)
	}
	if value, ok := tree.Standard(f.Options, "default"); ok {
		d.DefaultValue = &value
	}
	if value, ok := tree.Standard(f.Options, "json_name"); ok {
		d.JsonName = &value
	}
	return d
}

// entry builds the entry message of a map field.
func (b *builder) entry(f *tree.Field) *descriptorpb.DescriptorProto {
	return &descriptorpb.DescriptorProto{
		Name:    new(entryName(f.Name)),
		Options: &descriptorpb.MessageOptions{MapEntry: new(true)},
		Field: []*descriptorpb.FieldDescriptorProto{
			b.field(&tree.Field{Name: "key", Number: 1, Type: f.Key.Type()}),
			b.field(&tree.Field{Name: "value", Number: 2, Type: f.Type}),
		},
	}
}

// entryName is the name that Confluent gives the entry message of a map field. Unlike protoc,
// it leaves the case of a name without an underscore as it is.
func entryName(field string) string {
	if !strings.Contains(field, "_") {
		return field + "Entry"
	}
	words := slices.DeleteFunc(strings.Split(strings.ToLower(field), "_"), func(word string) bool { return word == "" })
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "") + "Entry"
}

func (b *builder) enum(e *tree.Enum) *descriptorpb.EnumDescriptorProto {
	d := &descriptorpb.EnumDescriptorProto{
		Name:    new(e.Name),
		Options: buildOptions[descriptorpb.EnumOptions](b, enumOptions, e.Options),
	}
	for _, value := range e.Values {
		d.Value = append(d.Value, &descriptorpb.EnumValueDescriptorProto{
			Name: new(value.Name), Number: new(value.Number),
			Options: buildOptions[descriptorpb.EnumValueOptions](b, valueOptions, value.Options),
		})
	}
	var reserved []tree.Range
	reserved, d.ReservedName = splitReserved(e.Reserved)
	for _, r := range reserved {
		// An enum's ranges include their end, unlike a message's.
		d.ReservedRange = append(d.ReservedRange,
			&descriptorpb.EnumDescriptorProto_EnumReservedRange{Start: new(r.From), End: new(r.To)})
	}
	return d
}

func (b *builder) service(s *tree.Service) *descriptorpb.ServiceDescriptorProto {
	d := &descriptorpb.ServiceDescriptorProto{
		Name:    new(s.Name),
		Options: buildOptions[descriptorpb.ServiceOptions](b, serviceOptions, s.Options),
	}
	for _, method := range s.Methods {
		d.Method = append(d.Method, &descriptorpb.MethodDescriptorProto{
			Name:      new(method.Name),
			InputType: new(method.Input.Name), ClientStreaming: ifSet(method.StreamsInput),
			OutputType: new(method.Output.Name), ServerStreaming: ifSet(method.StreamsOutput),
			Options: buildOptions[descriptorpb.MethodOptions](b, methodOptions, method.Options),
		})
	}
	return d
}
