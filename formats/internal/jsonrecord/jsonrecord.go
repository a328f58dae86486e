// Package jsonrecord has what the formats share to turn JSON into a record and back:
// reading it within limits, exact numbers, and the paths of its values.
package jsonrecord

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

const (
	// maxBytes bounds the JSON of a record that is to be encoded.
	maxBytes = 16 << 20
	// MaxValues bounds the values that an encoder makes for one record.
	MaxValues = 1_000_000
	// maxShownSteps is how much of the end of a long path an error shows.
	maxShownSteps = 16
)

// Parse reads the JSON of a record. It takes NaN and Infinity without quotes only if
// nonFinite is set. The error is a [*compat.EncodeError].
func Parse(text string, nonFinite bool) (jsontree.Value, error) {
	if len(text) > maxBytes {
		return jsontree.Value{}, &compat.EncodeError{Message: fmt.Sprintf("its JSON is longer than the limit of %d MiB", maxBytes>>20)}
	}
	record, err := jsontree.Parse(text, jsontree.Options{ByteOrderMark: true, BoundNumbers: true, NonFinite: nonFinite})
	if err == nil {
		err = record.CheckLossless()
	}
	if err != nil {
		return jsontree.Value{}, &compat.EncodeError{Message: "its JSON cannot be read: " + err.Error()}
	}
	return record, nil
}

// Describe quotes a short scalar for a message, and names the kind of any other value.
func Describe(v jsontree.Value) string {
	if v.Kind() < jsontree.Array && len(v.Raw()) <= 60 {
		return v.Raw()
	}
	return v.Kind().String()
}

// Path leads from a record to one of its values. A step shares the path before it, so it
// costs the same at any depth.
type Path struct {
	parent *Path
	// name is a member's key, or at the root the name of the record's type.
	name string
	// index is an element's position, and negative for a member.
	index int
	depth int
}

// Root is the path of a whole record. Errors start with the name, which may be empty.
func Root(name string) *Path { return &Path{name: name, index: -1} }

// Member is the path of an object's member.
func (p *Path) Member(key string) *Path {
	return &Path{parent: p, name: key, index: -1, depth: p.depth + 1}
}

// Element is the path of an array's element.
func (p *Path) Element(index int) *Path { return &Path{parent: p, index: index, depth: p.depth + 1} }

// last lists up to count steps from the end of the path, in their order. The root counts as one.
func (p *Path) last(count int) []*Path {
	var steps []*Path
	for step := p; step != nil && len(steps) < count; step = step.parent {
		steps = append(steps, step)
	}
	slices.Reverse(steps)
	return steps
}

// Depth counts the steps after the root.
func (p *Path) Depth() int { return p.depth }

// String is the path for people, such as "Order.lines[2].price".
func (p *Path) String() string {
	var text strings.Builder
	for _, step := range p.last(maxShownSteps) {
		if step.index >= 0 {
			fmt.Fprintf(&text, "[%d]", step.index)
		} else {
			fmt.Fprintf(&text, ".%.120s", step.name)
		}
	}
	return strings.TrimLeft(text.String(), ".")
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// Pointer is the path as a JSON Pointer, such as "/lines/2/price".
func (p *Path) Pointer() string {
	var text strings.Builder
	for _, step := range p.last(p.depth) {
		text.WriteByte('/')
		if step.index >= 0 {
			text.WriteString(strconv.Itoa(step.index))
		} else {
			text.WriteString(pointerEscapes.Replace(step.name))
		}
	}
	return text.String()
}

// Refusal is why a value does not fit. Its path is printed only for the refusal that is
// reported, since an encoder may make many while it tries the branches of unions.
type Refusal struct {
	Path   *Path
	Reason string
}

// Refuse makes a refusal of the value at the path.
func (p *Path) Refuse(format string, args ...any) *Refusal {
	return &Refusal{Path: p, Reason: fmt.Sprintf(format, args...)}
}

// Mismatch refuses a value that is not of the wanted kind, such as "a string".
func (p *Path) Mismatch(wanted string, found jsontree.Value) *Refusal {
	return p.Refuse("expected %s but found %s", wanted, Describe(found))
}

// Err gives the refusal as a [*compat.EncodeError].
func (r *Refusal) Err() error { return &compat.EncodeError{Field: r.Path.String(), Message: r.Reason} }
