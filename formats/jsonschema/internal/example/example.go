// Package example searches for records that a writer's schema allows and a
// reader's rejects.
//
// It starts from the smallest record that the writer allows and varies one part
// at a time, taking values from the edges that either schema names: a length
// just over a limit, a number on a bound, a symbol that only one side lists.
// Candidates are only guesses. Each is validated, and [Search.Prove] has the
// last word. A search is bounded in steps, and a record in size.
package example

import (
	"iter"
	"slices"

	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/meaning"
)

const (
	// maxRecord bounds the JSON of a record, and maxMembers one array or object.
	maxRecord  = 8 << 10
	maxMembers = 1100
	// maxDepth bounds the nesting of a record.
	maxDepth = 64
	// maxDependents bounds the dependent schemas of an object that a record is built for.
	maxDependents = 2
	// proofSteps bounds the proof of one record.
	proofSteps = 1_250_000
)

// reaches holds how far a search goes past the end of its route, round by round,
// so that shallow records come first.
var reaches = [...]int{1, 2, 3, 5, 8, 16, maxDepth}

// Key is a step into a record.
type Key struct {
	// Name is a property or a position, unless Any is set.
	Name string
	Any  bool
}

// Matches reports whether the key leads to the named member.
func (k Key) Matches(name string) bool { return k.Any || k.Name == name }

// Search looks for records that tell two schemas apart.
type Search struct {
	meaning.Checker
	// Incomplete is set when a candidate was left out for its size, or for a
	// doubt about it. Callers reset it.
	Incomplete bool

	writer, reader *meaning.Schema
	likeness       meaning.Likeness
	// smallest remembers the first value of each schema. It holds nil while that
	// is being looked for, so that recursion takes another branch.
	smallest map[*meaning.Schema]*meaning.Value
	// uses counts how often a round has varied a pair of shared schemas.
	uses map[[2]*meaning.Schema]int
	// outOfReach is set when a member was not varied for its depth, and formatBarred
	// when a candidate was dropped for its format; anyFormat lets those through.
	outOfReach, formatBarred, anyFormat bool
}

// NewSearch has no steps yet.
func NewSearch(writer, reader *meaning.Schema) *Search {
	return &Search{writer: writer, reader: reader, likeness: meaning.Likeness{}, smallest: map[*meaning.Schema]*meaning.Value{}}
}

// Same reports whether two schemas have the same constraints.
func (s *Search) Same(a, b *meaning.Schema) bool { return s.likeness.Same(a, b) }

// Rejected yields unproven records, with what the reader objects to. It varies
// only what lies at and below the end of the route.
func (s *Search) Rejected(route []Key) iter.Seq2[meaning.Value, []meaning.Violation] {
	return func(yield func(meaning.Value, []meaning.Violation) bool) {
		root := place{must: []*meaning.Schema{s.writer}, probe: []*meaning.Schema{s.reader}, route: route}
		s.anyFormat, s.formatBarred = false, false
		if !s.deepen(root, yield) {
			return
		}
		// From 2019-09 on a format only annotates, so a writer may ignore it.
		if s.formatBarred && s.writer.Site.Draft().Modern() {
			s.anyFormat = true
			clear(s.smallest)
			defer clear(s.smallest)
			s.deepen(root, yield)
		}
		s.Incomplete = s.Incomplete || s.Steps < 0
	}
}

// deepen reports whether more records are wanted.
func (s *Search) deepen(root place, yield func(meaning.Value, []meaning.Violation) bool) bool {
	for _, root.reach = range reaches {
		s.outOfReach, s.uses = false, map[[2]*meaning.Schema]int{}
		for record := range s.values(root) {
			var violations []meaning.Violation
			if s.Unsure = false; !s.Allows(s.reader, record) {
				violations = s.Violations(s.reader, record)
			}
			if s.Incomplete = s.Incomplete || s.Unsure; len(violations) > 0 && !s.Unsure && !yield(record, violations) {
				return false
			}
		}
		if !s.outOfReach {
			break
		}
	}
	return true
}

