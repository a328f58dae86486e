package protobuf_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/schemaregistry/schema-registry/compat"
)

// model is a schema that protoc accepts, in a form that is easy to change at random.
type model struct {
	*rand.Rand
	proto3   bool
	pkg      string
	messages []modelMessage
	serial   int
}

type modelMessage struct {
	name   string
	fields []modelField
}

type modelField struct {
	// label is also "map" or the name of a oneof.
	label, kind, name string
	number            int
}

func pick[T any](m *model, choices ...T) T { return choices[m.IntN(len(choices))] }

func (m *model) kind() string {
	if m.IntN(4) == 0 {
		return pick(m, m.messages...).name
	}
	return pick(m, "int32", "int64", "uint32", "sint64", "fixed32", "sfixed64", "bool", "float", "double", "string", "bytes",
		"E", "google.protobuf.Timestamp")
}

func (m *model) label(kind string) string {
	label := pick(m, "", "", "optional", "repeated", "map", "one", "one", "two")
	switch {
	case label != "" || m.proto3:
		return label
	case kind[0] == 'M':
		return "optional" // A message that requires itself has no records.
	}
	return "required"
}

func (m *model) field() modelField {
	m.serial++
	kind := m.kind()
	return modelField{m.label(kind), kind, fmt.Sprint("f", m.serial), m.serial}
}

func newModel(seed uint64) *model {
	m := &model{Rand: rand.New(rand.NewPCG(seed, 0)), messages: []modelMessage{{name: "Ma"}, {name: "Mb"}, {name: "Mc"}}}
	m.proto3, m.pkg = m.IntN(3) > 0, pick(m, "", "a")
	for i := range m.messages {
		for range 3 + m.IntN(3) {
			m.messages[i].fields = append(m.messages[i].fields, m.field())
		}
	}
	return m
}

// rename takes a message's uses along, or drops them if the new name is empty.
func (m *model) rename(from, to string) {
	for i := range m.messages {
		message := &m.messages[i]
		for j := range message.fields {
			if message.fields[j].kind == from {
				message.fields[j].kind = to
			}
		}
		message.fields = slices.DeleteFunc(message.fields, func(f modelField) bool { return f.kind == "" })
	}
}

func (m *model) mutate() {
	at := m.IntN(len(m.messages))
	message, fresh := &m.messages[at], m.field()
	if len(message.fields) == 0 {
		return
	}
	i := m.IntN(len(message.fields))
	f, other := &message.fields[i], &message.fields[m.IntN(len(message.fields))]
	pick(m,
		func() { f.kind, f.label = fresh.kind, strings.Replace(f.label, "required", "optional", 1) },
		func() { f.label = m.label(f.kind) },
		func() { f.number = fresh.number },
		func() { f.name = fresh.name },
		func() { f.number, other.number = other.number, f.number },
		func() { message.fields = append(message.fields, fresh) },
		func() { message.fields = slices.Delete(message.fields, i, i+1) },
		func() { m.pkg = pick(m, "", "a", "b.c") },
		func() { m.messages = append(m.messages, modelMessage{"M" + fresh.name, []modelField{fresh}}) },
		func() { m.rename(message.name, message.name+"V2"); message.name += "V2" },
		func() {
			if at > 0 {
				m.rename(message.name, "")
				m.messages = slices.Delete(m.messages, at, at+1)
			}
		},
	)()
}

func (m *model) String() string {
	text := map[bool]string{false: proto2, true: proto3}[m.proto3]
	if m.pkg != "" {
		text += "package " + m.pkg + ";\n"
	}
	text += "import \"google/protobuf/timestamp.proto\";\nenum E { A = 0; B = 1; }\n"
	for _, message := range m.messages {
		blocks := map[string]string{}
		for _, f := range message.fields {
			block, head := "", f.label+" "+f.kind
			switch f.label {
			case "one", "two":
				block, head = f.label, "  "+f.kind
			case "map":
				head = "map<string, " + f.kind + ">"
			}
			blocks[block] += fmt.Sprintf("  %s %s = %d; // About %[2]s.\n", head, f.name, f.number)
		}
		text += "message " + message.name + " {\n" + blocks[""]
		for _, oneof := range []string{"one", "two"} {
			if blocks[oneof] != "" {
				text += "  oneof " + oneof + " {\n" + blocks[oneof] + "  }\n"
			}
		}
		text += "}\n"
	}
	return text
}

