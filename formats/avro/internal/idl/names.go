package idl

import (
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsonmap"
)

// maxNameBytes bounds the total length of the full names. Each repeats a namespace that
// the source has only once, so a small text could use much memory.
const maxNameBytes = 32 << 20

// name is the name of a type.
type name struct {
	namespace, short string
}

// nameIn reads a name that is written inside a namespace. One with a dot has its own.
func nameIn(namespace, text string) name {
	if dot := strings.LastIndexByte(text, '.'); dot >= 0 {
		return name{namespace: text[:dot], short: text[dot+1:]}
	}
	return name{namespace: namespace, short: text}
}

func (n name) full() string {
	if n.namespace == "" {
		return n.short
	}
	return n.namespace + "." + n.short
}

// definition is a record, an error, an enum or a fixed.
type definition struct {
	name   name
	nameAt compat.Origin
	// body is the type's JSON object without its name and namespace. Its first member is "type".
	body *value
}

// reference is a use of a named type.
type reference struct {
	at compat.Origin
	// text is the name as it is written, and namespace the one that encloses it.
	text, namespace string
	// target is set once all documents are read, since a type may be used before it is defined.
	target *definition
}

func (l *library) refer(at compat.Origin, namespace, text string) *value {
	r := &reference{at: at, text: text, namespace: namespace}
	l.references = append(l.references, r)
	return &value{at: at, reference: r}
}

func (l *library) define(d *definition) error {
	full, err := l.fullName(d.nameAt, d.name)
	switch {
	case err != nil:
		return err
	case l.byName[full] != nil:
		l.repeats = append(l.repeats, d)
	default:
		l.byName[full] = d
		l.types = append(l.types, d)
	}
	return nil
}

// fullName returns a full name, and counts it against maxNameBytes.
func (l *library) fullName(at compat.Origin, n name) (string, error) {
	full := n.full()
	l.nameBytes += len(full)
	if l.nameBytes > maxNameBytes {
		return "", jsonmap.Errorf(at, "the full names add up to more than the limit of %d MiB; shorten the namespace", maxNameBytes>>20)
	}
	return full, nil
}

// resolve finds the target of every reference. A name may be defined again only in the same
// way, as happens when two imported schemas each hold a copy of a type.
func (l *library) resolve() error {
	for _, r := range l.references {
		wanted := nameIn(r.namespace, r.text)
		full, err := l.fullName(r.at, wanted)
		if err != nil {
			return err
		}
		r.target = l.byName[full]
		if r.target == nil { // The name may be that of a type without a namespace.
			r.target = l.byName[r.text]
		}
		if r.target == nil {
			return l.undefined(r.at, wanted)
		}
	}
	for _, repeat := range l.repeats {
		first := l.byName[repeat.name.full()]
		if !first.body.equal(repeat.body) {
			return jsonmap.Errorf(repeat.nameAt, "%.200q is already defined differently at %s:%d; rename or remove one of them",
				repeat.name.full(), first.nameAt.Path, first.nameAt.Position.Line)
		}
	}
	return nil
}

func (l *library) undefined(at compat.Origin, wanted name) error {
	for _, d := range l.types {
		if strings.EqualFold(d.name.short, wanted.short) {
			return jsonmap.Errorf(at, "the type %.200q is not defined; did you mean %.200q?", wanted.full(), d.name.full())
		}
	}
	return jsonmap.Errorf(at, "the type %.200q is not defined; define it, or import the file that does", wanted.full())
}
