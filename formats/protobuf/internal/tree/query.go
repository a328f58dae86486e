package tree

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

// Join puts a name in a scope, which may be empty.
func Join(scope, name string) string {
	if scope == "" {
		return name
	}
	return scope + "." + name
}

// Numbered is a list of fields sorted by number, with each number once.
type Numbered []*Field

// ByNumber orders fields by their numbers.
func ByNumber(a, b *Field) int { return cmp.Compare(a.Number, b.Number) }

// Get returns the field of that number, or nil.
func (n Numbered) Get(number int32) *Field {
	return n.GetAt(int(number)-1, number) // Most messages count from 1 without gaps.
}

// GetAt is like Get, but tries the index guess before it searches.
func (n Numbered) GetAt(guess int, number int32) *Field {
	if guess >= 0 && guess < len(n) && n[guess].Number == number {
		return n[guess]
	}
	return search(n, func(f *Field) int { return cmp.Compare(f.Number, number) })
}

// ByName indexes the fields by their names.
func (n Numbered) ByName() map[string]*Field {
	names := make(map[string]*Field, len(n))
	for _, f := range n {
		names[f.Name] = f
	}
	return names
}

// search does a binary search. against compares an item with the one that is wanted.
func search[T any](sorted []*T, against func(*T) int) *T {
	for len(sorted) > 0 {
		middle := len(sorted) / 2
		switch order := against(sorted[middle]); {
		case order == 0:
			return sorted[middle]
		case order < 0:
			sorted = sorted[middle+1:]
		default:
			sorted = sorted[:middle]
		}
	}
	return nil
}

// Message returns the message of that name that is declared directly in the scope, or nil.
func (s *Scope) Message(name string) *Message {
	return search(s.ByName, func(m *Message) int { return strings.Compare(m.Name, name) })
}

// Imported returns the top-level messages of that name in the files that f imports.
func (f *File) Imported(name string) []*Message {
	var found []*Message
	for _, i := range f.Imports {
		if i.File != nil && i.File.Message(name) != nil {
			found = append(found, i.File.Message(name))
		}
	}
	return found
}

// Oneof returns the oneof of that name, or nil.
func (m *Message) Oneof(name string) *Oneof {
	return search(m.OneofsByName, func(o *Oneof) int { return strings.Compare(o.Name, name) })
}

// AllMessages yields the scope's messages at any depth, each before those it holds.
func (s *Scope) AllMessages() iter.Seq[*Message] {
	return func(yield func(*Message) bool) { s.walk(yield) }
}

// walk yields messages depth first, and reports false once yield has asked to stop.
func (s *Scope) walk(yield func(*Message) bool) bool {
	for _, m := range s.Messages {
		if !yield(m) || !m.walk(yield) {
			return false
		}
	}
	return true
}

// Declared lists the message's fields and groups, those in oneofs first.
func (m *Message) Declared() []*Field {
	if len(m.Oneofs) == 0 && len(m.Groups) == 0 {
		return slices.Clip(m.Fields)
	}
	var all []*Field
	for _, oneof := range m.Oneofs {
		all = append(all, oneof.Fields...)
		all = append(all, oneof.Groups...)
	}
	all = append(all, m.Fields...)
	return append(all, m.Groups...)
}

// Path is the message's name without the package, such as "Outer.Inner".
func (m *Message) Path() string { return m.File.withoutPackage(m.FullName) }

// Path is the enum's name without the package.
func (e *Enum) Path() string { return e.File.withoutPackage(e.FullName) }

func (f *File) withoutPackage(fullName string) string {
	if f.Package == "" {
		return fullName
	}
	return fullName[len(f.Package)+1:]
}

// Map returns the key and value types of a field that is a map, whether it is
// written as one or uses a map_entry message.
func (f *Field) Map() (key, value Type, ok bool) {
	if f.Key != 0 {
		return f.Key.Type(), f.Type, true
	}
	if entry := f.Type.Message; entry != nil && entry.Key != nil && entry.Value != nil {
		return entry.Key.Type, entry.Value.Type, true
	}
	return Type{}, Type{}, false
}

// IsMap reports whether the field is written as a map or uses a map_entry message.
func (f *Field) IsMap() bool {
	entry := f.Type.Message
	usesEntry := entry != nil && entry.Key != nil && entry.Value != nil
	return f.Key != 0 || usesEntry
}

