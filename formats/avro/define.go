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
func (p *parser) define(k kind, v jsontree.Value, namespace string) (*node, error) {
	if err := p.ctx.Err(); err != nil {
		return nil, err
	}
	name, err := p.typeName(k, v, namespace)
	if err != nil {
		return nil, err
	}
	first := p.byName[name.full]
	if first == nil {
		first = p.declare(name)
	}
	// A repeated definition is parsed into a node of its own.
	n := first
	if first.progress != notDefined {
		n = &node{definition: &definition{ordinal: first.ordinal}}
		p.repeats = append(p.repeats, n)
	}
	n.kind = k
	n.name = name
	n.json = v
	n.hasProps = hasProperties(k, v)
	n.progress = beingDefined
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
	n.progress = defined
	return first, p.typeAliases(n)
}

// prepareIndex makes the index if there will be too many fields or symbols to scan.
func (d *definition) prepareIndex(count int) {
	if count > maxScan {
		d.index = make(map[string]int, min(count, maxPrealloc))
	}
}

// maxPrealloc bounds the memory reserved for a list before its items have been checked, so
// that a long invalid list costs little.
const maxPrealloc = 1 << 15

// remember indexes the field or symbol at index i.
func (d *definition) remember(name string, i int) {
	if d.index != nil {
		d.index[name] = i + 1
	}
}

// record parses the fields of a record into n.
func (p *parser) record(n *node) error {
	fields, err := p.member(n.json, "record", "fields", jsontree.Array)
	if err != nil {
		return err
	}
	n.fields = make([]field, 0, min(fields.Len(), maxPrealloc))
	n.prepareIndex(fields.Len())
	for i, v := range fields.Elements() {
		f, err := p.field(v, n.name.namespace)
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

// field parses one field of a record in the given namespace.
func (p *parser) field(v jsontree.Value, namespace string) (field, error) {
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
	f.typ, err = p.typ(typ, namespace)
	if err != nil {
		return f, err
	}
	if v.Len() == 2 { // Most fields have only a name and a type.
		return f, nil
	}
	for key, value := range v.Members() {
		if err := p.fieldKey(&f, key, value); err != nil {
			return field{}, err
		}
	}
	return f, nil
}

// fieldKey reads one of a field's optional keys, and ignores any other key.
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

// enum parses the symbols and the default of an enum into n.
func (p *parser) enum(n *node) error {
	symbols, err := p.member(n.json, "enum", "symbols", jsontree.Array)
	if err != nil {
		return err
	}
	n.symbols = make([]string, 0, min(symbols.Len(), maxPrealloc))
	n.prepareIndex(symbols.Len())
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
	defaultSymbol := n.json.Get("default")
	n.defaultSymbol = defaultSymbol.Str()
	if defaultSymbol.Kind() == jsontree.String && n.lacks(n.defaultSymbol) {
		return p.errorAt(defaultSymbol, "the default %.80q is not one of the enum's symbols", n.defaultSymbol)
	}
	return nil
}

// fixed parses the size of a fixed into n.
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
