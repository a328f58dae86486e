// Package rewrite makes changed copies of a linked file for printing: the
// normalized one, the one without extensions, and one with other tags.
package rewrite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/distinct"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

const (
	// maxGrowth bounds the bytes that full names and repeated options add.
	maxGrowth = 16 << 20
	// maxQuirks bounds the quirks that are noted in one file, and so its warnings.
	maxQuirks = 100
)

// normalizer rewrites a copy of a file into Confluent's normalized form.
type normalizer struct {
	// quirks are the places whose meaning normalizing has changed.
	quirks []tree.Quirk
	// growth is the number of bytes that normalizing has added so far.
	growth int
}

// Normalize returns the normalized file, and the places where normalizing changes the meaning.
// Types keep their order, since a record names its message by position.
func Normalize(original *tree.File) (*tree.File, []tree.Quirk, error) {
	f := original.Copy()
	n := &normalizer{}
	// proto2 is the default, so the normalized text has no syntax statement for it.
	if f.Syntax == "proto2" {
		f.Syntax = ""
	}
	slices.SortStableFunc(f.Imports, func(a, b tree.Import) int { return jsontree.CompareUTF16(a.Path, b.Path) })
	f.Imports = distinct.By(f.Imports, func(i tree.Import) tree.Import { return tree.Import{Path: i.Path, Public: i.Public} })
	tree.Visitor{Type: n.qualify, Options: n.options, Field: n.field, Enum: n.enum}.File(f)
	n.scope(&f.Scope)
	if n.growth > maxGrowth {
		return nil, nil, tree.Place{}.Errorf("normalizing would add more than the limit of %d bytes; use shorter names",
			maxGrowth)
	}
	return f, n.quirks, nil
}

// noteQuirk records a place whose meaning normalizing changes.
func (n *normalizer) noteQuirk(at tree.Place, kind tree.QuirkKind, text string) {
	if len(n.quirks) < maxQuirks {
		n.quirks = append(n.quirks, tree.Quirk{Place: at, Kind: kind, Text: text})
	}
}

// grow counts added bytes, and reports whether the total is still within maxGrowth.
func (n *normalizer) grow(bytes int) bool {
	n.growth += bytes
	return n.growth <= maxGrowth
}

// qualify replaces the name of a type with its full name, with a leading dot.
func (n *normalizer) qualify(_ string, t *tree.Type, _ tree.Place) {
	if name, file := t.Definition(); file != nil && n.grow(len(name)) {
		t.Name = "." + name
	}
}

// field rewrites a field that uses a map_entry message as map<K, V>, sorts the fields of a
// group, and normalizes a numeric default.
func (n *normalizer) field(scope string, f *tree.Field) {
	if key, value, ok := f.Map(); ok && f.Key == 0 {
		f.Label = tree.NoLabel
		f.Key = key.Scalar
		f.Type = value
		n.grow(len(value.Name))
		n.qualify(scope, &f.Type, f.Place)
	}
	if f.Group {
		slices.SortStableFunc(f.Type.Message.Fields, tree.ByNumber)
	}
	for i, option := range f.Options {
		if option.Is("default") && f.Type.Scalar.Packable() {
			f.Options[i].Value = n.value(option.Value, option.Place)
		}
	}
}

// enum sorts an enum's values by number and name.
func (n *normalizer) enum(e *tree.Enum) {
	e.Reserved = n.ranges(e.Reserved)
	slices.SortStableFunc(e.Values, func(a, b tree.EnumValue) int {
		return cmp.Or(cmp.Compare(a.Number, b.Number), strings.Compare(a.Name, b.Name))
	})
}

// scope drops map entry messages, normalizes the other messages, and merges the extend blocks
// that have the same target.
func (n *normalizer) scope(s *tree.Scope) {
	s.Messages = slices.DeleteFunc(s.Messages, func(m *tree.Message) bool {
		return m.MapEntry && len(m.Messages)+len(m.Enums) == 0
	})
	for _, m := range s.Messages {
		n.message(m)
	}
	first := map[string]*tree.Extend{}
	s.Extends = slices.DeleteFunc(s.Extends, func(e *tree.Extend) bool {
		if earlier := first[e.Target.Name]; earlier != nil {
			earlier.Fields = append(earlier.Fields, e.Fields...)
			return true
		}
		first[e.Target.Name] = e
		return false
	})
	for _, e := range s.Extends {
		slices.SortStableFunc(e.Fields, tree.ByNumber)
	}
}

// message sorts a message's fields and oneofs by number, and drops the oneofs that have no
// fields.
func (n *normalizer) message(m *tree.Message) {
	m.Reserved, m.Extensions = n.ranges(m.Reserved), n.ranges(m.Extensions)
	slices.SortStableFunc(m.Fields, tree.ByNumber)
	slices.SortStableFunc(m.Groups, tree.ByNumber)
	var oneofs []*tree.Oneof
	for _, oneof := range m.Oneofs {
		slices.SortStableFunc(oneof.Fields, tree.ByNumber)
		slices.SortStableFunc(oneof.Groups, tree.ByNumber)
		if len(oneof.Fields) > 0 {
			oneofs = append(oneofs, oneof)
		} else if len(oneof.Groups) > 0 {
			n.noteQuirk(oneof.Place, tree.DroppedGroup, m.Path()+"."+oneof.Name)
		}
	}
	slices.SortStableFunc(oneofs, func(a, b *tree.Oneof) int { return tree.ByNumber(a.Fields[0], b.Fields[0]) })
	if len(oneofs) < len(m.Oneofs) {
		oneofs = append(oneofs, nil) // The printer still opens the section.
	}
	m.Oneofs = oneofs
	n.scope(&m.Scope)
}

// ranges gives each reserved or extensions item a statement of its own, sorted with numbers
// before names.
func (n *normalizer) ranges(statements []tree.Ranges) []tree.Ranges {
	var single []tree.Ranges
	for _, statement := range statements {
		if len(statement.Options) > 0 {
			// The options are repeated in each of the new statements.
			n.grow(min(maxGrowth+1, (len(statement.Items)-1)*int(statement.End-statement.Start)))
		}
		for _, item := range statement.Items {
			if item.Kind == tree.FromTo && item.From == item.To {
				item.Kind = tree.OneNumber
			}
			single = append(single, tree.Ranges{Items: []tree.Range{item}, Options: statement.Options})
		}
	}
	slices.SortStableFunc(single, func(x, y tree.Ranges) int {
		a, b := x.Items[0], y.Items[0]
		aIsName := a.Kind == tree.OneName
		bIsName := b.Kind == tree.OneName
		if aIsName != bIsName {
			return cmp.Compare(a.Kind, b.Kind)
		}
		return cmp.Or(cmp.Compare(a.From, b.From), jsontree.CompareUTF16(a.Name, b.Name))
	})
	return single
}

// WithoutExtensions drops extend blocks, extensions statements, and the custom
// options that are not Confluent's.
func WithoutExtensions(original *tree.File) *tree.File {
	f := original.Copy()
	f.Extends = nil
	for m := range f.AllMessages() {
		m.Extends, m.Extensions = nil, nil
	}
	tree.Visitor{Options: func(_ string, options *[]tree.Option) {
		*options = slices.DeleteFunc(*options, func(o tree.Option) bool {
			return o.Name.Custom && !strings.HasPrefix(strings.TrimPrefix(o.Name.Text, "."), "confluent.")
		})
	}}.File(f)
	return f
}
