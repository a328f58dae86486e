// Package proof finds records that a reader rejects or misreads.
//
// Candidates are small and made for one spot of a schema. Each is encoded with
// dynamic messages of the writer's type and decoded with the reader's, and is an
// example only if that fails or changes a value at the spot.
package proof

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/diff"
	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

const (
	// maxSearches bounds the examples that one prover looks for, and maxTrials
	// the records that it tries for each.
	maxSearches = 25
	maxTrials   = 64
	// maxRoute bounds how deep in a record the spot can lie.
	maxRoute = 40
)

// Prover looks for the examples of one comparison.
type Prover struct {
	budget           *compat.Budget
	codec            codec
	searches, trials int
	cutShort         bool
	visited          map[[2]*tree.Message]bool
}

// New makes a prover that spends from the budget.
func New(budget *compat.Budget) *Prover { return &Prover{budget: budget} }

// Exhaustive reports whether the last search tried all its candidates, so that
// finding no example says something about the change.
func (p *Prover) Exhaustive() bool { return !p.cutShort }

// hop is a field of the writer on the way from a record to a spot in it.
type hop struct {
	owner *tree.Message
	field *tree.Field
}

// site is a pair of messages, and the route that leads a record to them.
type site struct {
	root           *diff.Pair
	route          []hop
	writer, reader *tree.Message
}

func (p *Prover) body(m *tree.Message, f *tree.Field) *tree.Message {
	if f == nil {
		return nil
	}
	return p.codec.entries.Body(m, f)
}

// begin starts a search at a pair, unless that is past a limit.
func (p *Prover) begin(pair *diff.Pair) (site, bool) {
	if p.searches++; p.searches == 1 {
		p.codec = codec{entries: tree.Entries{}, linked: map[*tree.Message]protoreflect.MessageDescriptor{}}
	}
	if p.cutShort = p.searches > maxSearches; p.cutShort {
		return site{}, false
	}
	p.trials, p.visited = 0, map[[2]*tree.Message]bool{}
	at := site{root: pair, writer: pair.Writer, reader: pair.Reader}
	for at.root.Via != nil && len(at.route) <= maxRoute {
		via := at.root.Via
		if via.W.IsMap() {
			entry := p.body(via.Writer, via.W)
			at.route = append(at.route, hop{entry, entry.Value})
		}
		at.root, at.route = via.Pair, append(at.route, hop{via.Writer, via.W})
	}
	slices.Reverse(at.route)
	p.cutShort = len(at.route) > maxRoute
	return at, !p.cutShort
}

// Field shows that the reader loses or misreads the writer's field of a step.
func (p *Prover) Field(step diff.Step) *compat.Example {
	if at, ok := p.begin(step.Pair); ok {
		return p.field(at, step.W, step.Reader.Wire.Get(step.W.Number))
	}
	return nil
}

// Misplaced shows a value arriving in a field that means something else, which
// the caller knows from the names.
func (p *Prover) Misplaced(step diff.Step) *compat.Example {
	if at, ok := p.begin(step.Pair); ok {
		return p.try(at, p.sampler().one(at.writer, step.W), []*tree.Field{step.W}, func(_, seen protoreflect.Message) bool {
			return len(held(seen, step.R.Number)) > 0
		})
	}
	return nil
}

// Missing shows that the writer can leave out the reader's required field of a step.
func (p *Prover) Missing(step diff.Step) *compat.Example {
	if at, ok := p.begin(step.Pair); ok {
		return p.missing(at, step.R)
	}
	return nil
}

// Together shows that the reader keeps only one of two fields of the writer.
func (p *Prover) Together(pair *diff.Pair, a, b *tree.Field) *compat.Example {
	if at, ok := p.begin(pair); ok {
		return p.together(at, a, b)
	}
	return nil
}

func (p *Prover) sampler() *sampler { return &sampler{entries: p.codec.entries} }

