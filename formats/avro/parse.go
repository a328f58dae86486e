package avro

import (
	"context"
	"errors"
	"fmt"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/distinct"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// jsonOptions lets a schema have comments and start with a byte-order mark.
var jsonOptions = jsontree.Options{Comments: true, ByteOrderMark: true}

// parser reads the references of a schema and then its own text, into one table
// of names.
type parser struct {
	// ctx stops a long parse when the caller gives up.
	ctx context.Context
	// lenient relaxes the checks of names and defaults; see [compat.Source].
	lenient bool
	// anyDefault skips even the lenient check of defaults.
	anyDefault bool
	// byName holds the named types by full name, and types holds them by ordinal.
	byName map[string]*node
	types  []*node
	// usedEarly is set once a name is used before its definition is complete.
	usedEarly bool
	// fieldAliases is set once any field has an alias.
	fieldAliases bool
	// nameBytes is the total length of the full names so far; see spendName.
	nameBytes int

	// The rest is about the text being read.
	text string
	// forward holds the first use of each name that had no definition then.
	forward []use
	// repeats holds the later definitions of names.
	repeats  []*node
	defaults defaultChecker
}

func newParser(ctx context.Context, lenient bool) *parser {
	return &parser{ctx: ctx, lenient: lenient, byName: map[string]*node{}}
}

// errorAt makes a parse error at the position of v in the text being read.
func (p *parser) errorAt(v jsontree.Value, format string, args ...any) error {
	return &compat.ParseError{
		Position: jsontree.NewLocator(p.text).Position(v.Start()),
		Message:  fmt.Sprintf(format, args...),
	}
}

// member gives the value of a required key. The value must be of the kind want, unless
// that is Absent. owner is what error messages call the object.
func (p *parser) member(object jsontree.Value, owner, key string, want jsontree.Kind) (jsontree.Value, error) {
	switch v := object.Get(key); {
	case !v.Exists():
		return v, p.errorAt(object, "this %s needs the key %q", owner, key)
	case want != jsontree.Absent && v.Kind() != want:
		return v, p.errorAt(v, "the %q of this %s must be %s, not %s", key, owner, want, v.Kind())
	default:
		return v, nil
	}
}

// readImports parses the texts of the references, so that their names are known.
func (p *parser) readImports(imports []compat.Import) error {
	for _, imported := range imports {
		root, err := p.readComplete(imported.Text)
		if refusal, ok := errors.AsType[*compat.ParseError](err); ok {
			refusal.Import = imported.Name
		}
		if err != nil {
			return err
		}
		if root.kind.named() {
			root.referenced = true
		}
	}
	return nil
}

// read parses a text. Names that it uses without defining them are no error here; they
// stay in the state notDefined.
func (p *parser) read(text string) (use, error) {
	p.text = text
	p.forward = nil
	p.repeats = nil
	p.defaults = newDefaultChecker(text)
	root, err := jsontree.Parse(text, jsonOptions)
	if err != nil {
		return use{}, err
	}
	return p.typ(root, "")
}

// readComplete is read for a text in which every name must be defined, and never in two
// different ways.
func (p *parser) readComplete(text string) (use, error) {
	root, err := p.read(text)
	if err != nil {
		return use{}, err
	}
	for _, u := range p.forward {
		if u.progress == notDefined {
			return use{}, p.undefined(u)
		}
	}
	if repeats := p.unequalRepeats(1); len(repeats) > 0 {
		return use{}, p.errorAt(repeats[0].json,
			"%s is already defined differently; refer to it by name, or rename this one", clip(repeats[0].name.full))
	}
	return root, nil
}

// unequalRepeats lists up to limit definitions that differ from the first
// definition of their name.
func (p *parser) unequalRepeats(limit int) []*node {
	var unequal []*node
	structures := map[*node]string{} // Each first definition is printed only once.
	for _, repeat := range p.repeats {
		if len(unequal) == limit {
			break
		}
		first := p.byName[repeat.name.full]
		if structures[first] == "" {
			structures[first] = structureOf(first)
		}
		if structures[first] != structureOf(repeat) {
			unequal = append(unequal, repeat)
		}
	}
	return unequal
}

// typ parses a type inside the given namespace.
func (p *parser) typ(v jsontree.Value, namespace string) (use, error) {
	var (
		n   *node
		err error
	)
	switch v.Kind() {
	case jsontree.String:
		n, err = p.lookup(v, namespace)
	case jsontree.Array:
		n, err = p.union(v, namespace)
	case jsontree.Object:
		n, err = p.object(v, namespace)
	case jsontree.Null:
		err = p.errorAt(v, `the null type is written in quotes: "null"`)
	default:
		err = p.errorAt(v, "a type is a name, an object or an array of types, not %s", v.Kind())
	}
	return use{node: n, at: v}, err
}

// object parses a type that is written as a JSON object.
func (p *parser) object(v jsontree.Value, namespace string) (*node, error) {
	keyword, err := p.member(v, "type", "type", jsontree.String)
	if err != nil {
		return nil, err
	}
	switch keyword.Str() {
	case "record", "error":
		return p.define(kindRecord, v, namespace)
	case "enum":
		return p.define(kindEnum, v, namespace)
	case "fixed":
		return p.define(kindFixed, v, namespace)
	case "array":
		return p.container(kindArray, v, namespace)
	case "map":
		return p.container(kindMap, v, namespace)
	}
	// The object wraps a name. Only a primitive keeps the properties beside it.
	n, err := p.lookup(keyword, namespace)
	if n.kind.primitive() && hasProperties(n.kind, v) {
		return &node{kind: n.kind, json: v, hasProps: true}, nil
	}
	return n, err
}

// hasProperties reports whether a type's JSON has keys beyond Avro's own.
func hasProperties(k kind, v jsontree.Value) bool {
	for key := range v.Members() {
		if k.isProperty(key) {
			return true
		}
	}
	return false
}

// container parses an array or a map.
func (p *parser) container(k kind, v jsontree.Value, namespace string) (*node, error) {
	n := &node{kind: k, json: v, hasProps: hasProperties(k, v)}
	element, err := p.member(v, k.String(), n.elementKey(), jsontree.Absent)
	if err != nil {
		return nil, err
	}
	inner, err := p.typ(element, namespace)
	if err != nil {
		return nil, err
	}
	n.inner = []use{inner}
	return n, p.checkProperties(n)
}

// checkProperties keeps an oddity of Confluent's: a record, an array or a map
// may not have an integer beyond 64 bits in a property.
func (p *parser) checkProperties(n *node) error {
	if !n.hasProps {
		return nil
	}
	for key, value := range n.json.Members() {
		if !n.kind.isProperty(key) {
			continue
		}
		if huge := hugeInteger(value); huge.Exists() {
			return p.errorAt(huge, "an integer in the property %.80q must fit in 64 bits; write it as a string", key)
		}
	}
	return nil
}

// hugeInteger finds an integer beyond 64 bits in a value.
func hugeInteger(v jsontree.Value) jsontree.Value {
	if _, fits := v.Int(64); !fits && v.IsInteger() {
		return v
	}
	for _, element := range v.Elements() {
		if huge := hugeInteger(element); huge.Exists() {
			return huge
		}
	}
	for _, member := range v.Members() {
		if huge := hugeInteger(member); huge.Exists() {
			return huge
		}
	}
	return jsontree.Value{}
}

// union parses a union, which may hold each name once and each unnamed kind once.
func (p *parser) union(v jsontree.Value, namespace string) (*node, error) {
	n := &node{kind: kindUnion, json: v, inner: make([]use, 0, v.Len())}
	var (
		kinds [kindRecord]bool
		names = map[*node]bool{}
	)
	for _, element := range v.Elements() {
		branch, err := p.typ(element, namespace)
		switch {
		case err != nil:
			return nil, err
		case branch.kind == kindUnion:
			return nil, p.errorAt(element, "a union may not hold a union; list its branches in the outer one")
		case branch.kind.named() && names[branch.node]:
			return nil, p.errorAt(element, "this union already holds %s", clip(branch.name.full))
		case branch.kind.named():
			names[branch.node] = true
		case kinds[branch.kind]:
			return nil, p.errorAt(element,
				"this union already holds a branch of type %s; only named types may share a kind", branch.kind)
		default:
			kinds[branch.kind] = true
		}
		n.inner = append(n.inner, branch)
	}
	return n, nil
}

// stringList reads an array of strings without its repeats.
func (p *parser) stringList(v jsontree.Value, what string) ([]string, error) {
	if v.Kind() != jsontree.Array {
		return nil, p.errorAt(v, "%s must be an array of strings, not %s", what, v.Kind())
	}
	list := make([]string, 0, v.Len())
	for _, element := range v.Elements() {
		if element.Kind() != jsontree.String {
			return nil, p.errorAt(element, "%s must be strings, and this is %s", what, element.Kind())
		}
		list = append(list, element.Str())
	}
	return distinct.Of(list), nil
}
