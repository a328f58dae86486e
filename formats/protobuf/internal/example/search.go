// Package example finds example records that a reader rejects or misreads.
//
// It builds small candidate records for one place in a schema. Each is encoded with dynamic
// messages of the writer's type and decoded with the reader's. A candidate becomes an
// example only if decoding fails or changes a value at that place.
package example

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/dynamic"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

const (
	// maxSearches bounds the examples that one Finder looks for, and maxTrials the records that it
	// tries for each.
	maxSearches = 25
	maxTrials   = 64
	// maxRoute bounds how deep in a record the field in question can lie.
	maxRoute = 40
)

// Finder looks for the examples of one comparison.
type Finder struct {
	budget *compat.Budget
	linker dynamic.Linker
	// searches counts the searches so far, and trials the records tried in the current one.
	searches, trials int
	// cutShort is set if the current search could not try all its candidates.
	cutShort bool
	// visited holds the pairs of messages that the current search has entered.
	visited map[[2]*tree.Message]bool
}

// NewFinder makes a finder that spends from the budget.
func NewFinder(budget *compat.Budget) *Finder { return &Finder{budget: budget} }

// Exhaustive reports whether the last search tried all its candidates, so that
// finding no example says something about the change.
func (e *Finder) Exhaustive() bool { return !e.cutShort }

// hop is one of the writer's fields on the route from a record to a message nested in it.
type hop struct {
	owner *tree.Message
	field *tree.Field
}

// site is the pair of messages that a search is about. root is the pair of the whole record,
// and route leads from there to the site.
type site struct {
	root           *diff.Pair
	route          []hop
	writer, reader *tree.Message
}

// body returns the message that a field's values are encoded as, or nil. f may be nil.
func (e *Finder) body(m *tree.Message, f *tree.Field) *tree.Message {
	if f == nil {
		return nil
	}
	return e.linker.Entries.Body(m, f)
}

// begin starts a search at a pair, and works out the route to it. It reports false if there
// have been too many searches or the route is too long.
func (e *Finder) begin(pair *diff.Pair) (site, bool) {
	e.searches++
	// The linker is set up on first use, since most comparisons need no example.
	if e.searches == 1 {
		e.linker = dynamic.NewLinker()
	}
	e.cutShort = e.searches > maxSearches
	if e.cutShort {
		return site{}, false
	}
	e.trials = 0
	e.visited = map[[2]*tree.Message]bool{}
	at := site{root: pair, writer: pair.Writer, reader: pair.Reader}
	for at.root.Via != nil && len(at.route) <= maxRoute {
		via := at.root.Via
		// On the wire, a map's value lies one level deeper, inside an entry message.
		if via.WriterField.IsMap() {
			entry := e.body(via.Writer, via.WriterField)
			at.route = append(at.route, hop{owner: entry, field: entry.Value})
		}
		at.route = append(at.route, hop{owner: via.Writer, field: via.WriterField})
		at.root = via.Pair
	}
	slices.Reverse(at.route)
	e.cutShort = len(at.route) > maxRoute
	return at, !e.cutShort
}

// Field finds a record in which the reader loses or misreads the writer's field of a step.
func (e *Finder) Field(step diff.Step) *compat.Example {
	if at, ok := e.begin(step.Pair); ok {
		return e.field(at, step.WriterField, step.Reader.Wire.Get(step.WriterField.Number))
	}
	return nil
}

// Misplaced finds a record whose value arrives in the reader's field of a step. The caller
// knows from the names that this field means something else.
func (e *Finder) Misplaced(step diff.Step) *compat.Example {
	if at, ok := e.begin(step.Pair); ok {
		arrived := func(_, seen protoreflect.Message) bool { return len(valuesAt(seen, step.ReaderField.Number)) > 0 }
		return e.try(at, e.sampler().one(at.writer, step.WriterField), []*tree.Field{step.WriterField}, arrived)
	}
	return nil
}

// Missing finds a record that lacks the reader's required field of a step.
func (e *Finder) Missing(step diff.Step) *compat.Example {
	if at, ok := e.begin(step.Pair); ok {
		return e.missing(at, step.ReaderField)
	}
	return nil
}

// Together finds a record that sets two of the writer's fields, of which the reader keeps only
// one.
func (e *Finder) Together(pair *diff.Pair, a, b *tree.Field) *compat.Example {
	if at, ok := e.begin(pair); ok {
		return e.together(at, a, b)
	}
	return nil
}

func (e *Finder) sampler() *sampler { return &sampler{entries: e.linker.Entries} }