func TestTextsAreStable(t *testing.T) {
	for seed := range uint64(100) {
		text := newModel(seed).String()
		for _, source := range []string{text, encode(protodesc.ToFileDescriptorProto(must(compile(text))))} {
			schema := exercise(t, source, false)
			normalized := parse(t, must(schema.Normalized()))
			if must(normalized.Normalized()) != must(schema.Normalized()) {
				t.Errorf("seed %d: normalizing twice changes the text", seed)
			}
			for _, same := range []compat.Schema{schema, normalized, parse(t, text), parse(t, must(schema.Render("serialized")))} {
				if got := errorTypes(must(compat.Check(schema, history(compat.Full, same)))); got != "" {
					t.Errorf("seed %d: a schema breaks %s against itself", seed, got)
				}
			}
		}
	}
}

func TestRandomChangesGetExamplesAndFixes(t *testing.T) {
	const unrelated = "  // Unrelated.\n  optional string unrelated = 999;\n"
	for seed := range uint64(200) {
		m := newModel(seed)
		oldText := m.String()
		for range 1 + m.IntN(3) {
			m.mutate()
		}
		newText := strings.Replace(m.String(), "{\n", "{\n"+unrelated, 1)
		old, changed := parse(t, oldText), parse(t, newText)
		findings := must(compat.Explain(changed, history(compat.Full, old)))
		if len(findings) == 0 {
			continue
		}
		files := map[bool]protoreflect.FileDescriptor{true: must(compile(oldText)), false: must(compile(newText))}
		for _, f := range findings {
			if backward := f.Direction == compat.NewReadsOld; f.Example != nil {
				if err := confirm(f.Example, files[backward], files[!backward]); err != nil {
					t.Errorf("seed %d: %s %+v: %v", seed, f.Cause, f.Example, err)
				}
			}
		}
		for _, level := range []compat.Level{compat.Backward, compat.Forward, compat.Full} {
			if len(must(compat.Check(changed, history(level, old)))) == 0 {
				continue
			}
			fix := must(compat.Mend(t.Context(), changed, history(level, old)))
			if fix == nil {
				t.Errorf("seed %d: no fix at %s for\n%s\nafter\n%s", seed, level, newText, oldText)
			} else if _, err := compile(fix.Text); err != nil || !strings.Contains(fix.Text, unrelated) {
				t.Errorf("seed %d: at %s, %q loses an edit or does not compile (%v):\n%s\nfrom\n%s", seed, level, fix.Description, err, fix.Text, newText)
			}
		}
	}
}

// confirm replays an example with descriptors that protocompile has linked.
func confirm(e *compat.Example, writer, reader protoreflect.FileDescriptor) error {
	name := protoreflect.FullName(e.Type).Name()
	// JSON cannot show a proto2 string that is not UTF-8.
	exact := func(shown string) bool { return shown != "" && !strings.ContainsRune(shown, utf8.RuneError) }
	read := func(file protoreflect.FileDescriptor, shown string) error {
		decoded, claimed := dynamicpb.NewMessage(file.Messages().ByName(name)), dynamicpb.NewMessage(file.Messages().ByName(name))
		if err := (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(e.Bytes, decoded); err != nil || !exact(shown) {
			return err
		}
		if err := protojson.Unmarshal([]byte(shown), claimed); err != nil {
			return err
		}
		if canonical := (proto.MarshalOptions{Deterministic: true}); !bytes.Equal(must(canonical.Marshal(decoded)), must(canonical.Marshal(claimed))) {
			return fmt.Errorf("the record reads as %v", decoded)
		}
		return nil
	}
	if err := read(writer, e.JSON); err != nil {
		return fmt.Errorf("the writer: %w", err)
	}
	err := read(reader, e.Seen)
	switch {
	case e.Rejection == "":
		return err
	case err == nil:
		return errors.New("the reader accepts the record")
	}
	return nil
}
