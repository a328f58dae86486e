package avro

import (
	"slices"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// location is a place in a comparison: the reader's and the writer's type that apply to
// the same part of a record. Its parents lead back to the two roots.
type location struct {
	parent         *location
	reader, writer use
	// read and written index the parent's fields or branches, as in a mismatch.
	read, written int
	// depth counts the parents.
	depth int
}

// rootLocation is where a comparison starts, at the top-level types of both schemas.
func (r roles) rootLocation() *location {
	return &location{reader: r.reader.root, writer: r.writer.root, read: noIndex, written: noIndex}
}

// enter goes one level down: to a branch of the writer's union, to a pair of fields, or to
// the elements of two arrays or maps.
func (loc *location) enter(read, written int) *location {
	inner := &location{
		parent:  loc,
		reader:  loc.reader,
		writer:  loc.writer,
		read:    read,
		written: written,
		depth:   loc.depth + 1,
	}
	switch loc.writer.kind {
	case kindUnion:
		inner.writer = loc.writer.inner[written]
	case kindRecord:
		inner.reader = loc.reader.fields[read].typ
		inner.writer = loc.writer.fields[written].typ
	default:
		inner.reader = loc.reader.element()
		inner.writer = loc.writer.element()
	}
	return inner
}

// enterReaderBranch goes to a branch of the reader's union.
func (loc *location) enterReaderBranch(branch use) *location {
	return &location{
		parent:  loc,
		reader:  branch,
		writer:  loc.writer,
		read:    noIndex,
		written: noIndex,
		depth:   loc.depth + 1,
	}
}

// inReaderBranch reports whether the location was made by enterReaderBranch.
func (loc *location) inReaderBranch() bool {
	return loc.parent != nil && loc.parent.reader.kind == kindUnion && loc.parent.writer.kind != kindUnion
}

// inWriterBranch reports whether the location is a branch of the writer's union.
func (loc *location) inWriterBranch() bool {
	return loc.parent != nil && loc.parent.writer.kind == kindUnion
}

// trail lists the locations from below the root down to loc.
func (loc *location) trail() []*location {
	trail := make([]*location, 0, loc.depth)
	for ; loc.parent != nil; loc = loc.parent {
		trail = append(trail, loc)
	}
	slices.Reverse(trail)
	return trail
}

// confluentPath is Confluent's path to the location, empty for the root.
func (loc *location) confluentPath() string {
	var path strings.Builder
	for _, step := range loc.trail() {
		switch outer := step.parent.writer; {
		case step.inReaderBranch():
			// Confluent's paths do not show the reader's branch.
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

// namePath describes a location by the new schema's names, such as "Order.lines[].sku".
func (r roles) namePath(loc *location) string {
	loc = loc.outsideBranches()
	if loc.parent == nil {
		if newer, _ := newAndOld(r, loc.reader, loc.writer); newer.kind.named() {
			return clip(newer.name.short)
		}
		return "(root)"
	}
	var path strings.Builder
	for _, step := range loc.trail() {
		outer, _ := newAndOld(r, step.parent.reader, step.parent.writer)
		switch written := step.parent.writer.kind; {
		case step.inReaderBranch() || written == kindUnion:
			// A branch has no name of its own in the path.
		case written == kindRecord:
			index, _ := newAndOld(r, step.read, step.written)
			path.WriteString(r.recordPrefix(step.parent) + "." + clip(outer.fields[index].name))
		case path.Len() == 0:
			path.WriteString("(root)" + brackets(written))
		default:
			path.WriteString(brackets(written))
		}
	}
	return path.String()
}

// brackets is how a path shows the elements of an array or a map.
func brackets(collection kind) string {
	if collection == kindMap {
		return "{}"
	}
	return "[]"
}

// recordPrefix is what a path shows of the record at loc before one of its fields. That is
// its name at the root, "<Name>" where a union leaves doubt about which branch is meant,
// and otherwise nothing.
func (r roles) recordPrefix(loc *location) string {
	record, _ := newAndOld(r, loc.reader, loc.writer)
	outer := loc.outsideBranches()
	branches := outer.writer.inner
	optional := len(branches) == 2 && slices.ContainsFunc(branches, isNull)
	switch {
	case outer.parent == nil:
		return clip(record.name.short)
	case len(branches) > 1 && !optional:
		return "<" + clip(record.name.short) + ">"
	default:
		return ""
	}
}

// fieldPath is namePath for a field of the record at loc.
func (r roles) fieldPath(loc *location, name string) string {
	path := r.recordPrefix(loc) + "." + clip(name)
	if loc.outsideBranches().parent == nil {
		return path
	}
	return r.namePath(loc) + path
}

// outsideBranches goes up to the location before a branch of either union was taken.
func (loc *location) outsideBranches() *location {
	for loc.inReaderBranch() || loc.inWriterBranch() {
		loc = loc.parent
	}
	return loc
}

// position is the place of v in the new schema's text. If v is absent or lies in
// a reference, it is that of the nearest type at or above loc.
func (c *comparer) position(loc *location, v jsontree.Value) compat.Position {
	newer, _ := newAndOld(c.roles, c.reader, c.writer)
	for ; !newer.owns(v); loc = loc.parent {
		u, _ := newAndOld(c.roles, loc.reader, loc.writer)
		v = u.at
	}
	if c.lines == nil {
		c.lines = jsontree.NewLocator(newer.src.Text)
	}
	return c.lines.Position(v.Start())
}
