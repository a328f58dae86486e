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

// reaches holds, for each round of a search, how many levels below the end of the
// route are varied. It grows slowly so that shallow records come first.
var reaches = [...]int{1, 2, 3, 5, 8, 16, maxDepth}

// Key is a step into a record.
type Key struct {
	// Name is a property or a position, unless Any is set.
	Name string
	Any  bool
}

// Matches reports whether the key leads to the named member.
func (k Key) Matches(name string) bool { return k.Any || k.Name == name }

// Search looks for records that tell two schemas apart. It remembers what it has
// learnt about them, so one Search should serve all the findings of a comparison. It
// is not safe for concurrent use.
type Search struct {
	meaning.Checker
	// Incomplete is set when a candidate was left out because it was too large or too deep, or its
	// verdict was unsure. Finding no record then proves nothing. Callers reset it.
	Incomplete bool

	writer, reader *meaning.Schema
	equivalence    meaning.Equivalence
	// smallest remembers the first value of each schema. It holds nil while that
	// is being looked for, so that recursion takes another branch.
	smallest map[*meaning.Schema]*meaning.Value
	// uses counts how often a round has varied a pair of shared schemas.
	uses map[[2]*meaning.Schema]int
	// outOfReach is set when a member lay too deep to be varied in this round.
	outOfReach bool
	// droppedForFormat is set when a candidate was dropped for its format. With anyFormat such
	// candidates are kept.
	droppedForFormat, anyFormat bool
}

// NewSearch returns a search without steps. Set Steps before each use.
func NewSearch(writer, reader *meaning.Schema) *Search {
	return &Search{
		writer:      writer,
		reader:      reader,
		equivalence: meaning.Equivalence{},
		smallest:    map[*meaning.Schema]*meaning.Value{},
	}
}

// Same reports whether two schemas have the same constraints.
func (s *Search) Same(a, b *meaning.Schema) bool { return s.equivalence.Same(a, b) }

// Rejected yields records that the writer allows and the reader rejects, each with its
// violations. They are not yet proven. It varies only what lies at and below the end
// of the route.
func (s *Search) Rejected(route []Key) iter.Seq2[meaning.Value, []meaning.Violation] {
	return func(yield func(meaning.Value, []meaning.Violation) bool) {
		root := place{must: []*meaning.Schema{s.writer}, probe: []*meaning.Schema{s.reader}, route: route}
		s.anyFormat, s.droppedForFormat = false, false
		if !s.deepen(root, yield) {
			return
		}
		// From 2019-09 on a format only annotates, so a writer may ignore it.
		if s.droppedForFormat && s.writer.Site.Draft().Modern() {
			s.anyFormat = true
			clear(s.smallest)
			defer clear(s.smallest)
			s.deepen(root, yield)
		}
		s.Incomplete = s.Incomplete || s.Steps < 0
	}
}

