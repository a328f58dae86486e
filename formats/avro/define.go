package avro

import (
	"math"
	"strings"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// maxFixedSize is the longest array that Java allocates.
const maxFixedSize = math.MaxInt32 - 8

// define parses a record, an enum or a fixed. For a name that is defined again
// it returns the first definition, and keeps the new one to compare with it.
func (p *parser) define(k kind, v jsontree.Value, space string) (*node, error) {
	if err := p.ctx.Err(); err != nil {
		return nil, err
	}
	name, err := p.typeName(k, v, space)
	if err != nil {
		return nil, err
	}
	first := p.byName[name.full]
	if first == nil {
		first = p.declare(name)
	}
	n := first
	if first.progress != wanted {
		n = &node{definition: &definition{ordinal: first.ordinal}}
		p.repeats = append(p.repeats, n)
	}
	n.kind, n.name, n.json, n.hasProps, n.progress = k, name, v, hasProperties(k, v), open
	switch k {
	case kindRecord:
		err = p.record(n)
	case kindEnum:
		err = p.enum(n)
	default:
		err = p.fixed(n)
	}
	if err != nil {
		return nil, err
	}
	n.progress = complete
	return first, p.typeAliases(n)
}

// expect prepares the index for a number of fields or symbols.
func (d *definition) expect(count int) {
	if count > maxScan {
		d.index = make(map[string]int, min(count, maxPrealloc))
	}
}

// maxPrealloc bounds the room made for items that may yet be refused.
const maxPrealloc = 1 << 15

// remember indexes the field or symbol at index i.
func (d *definition) remember(name string, i int) {
	if d.index != nil {
		d.index[name] = i + 1
	}
}

func (p *parser) record(n *node) error {
	fields, err := p.member(n.json, "record", "fields", jsontree.Array)
	if err != nil {
		return err
	}
	n.fields = make([]field, 0, min(fields.Len(), maxPrealloc))
	n.expect(fields.Len())
	for i, v := range fields.Elements() {
		f, err := p.field(v, n.name.space)
		if err != nil {
			return err
		}
		if n.fieldIndex(f.name, i) >= 0 {
			return p.errorAt(v.Get("name"), "%s already has a field %.80q", clip(n.name.short), f.name)
		}
		if !f.def.Exists() {
			n.required++
		}
		n.fields = append(n.fields, f)
		n.remember(f.name, i)
	}
	return p.checkProperties(n)
}

func (p *parser) field(v jsontree.Value, space string) (field, error) {
	if v.Kind() != jsontree.Object {
		return field{}, p.errorAt(v, `a field is an object with a "name" and a "type", not %s`, v.Kind())
	}
	name, err := p.member(v, "field", "name", jsontree.String)
	if err != nil {
		return field{}, err
	}
	if err := p.checkName(name, "field name", name.Str()); err != nil {
		return field{}, err
	}
	typ, err := p.member(v, "field", "type", jsontree.Absent)
	if err != nil {
		return field{}, err
	}
	f := field{name: name.Str(), json: v}
	if f.typ, err = p.typ(typ, space); err != nil || v.Len() == 2 {
		return f, err
	}
	for key, value := range v.Members() {
		if err := p.fieldKey(&f, key, value); err != nil {
			return field{}, err
		}
	}
	return f, nil
}

// fieldKey reads one of the keys that a field may go without.
func (p *parser) fieldKey(f *field, key string, v jsontree.Value) (err error) {
	switch key {
	case "default":
		f.def = v
		return p.checkDefault(f)
	case "aliases":
		f.aliases, err = p.stringList(v, "aliases")
		p.fieldAliases = p.fieldAliases || len(f.aliases) > 0
	case "order":
		if order := strings.ToLower(v.Str()); order != "ascending" && order != "descending" && order != "ignore" {
			return p.errorAt(v, `a field's order is "ascending", "descending" or "ignore"`)
		}
	}
	return err
}

func (p *parser) enum(n *node) error {
	symbols, err := p.member(n.json, "enum", "symbols", jsontree.Array)
	if err != nil {
		return err
	}
	n.symbols = make([]string, 0, min(symbols.Len(), maxPrealloc))
	n.expect(symbols.Len())
	for i, v := range symbols.Elements() {
		if v.Kind() != jsontree.String {
			return p.errorAt(v, "a symbol is a string, not %s", v.Kind())
		}
		if err := p.checkName(v, "symbol", v.Str()); err != nil {
			return err
		}
		if n.symbolIndex(v.Str()) >= 0 {
			return p.errorAt(v, "%s already has the symbol %.80q", clip(n.name.short), v.Str())
		}
		n.symbols = append(n.symbols, v.Str())
		n.remember(v.Str(), i)
	}
	fallback := n.json.Get("default")
	if n.fallback = fallback.Str(); fallback.Kind() == jsontree.String && n.symbolIndex(n.fallback) < 0 {
		return p.errorAt(fallback, "the default %.80q is not one of the enum's symbols", n.fallback)
	}
	return nil
}

func (p *parser) fixed(n *node) error {
	v, err := p.member(n.json, "fixed", "size", jsontree.Number)
	if err != nil {
		return err
	}
	size, ok := v.Int(32)
	if !ok || size < 0 || size > maxFixedSize {
		return p.errorAt(v, "the size of a fixed is an integer from 0 to %d", maxFixedSize)
	}
	n.size = int(size)
	return nil
}