// Prove reports whether the validator agrees that the writer allows a record and
// the reader rejects it. That holds whether or not formats are asserted.
func (s *Search) Prove(record meaning.Value) bool {
	// A proof that has begun is not cut short, but its steps count.
	left := s.Steps
	s.Steps = proofSteps
	defer func() { s.Steps = left - (proofSteps - s.Steps) }()
	written, err := s.Checker.Prove(s.writer, record)
	if err != nil || len(written) > 0 {
		s.Incomplete = true
		return false
	}
	read, err := s.Checker.Prove(s.reader, record)
	s.Formats = true
	proven := err == nil && len(read) > 0 && !s.Allows(s.reader, record)
	s.Formats, s.Incomplete = false, s.Incomplete || !proven
	return proven
}

// place is a spot in a record.
type place struct {
	// must holds the schemas that a value there has to satisfy, and probe those of
	// the reader that may apply to it.
	must, probe []*meaning.Schema
	route       []Key
	// depth counts from the root, and reach is how many levels below the end of the
	// route may still be varied.
	depth, reach int
	// many asks for enough different values to fill an array.
	many bool
}

// below is the place of a member, without its schemas.
func (p place) below() place {
	if len(p.route) > 0 {
		return place{route: p.route[1:], depth: p.depth + 1, reach: p.reach}
	}
	return place{depth: p.depth + 1, reach: p.reach - 1}
}

// leadsTo reports whether a member is to be varied.
func (g *generator) leadsTo(name string) bool {
	if len(g.route) > 0 {
		return g.route[0].Matches(name)
	}
	g.outOfReach = g.outOfReach || g.reach == 0 && len(g.probe) > 0
	return g.reach > 0
}

// values yields what the place's schemas allow, the plainest first.
func (s *Search) values(p place) iter.Seq[meaning.Value] {
	return func(yield func(meaning.Value) bool) {
		if p.depth > maxDepth {
			s.Incomplete = true
			return
		}
		probes := s.closure(p.probe)
		hints := s.closure(slices.Concat(p.must, p.probe))
		for lure := range lures(probes) {
			for all := range s.conjunctions(append(slices.Clip(p.must), lure)) {
				g := generator{Search: s, place: p, all: all, hints: hints, probes: probes}
				for v := range g.candidates() {
					if s.Steps < 0 || s.admits(p, v) && !yield(v) {
						return
					}
				}
			}
		}
	}
}

func (s *Search) admits(p place, v meaning.Value) bool {
	if !s.Spend(2) || !v.Fits(maxRecord) {
		s.Incomplete = true
		return false
	}
	s.Unsure, s.Formats, s.Misformatted = false, !s.anyFormat, false
	refused := slices.ContainsFunc(p.must, func(schema *meaning.Schema) bool { return !s.Allows(schema, v) })
	s.Formats, s.Incomplete, s.formatBarred = false, s.Incomplete || s.Unsure, s.formatBarred || s.Misformatted
	return !refused && !s.Unsure
}

// first is the plainest value that some schemas allow, or nil.
func (s *Search) first(must []*meaning.Schema, depth int) *meaning.Value {
	var only *meaning.Schema
	if len(must) == 1 {
		only = must[0]
		if v, known := s.smallest[only]; known {
			return v
		}
		s.smallest[only] = nil
	}
	for v := range s.values(place{must: must, depth: depth}) {
		s.smallest[only] = &v
		return &v
	}
	delete(s.smallest, only)
	return nil
}

