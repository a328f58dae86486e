package avro

import (
	"slices"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// spot is a reader's and a writer's type that meet in a record, with the way
// there from the two roots.
type spot struct {
	parent         *spot
	reader, writer use
	// read and written index the parent's fields or branches, as in a fault.
	read, written int
	depth         int
}

func (r roles) rootSpot() *spot {
	return &spot{reader: r.reader.root, writer: r.writer.root, read: -1, written: -1}
}

// enter goes to the inner types that a fault's indexes name.
func (s *spot) enter(read, written int) *spot {
	inner := &spot{parent: s, reader: s.reader, writer: s.writer, read: read, written: written, depth: s.depth + 1}
	switch s.writer.kind {
	case kindUnion:
		inner.writer = s.writer.inner[written]
	case kindRecord:
		inner.reader, inner.writer = s.reader.fields[read].typ, s.writer.fields[written].typ
	default:
		inner.reader, inner.writer = s.reader.element(), s.writer.element()
	}
	return inner
}

// choose goes to a branch of the reader's union.
func (s *spot) choose(branch use) *spot {
	return &spot{parent: s, reader: branch, writer: s.writer, read: -1, written: -1, depth: s.depth + 1}
}

// chosen reports whether the spot came from choose.
func (s *spot) chosen() bool {
	return s.parent != nil && s.parent.reader.kind == kindUnion && s.parent.writer.kind != kindUnion
}

// trail lists the spots from below the root down to s.
func (s *spot) trail() []*spot {
	trail := make([]*spot, 0, s.depth)
	for ; s.parent != nil; s = s.parent {
		trail = append(trail, s)
	}
	slices.Reverse(trail)
	return trail
}

// pointer is Confluent's path to the spot, empty for the root.
func (s *spot) pointer() string {
	var path strings.Builder
	for _, step := range s.trail() {
		switch outer := step.parent.writer; {
		case step.chosen():
		case outer.kind == kindUnion:
			path.WriteString("/" + strconv.Itoa(step.written))
		case outer.kind == kindRecord:
			path.WriteString("/fields/" + strconv.Itoa(step.read) + "/type")
		default:
			path.WriteString("/" + outer.elementKey())
		}
	}
	return path.String()
}

// namePath locates a spot by the new schema's names, such as "Order.lines[].sku".
func (r roles) namePath(s *spot) string {
	if s = s.whole(); s.parent == nil {
		if fresh, _ := pick(r, s.reader, s.writer); fresh.kind.named() {
			return clip(fresh.name.short)
		}
		return "(root)"
	}
	var path strings.Builder
	for _, step := range s.trail() {
		outer, _ := pick(r, step.parent.reader, step.parent.writer)
		switch written := step.parent.writer.kind; {
		case step.chosen() || written == kindUnion:
		case written == kindRecord:
			index, _ := pick(r, step.read, step.written)
			path.WriteString(r.recordMark(step.parent) + "." + clip(outer.fields[index].name))
		case path.Len() == 0:
			path.WriteString("(root)" + brackets(written))
		default:
			path.WriteString(brackets(written))
		}
	}
	return path.String()
}

func brackets(collection kind) string {
	if collection == kindMap {
		return "{}"
	}
	return "[]"
}

// recordMark is what a path says of the record at s before one of its fields: its
// name at the root, and also where a union has more than it and null.
func (r roles) recordMark(s *spot) string {
	record, _ := pick(r, s.reader, s.writer)
	switch branches := s.whole().writer.inner; {
	case s.whole().parent == nil:
		return clip(record.name.short)
	case len(branches) > 2 || len(branches) == 2 && !slices.ContainsFunc(branches, isNull):
		return "<" + clip(record.name.short) + ">"
	default:
		return ""
	}
}

// fieldPath locates a field of the record at s.
func (r roles) fieldPath(s *spot, name string) string {
	path := r.recordMark(s) + "." + clip(name)
	if s.whole().parent == nil {
		return path
	}
	return r.namePath(s) + path
}

// whole is the spot before a branch of either union was taken.
func (s *spot) whole() *spot {
	for s.chosen() || s.parent != nil && s.parent.writer.kind == kindUnion {
		s = s.parent
	}
	return s
}

// position is the place of v in the new schema's text. If v is absent or lies in
// a reference, it is that of the nearest type at or above s.
func (c *comparer) position(s *spot, v jsontree.Value) compat.Position {
	fresh, _ := pick(c.roles, c.reader, c.writer)
	for ; !fresh.owns(v); s = s.parent {
		u, _ := pick(c.roles, s.reader, s.writer)
		v = u.at
	}
	if c.lines == nil {
		c.lines = jsontree.NewLocator(fresh.src.Text)
	}
	return c.lines.Position(v.Start())
}