// Value is the type of the field, or of the values of a map.
func (f *Field) Value() Type {
	if _, value, ok := f.Map(); ok {
		return value
	}
	return f.Type
}

// IsRepeated reports whether the field is a list or a map, both of which repeat on the wire.
func (f *Field) IsRepeated() bool { return f.Label == Repeated || f.Key != 0 }

// HasPresence reports whether a reader can tell the field's absence from zero.
func (f *Field) HasPresence() bool {
	if f.IsRepeated() {
		return false
	}
	isMessage := f.Type.Encoding() == 0
	return isMessage || f.Label != NoLabel || f.Oneof != nil || f.Extend != nil
}

// RecordName is the field's name in the JSON of a record. An extension has its full name in
// brackets, and a group has its name in lower case.
func (f *Field) RecordName() string {
	switch {
	case f.Extend != nil:
		return "[" + Join(f.Extend.Scope, f.Name) + "]"
	case f.Group:
		return strings.ToLower(f.Name)
	}
	return f.Name
}

// JSONName is the field's key in Protobuf's JSON: its json_name, or else its name in camel case.
func (f *Field) JSONName() string {
	if name, ok := Standard(f.Options, "json_name"); ok {
		return name
	}
	words := strings.Split(f.Name, "_")
	for i, word := range words {
		if i > 0 && word != "" {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, "")
}

// TypeLabel is the field's type for people, such as "repeated int32".
func (f *Field) TypeLabel() string {
	if key, value, ok := f.Map(); ok {
		return "map<" + key.Label() + ", " + value.Label() + ">"
	}
	label := f.Type.Label()
	if f.Group {
		label = "group " + f.Name
	}
	if f.Label == Repeated {
		return "repeated " + label
	}
	return label
}

// Encoding is the scalar that values of the type are encoded as: int32 for an enum, and zero
// for a message or a type that does not resolve.
func (t Type) Encoding() Scalar {
	if t.Enum != nil {
		return Int32
	}
	return t.Scalar
}

// Definition returns the full name and the file of a linked message or enum.
func (t Type) Definition() (fullName string, file *File) {
	switch {
	case t.Message != nil:
		return t.Message.FullName, t.Message.File
	case t.Enum != nil:
		return t.Enum.FullName, t.Enum.File
	}
	return "", nil
}

// Path is the type's name without its package, or as written if it has none.
func (t Type) Path() string {
	if name, file := t.Definition(); file != nil {
		return file.withoutPackage(name)
	}
	return t.Name
}

// Label is the type's name in messages to users. It includes the package only if the type
// comes from another file.
func (t Type) Label() string {
	if name, file := t.Definition(); file != nil && file.Referenced {
		return name
	}
	return t.Path()
}

// Wraps is the scalar in a wrapper such as google.protobuf.Int32Value, and zero
// for any other message.
func (m *Message) Wraps() Scalar {
	namedLikeWrapper := m.File.Package == "google.protobuf" && strings.HasSuffix(m.Name, "Value")
	if namedLikeWrapper && len(m.Wire) == 1 && m.Wire[0].Name == "value" {
		return m.Wire[0].Type.Scalar
	}
	return 0
}

// Entries caches the entry messages of map<K, V> fields. On the wire a map is a list of such
// messages, but the text does not declare them, so they are made on demand.
type Entries map[*Field]*Message

// Body is the message that each value of the owner's field is encoded as: its
// type, its group or its map entry. It is nil for a scalar or an enum.
func (e Entries) Body(owner *Message, f *Field) *Message {
	if f.Key == 0 {
		return f.Type.Message
	}
	if e[f] == nil {
		key := &Field{Name: "key", Number: 1, Type: f.Key.Type()}
		value := &Field{Name: "value", Number: 2, Type: f.Type}
		e[f] = &Message{
			File:     owner.File,
			FullName: owner.FullName,
			MapEntry: true,
			Key:      key,
			Value:    value,
			Wire:     Numbered{key, value},
		}
	}
	return e[f]
}

// Names maps each of the enum's numbers to its first name.
func (e *Enum) Names() map[int32]string {
	names := make(map[int32]string, len(e.Values))
	for _, value := range slices.Backward(e.Values) {
		names[value.Number] = value.Name
	}
	return names
}