// barren reports whether varying a place would show nothing new: the two sides
// are alike there, or are shared schemas that have been varied elsewhere.
func (s *Search) barren(p place) bool {
	const enoughUses = 2
	if len(p.must) != 1 || len(p.probe) != 1 {
		return len(p.probe) == 0
	}
	w, r := p.must[0], p.probe[0]
	if s.Same(w, r) {
		return true
	}
	if w.Ref == nil || r.Ref == nil || len(p.route) > 0 || w.Site.Len()+r.Site.Len() > 2 {
		return false
	}
	s.uses[[2]*meaning.Schema{w.Ref, r.Ref}]++
	return s.uses[[2]*meaning.Schema{w.Ref, r.Ref}] > enoughUses
}

// closure adds all the schemas that may apply to the same value.
func (s *Search) closure(schemas []*meaning.Schema) []*meaning.Schema {
	var all []*meaning.Schema
	seen := map[*meaning.Schema]bool{}
	for queue := slices.Clone(schemas); len(queue) > 0 && s.Spend(2); queue = queue[1:] {
		if next := queue[0]; !seen[next] {
			seen[next], all, queue = true, append(all, next), append(queue, next.InPlace()...)
		}
	}
	return all
}

// lures yields nil, and then further conditions under which a reader objects
// to values that it otherwise takes.
func lures(probes []*meaning.Schema) iter.Seq[*meaning.Schema] {
	const most = 8
	all := []*meaning.Schema{nil}
	for _, probe := range probes {
		for _, lure := range []*meaning.Schema{probe.If, probe.Not} {
			if lure != nil {
				all = append(all, lure)
			}
		}
		for _, dependency := range probe.Dependencies[:min(len(probe.Dependencies), most)] {
			if dependency.Schema != nil {
				lure := meaning.New()
				lure.Required = []string{dependency.Name}
				all = append(all, lure)
			}
		}
		if probe.Contains != nil {
			lure := meaning.New()
			lure.Items = probe.Contains
			all = append(all, lure)
		}
	}
	return slices.Values(all[:min(len(all), most)])
}

// conjunctions yields each way through the unions and conditions of some
// schemas, as the list of all that then apply. A list is valid until the next.
func (s *Search) conjunctions(schemas []*meaning.Schema) iter.Seq[[]*meaning.Schema] {
	return func(yield func([]*meaning.Schema) bool) {
		var pending *choice
		for _, schema := range schemas {
			pending = pending.push(schema)
		}
		s.choose(pending, nil, meaning.Any, yield)
	}
}

// choice is a list of decisions, each among alternative schemas.
type choice struct {
	among []*meaning.Schema
	next  *choice
}

func (c *choice) push(among ...*meaning.Schema) *choice {
	if len(among) == 0 || len(among) == 1 && among[0] == nil {
		return c
	}
	return &choice{among, c}
}

func (s *Search) choose(pending *choice, chosen []*meaning.Schema, types meaning.Types, yield func([]*meaning.Schema) bool) bool {
	if pending == nil {
		return yield(chosen)
	}
	for _, schema := range pending.among {
		more := s.Spend(1 + len(chosen)/4)
		switch {
		case !more:
		case schema == nil || slices.Contains(chosen, schema):
			more = s.choose(pending.next, chosen, types, yield)
		case types&schema.Types != 0:
			more = s.choose(s.decisions(schema, pending.next), append(chosen, schema), types&schema.Types, yield)
		}
		if !more {
			return false
		}
	}
	return true
}

func (s *Search) decisions(schema *meaning.Schema, next *choice) *choice {
	if schema.If != nil {
		holds := meaning.New()
		holds.AllOf = []*meaning.Schema{schema.If, schema.Then}
		next = next.push(schema.Else, holds)
	}
	// A dependent schema is tried as if it applied, since its property may be there.
	for _, dependency := range schema.Dependencies[:min(len(schema.Dependencies), maxDependents)] {
		if dependency.Schema != nil {
			next = next.push(nil, dependency.Schema)
		}
	}
	next = next.push(schema.OneOf...).push(schema.AnyOf...).push(schema.Ref)
	s.Spend(len(schema.AllOf))
	for _, part := range slices.Backward(schema.AllOf) {
		next = next.push(part)
	}
	return next
}
