package idl

import (
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsonmap"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// value is a JSON value with its origin, or a reference that stands for a named type.
type value struct {
	at   compat.Origin
	kind jsontree.Kind
	// text is the content of a string, or the JSON of another scalar.
	text      string
	elements  []*value
	members   []member
	reference *reference
}

type member struct {
	at    compat.Origin
	key   string
	value *value
}

func stringAt(at compat.Origin, text string) *value {
	return &value{at: at, kind: jsontree.String, text: text}
}

func arrayAt(at compat.Origin, elements ...*value) *value {
	return &value{at: at, kind: jsontree.Array, elements: elements}
}

// objectAt makes an object whose first member is a string.
func objectAt(at compat.Origin, key, text string) *value {
	object := &value{at: at, kind: jsontree.Object}
	object.add(key, stringAt(at, text))
	return object
}

// add appends a member to an object, unless the member's value is nil.
func (v *value) add(key string, item *value) {
	if item != nil {
		v.members = append(v.members, member{at: item.at, key: key, value: item})
	}
}

// uses appends the named types that a value refers to directly.
func (v *value) uses(found []*definition) []*definition {
	if v.reference != nil {
		return append(found, v.reference.target)
	}
	for _, element := range v.elements {
		found = element.uses(found)
	}
	for _, m := range v.members {
		found = m.value.uses(found)
	}
	return found
}

// equal compares two values, whatever their origins and the order of their members.
func (v *value) equal(other *value) bool {
	if v.reference != nil && other.reference != nil {
		return v.reference.target == other.reference.target
	}
	if v.kind != other.kind || v.text != other.text || len(v.members) != len(other.members) {
		return false
	}
	byKey := map[string]*value{}
	for _, m := range other.members {
		byKey[m.key] = m.value
	}
	for _, m := range v.members {
		if byKey[m.key] == nil || !m.value.equal(byKey[m.key]) {
			return false
		}
	}
	return slices.EqualFunc(v.elements, other.elements, (*value).equal)
}

// translate writes a type as a schema that stands alone.
func (v *value) translate() (compat.Translation, error) {
	p := printer{written: map[*definition]bool{}}
	if err := p.value(v, ""); err != nil {
		return compat.Translation{}, err
	}
	return p.out.Translation(), nil
}

type printer struct {
	out     jsonmap.Writer
	written map[*definition]bool
}

// value writes a value that is inside a type of the given namespace.
func (p *printer) value(v *value, namespace string) error {
	switch {
	case v.reference != nil:
		return p.value(p.expand(v, namespace))
	case v.kind == jsontree.String:
		return p.out.Literal(v.at, jsontree.Quote(v.text))
	case v.kind == jsontree.Array:
		return p.array(v, namespace)
	case v.kind == jsontree.Object:
		return p.object(v, namespace)
	default:
		return p.out.Literal(v.at, v.text)
	}
}

// expand turns a reference into the definition at its first use, and later into the full
// name. It also returns the namespace that applies inside the result.
func (p *printer) expand(use *value, namespace string) (*value, string) {
	d := use.reference.target
	if p.written[d] {
		return stringAt(use.at, d.name.full()), namespace
	}
	p.written[d] = true
	// The object as a whole maps to the use, since that is where a field's type is changed.
	object := &value{at: use.at, kind: jsontree.Object, members: []member{d.body.members[0]}}
	object.add("name", stringAt(d.nameAt, d.name.short))
	if d.name.namespace != namespace {
		object.add("namespace", stringAt(d.nameAt, d.name.namespace))
	}
	object.members = append(object.members, d.body.members[1:]...)
	return object, d.name.namespace
}

func (p *printer) array(v *value, namespace string) error {
	if err := p.out.Array(v.at); err != nil {
		return err
	}
	for _, element := range v.elements {
		if err := p.value(element, namespace); err != nil {
			return err
		}
	}
	p.out.Close()
	return nil
}

func (p *printer) object(v *value, namespace string) error {
	if err := p.out.Object(v.at); err != nil {
		return err
	}
	for _, m := range v.members {
		p.out.Key(m.at, m.key)
		if err := p.value(m.value, namespace); err != nil {
			return err
		}
	}
	p.out.Close()
	return nil
}