// try completes a record around some fields that are set at a site.
func (p *Prover) try(at site, raw []byte, set []*tree.Field, harmed harm) *compat.Example {
	linkedBefore := p.codec.fields
	if p.trials++; p.trials > maxTrials || !p.budget.Spend(100+len(at.writer.Wire)) {
		p.cutShort = true
		return nil
	}
	s := p.sampler()
	raw = s.complete(at.writer, raw, set...)
	for _, step := range slices.Backward(at.route) {
		raw = s.complete(step.owner, enclose(step.field, raw), step.field)
	}
	example := p.judge(at, raw, harmed)
	p.budget.Spend(p.codec.fields - linkedBefore)
	return example
}

func anyMisread(fields ...*tree.Field) harm {
	return func(written, seen protoreflect.Message) bool {
		return slices.ContainsFunc(fields, func(f *tree.Field) bool { return misread(written, seen, f.Number) })
	}
}

func (p *Prover) missing(at site, r *tree.Field) *compat.Example {
	return p.try(at, nil, nil, func(_, seen protoreflect.Message) bool { return len(held(seen, r.Number)) == 0 })
}

func (p *Prover) together(at site, a, b *tree.Field) *compat.Example {
	s := p.sampler()
	return p.try(at, slices.Concat(s.one(at.writer, a), s.one(at.writer, b)), []*tree.Field{a, b}, anyMisread(a, b))
}

// field tries values of the field itself, and then looks inside them.
func (p *Prover) field(at site, w, r *tree.Field) *compat.Example {
	for _, raw := range p.sampler().choices(at.writer, w) {
		if example := p.try(at, raw, []*tree.Field{w}, anyMisread(w)); example != nil {
			return example
		}
	}
	if r != nil && r.Label == tree.Required && w.Label != tree.Required {
		if example := p.missing(at, r); example != nil {
			return example
		}
	}
	inner := site{at.root, append(slices.Clip(at.route), hop{at.writer, w}), p.body(at.writer, w), p.body(at.reader, r)}
	pair := [2]*tree.Message{inner.writer, inner.reader}
	if inner.writer == nil || inner.reader == nil || inner.writer == inner.reader || p.visited[pair] {
		return nil
	}
	p.visited[pair] = true
	return p.message(inner)
}

func (p *Prover) message(at site) *compat.Example {
	firstIn := map[*tree.Oneof]*tree.Field{}
	for _, w := range at.writer.Wire {
		if p.trials > maxTrials {
			return nil
		}
		var example *compat.Example
		r := at.reader.Wire.Get(w.Number)
		if r == nil || w.Type.Encoding() == 0 || w.Type.Encoding() != r.Type.Encoding() || w.Key != r.Key || w.Label != r.Label {
			example = p.field(at, w, r)
		}
		if r != nil && r.Oneof != nil && example == nil {
			if first := firstIn[r.Oneof]; first == nil {
				firstIn[r.Oneof] = w
			} else if w.Oneof == nil || w.Oneof != first.Oneof {
				example = p.together(at, first, w)
			}
		}
		if example != nil {
			return example
		}
	}
	for _, r := range at.reader.Wire {
		if r.Label == tree.Required && at.writer.Wire.Get(r.Number) == nil {
			return p.missing(at, r)
		}
	}
	return nil
}

// Change shows a broken rule, or returns nil. No record shows a change of
// package, and none can be read without its message.
func (p *Prover) Change(c diff.Change) *compat.Example {
	switch {
	case c.Rule == diff.PackageChanged || c.Rule == diff.MessageRemoved:
		p.cutShort = c.Rule == diff.MessageRemoved
		return nil
	case c.Rule == diff.RequiredAdded:
		return p.Missing(c.Step)
	case c.Crowd != nil:
		return p.Together(c.Pair, c.Crowd[0], c.Crowd[1])
	case c.Inner != nil:
		if example := p.Change(*c.Inner); example != nil {
			return example
		}
	}
	return p.Field(c.Step)
}