// deepen searches in rounds that reach ever deeper, until no member is out of reach.
// It returns false once yield does.
func (s *Search) deepen(root place, yield func(meaning.Value, []meaning.Violation) bool) bool {
	for _, reach := range reaches {
		root.reach = reach
		s.outOfReach = false
		s.uses = map[[2]*meaning.Schema]int{}
		for record := range s.values(root) {
			var violations []meaning.Violation
			s.Unsure = false
			if !s.Allows(s.reader, record) {
				violations = s.Violations(s.reader, record)
			}
			if s.Unsure {
				s.Incomplete = true
				continue
			}
			if len(violations) > 0 && !yield(record, violations) {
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
	// The reader must reject the record with formats asserted too, since under a "not" or
	// a oneOf an asserted format can make it valid.
	s.Formats = true
	proven := err == nil && len(read) > 0 && !s.Allows(s.reader, record)
	s.Formats = false
	s.Incomplete = s.Incomplete || !proven
	return proven
}

// place is a position in a record, with the schemas that apply there.
type place struct {
	// must holds the schemas that a value there has to satisfy. probe holds the reader's
	// schemas that may apply to it, which the search tries to violate.
	must, probe []*meaning.Schema
	// route holds the keys that still lead from here to the part that is to be varied.
	route []Key
	// depth counts from the root, and reach is how many levels below the end of the
	// route may still be varied.
	depth, reach int
	// many asks for enough different values to fill an array.
	many bool
	// outer is the place that holds this one, if that lies past the end of the route.
	outer *place
}

// below returns the place one level down. The caller fills in its schemas.
func (p *place) below() place {
	if len(p.route) > 0 {
		return place{route: p.route[1:], depth: p.depth + 1, reach: p.reach}
	}
	return place{depth: p.depth + 1, reach: p.reach - 1, outer: p}
}

// recurs reports whether a place around this one has the same schemas.
func (p *place) recurs() bool {
	for outer := p.outer; outer != nil; outer = outer.outer {
		if slices.Equal(outer.must, p.must) && slices.Equal(outer.probe, p.probe) {
			return true
		}
	}
	return false
}

// varies reports whether a member is to be varied: it is on the route, or within
// reach below the route's end.
func (g *generator) varies(name string) bool {
	if len(g.route) > 0 {
		return g.route[0].Matches(name)
	}
	if g.reach == 0 && len(g.probe) > 0 {
		g.outOfReach = true
	}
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
		for trigger := range triggers(probes) {
			for all := range s.conjunctions(append(slices.Clip(p.must), trigger)) {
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

// admits reports whether a candidate is small enough and surely valid at a place.
func (s *Search) admits(p place, v meaning.Value) bool {
	if !s.Spend(2) || !v.Fits(maxRecord) {
		s.Incomplete = true
		return false
	}
	s.Unsure = false
	s.Misformatted = false
	s.Formats = !s.anyFormat
	refused := slices.ContainsFunc(p.must, func(schema *meaning.Schema) bool { return !s.Allows(schema, v) })
	s.Formats = false
	s.Incomplete = s.Incomplete || s.Unsure
	s.droppedForFormat = s.droppedForFormat || s.Misformatted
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
		// With several schemas the key is nil, and the entry is never read.
		s.smallest[only] = &v
		return &v
	}
	delete(s.smallest, only)
	return nil
}

// redundant reports whether varying a place would show nothing new: the two sides
// are alike there, or are shared or recursive schemas that have been varied elsewhere.
func (s *Search) redundant(p place) bool {
	if len(p.must) != 1 || len(p.probe) != 1 {
		return len(p.probe) == 0
	}
	w, r := p.must[0], p.probe[0]
	if s.Same(w, r) {
		return true
	}
	bothPlainRefs := w.Ref != nil && r.Ref != nil && w.Site.Len()+r.Site.Len() <= 2
	switch {
	case len(p.route) > 0:
		return false
	case bothPlainRefs:
		return s.overused(w.Ref, r.Ref)
	case p.recurs() && s.overused(w, r):
		s.Incomplete = true // Deeper records exist, and none of them is tried.
		return true
	default:
		return false
	}
}

// overused counts one more use of a pair of schemas, and reports whether the round has had enough.
func (s *Search) overused(writer, reader *meaning.Schema) bool {
	const enough = 2
	pair := [2]*meaning.Schema{writer, reader}
	s.uses[pair]++
	return s.uses[pair] > enough
}

// closure returns the given schemas and all others that may apply to the same value.
func (s *Search) closure(schemas []*meaning.Schema) []*meaning.Schema {
	var all []*meaning.Schema
	seen := map[*meaning.Schema]bool{}
	for queue := slices.Clone(schemas); len(queue) > 0 && s.Spend(2); queue = queue[1:] {
		if next := queue[0]; !seen[next] {
			seen[next] = true
			all = append(all, next)
			queue = append(queue, next.InPlace()...)
		}
	}
	return all
}

// triggers yields extra schemas that steer the search towards values for which the
// reader's if, not, dependentSchemas or contains takes effect. The first is nil, for a
// search without steering.
func triggers(probes []*meaning.Schema) iter.Seq[*meaning.Schema] {
	const most = 8
	all := []*meaning.Schema{nil}
	for _, probe := range probes {
		for _, trigger := range []*meaning.Schema{probe.If, probe.Not} {
			if trigger != nil {
				all = append(all, trigger)
			}
		}
		for _, dependency := range probe.Dependencies[:min(len(probe.Dependencies), most)] {
			if dependency.Schema != nil {
				trigger := meaning.New()
				trigger.Required = []string{dependency.Name}
				all = append(all, trigger)
			}
		}
		if probe.Contains != nil {
			trigger := meaning.New()
			trigger.Items = probe.Contains
			all = append(all, trigger)
		}
	}
	return slices.Values(all[:min(len(all), most)])
}