// try tests one candidate. raw is the encoding of the fields in set; try adds the required
// fields, and wraps the result in the messages along the route to make a whole record.
func (e *Finder) try(at site, raw []byte, set []*tree.Field, isMisread misreadCheck) *compat.Example {
	linkedBefore := e.linker.Fields
	e.trials++
	if e.trials > maxTrials || !e.budget.Spend(100+len(at.writer.Wire)) {
		e.cutShort = true
		return nil
	}
	s := e.sampler()
	raw = s.complete(at.writer, raw, set...)
	for _, step := range slices.Backward(at.route) {
		raw = s.complete(step.owner, enclose(step.field, raw), step.field)
	}
	example := e.verify(at, raw, isMisread)
	e.budget.Spend(e.linker.Fields - linkedBefore)
	return example
}

// anyMisread returns a check that the reader lost or changed at least one of the fields.
func anyMisread(fields ...*tree.Field) misreadCheck {
	return func(written, seen protoreflect.Message) bool {
		return slices.ContainsFunc(fields, func(f *tree.Field) bool { return misread(written, seen, f.Number) })
	}
}

// missing tries a record with only the writer's required fields, which may lack r.
func (e *Finder) missing(at site, r *tree.Field) *compat.Example {
	return e.try(at, nil, nil, func(_, seen protoreflect.Message) bool { return len(valuesAt(seen, r.Number)) == 0 })
}

// together tries a record that sets both a and b.
func (e *Finder) together(at site, a, b *tree.Field) *compat.Example {
	s := e.sampler()
	return e.try(at, slices.Concat(s.one(at.writer, a), s.one(at.writer, b)), []*tree.Field{a, b}, anyMisread(a, b))
}

// field tries sample values of the writer's field w, then leaving it out, and then the fields
// of the message that it holds. r is nil if the reader lacks the field.
func (e *Finder) field(at site, w, r *tree.Field) *compat.Example {
	for _, raw := range e.sampler().choices(at.writer, w) {
		if example := e.try(at, raw, []*tree.Field{w}, anyMisread(w)); example != nil {
			return example
		}
	}
	if r != nil && r.Label == tree.Required && w.Label != tree.Required {
		if example := e.missing(at, r); example != nil {
			return example
		}
	}
	inner := site{
		root:   at.root,
		route:  append(slices.Clip(at.route), hop{owner: at.writer, field: w}),
		writer: e.body(at.writer, w),
		reader: e.body(at.reader, r),
	}
	pair := [2]*tree.Message{inner.writer, inner.reader}
	if inner.writer == nil || inner.reader == nil || inner.writer == inner.reader || e.visited[pair] {
		return nil
	}
	e.visited[pair] = true
	return e.message(inner)
}

// message searches the messages of a site for a field that the reader misreads, two fields
// that it joins in a oneof, or a required field that the writer lacks.
func (e *Finder) message(at site) *compat.Example {
	// firstIn holds the first of the writer's fields that lands in each of the reader's oneofs.
	firstIn := map[*tree.Oneof]*tree.Field{}
	for _, w := range at.writer.Wire {
		if e.trials > maxTrials {
			return nil
		}
		var example *compat.Example
		r := at.reader.Wire.Get(w.Number)
		if r == nil || !sameScalarField(w, r) {
			example = e.field(at, w, r)
		}
		if r != nil && r.Oneof != nil && example == nil {
			if first := firstIn[r.Oneof]; first == nil {
				firstIn[r.Oneof] = w
			} else if w.Oneof == nil || w.Oneof != first.Oneof {
				example = e.together(at, first, w)
			}
		}
		if example != nil {
			return example
		}
	}
	for _, r := range at.reader.Wire {
		if r.Label == tree.Required && at.writer.Wire.Get(r.Number) == nil {
			return e.missing(at, r)
		}
	}
	return nil
}

// sameScalarField reports whether two fields hold the same scalar in the same way, so that
// the reader cannot misread the value.
func sameScalarField(w, r *tree.Field) bool {
	sameScalar := w.Type.Encoding() != 0 && w.Type.Encoding() == r.Type.Encoding()
	return sameScalar && w.Key == r.Key && w.Label == r.Label
}

// Change finds a record that shows a breaking change, or returns nil. A change of package
// shows in no record. A removed message breaks every record of its type, but leaves no
// reader to decode one with, so that search does not count as exhaustive.
func (e *Finder) Change(c diff.Change) *compat.Example {
	switch {
	case c.Rule == diff.PackageChanged || c.Rule == diff.MessageRemoved:
		e.cutShort = c.Rule == diff.MessageRemoved
		return nil
	case c.Rule == diff.RequiredAdded:
		return e.Missing(c.Step)
	case c.Merged != nil:
		return e.Together(c.Pair, c.Merged[0], c.Merged[1])
	case c.Inner != nil:
		// Prefer an example of the cause inside the referenced message.
		if example := e.Change(*c.Inner); example != nil {
			return example
		}
	}
	if example := e.Field(c.Step); example != nil || !c.Reinterpreted() {
		return example
	}
	// Every value is read, but as something else, so the lack of an example would prove nothing.
	example := e.Misplaced(c.Step)
	e.cutShort = true
	if example == nil || example.JSON == example.Seen {
		return nil
	}
	return example
}
