package avro

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
)

// The bounds of one example.
const (
	maxExampleValues = 2048
	maxExampleDepth  = 100
	maxExampleJSON   = 64 << 10
)

// sampler makes small values of the writer's types. Where it has a choice it
// takes what the reader can read, so that an example fails for one reason only.
type sampler struct {
	*comparer
	// left is negative once the example has exceeded any of its bounds.
	left valueBudget
	// open holds the records being made. Making one of them again inside itself would
	// never end, so the sampler tries another branch instead.
	open map[*node]bool
}

func newSampler(c *comparer) *sampler {
	return &sampler{comparer: c, left: maxExampleValues, open: map[*node]bool{}}
}

// around makes a whole record in which the writer's value at a location is d. It wraps d
// level by level up to the root, and fills in the other fields.
func (s *sampler) around(at *location, d datum) (datum, bool) {
	if !s.left.take(at.depth) || at.depth > maxExampleDepth {
		s.left = -1
		return d, false
	}
	for ; at.parent != nil; at = at.parent {
		switch w := at.parent.writer.node; {
		case at.inReaderBranch():
			// The reader's branch makes no difference to what is written.
		case w.kind == kindUnion:
			d = inBranch(w, at.written, d)
		case w.kind == kindRecord:
			var ok bool
			d, ok = s.record(w, at.parent.reader.node, at.written, d)
			if !ok {
				return d, false
			}
		default:
			d = datum{typ: w, items: []datum{d}, keys: []string{"key"}}
		}
	}
	return d, true
}

// value makes a value of w. The type that will read it, r, may be nil. It fails when w has
// no values, or the budget of values is used up.
func (s *sampler) value(w, r *node) (datum, bool) {
	if !s.left.take(1) {
		return datum{}, false
	}
	if w.kind == kindUnion {
		return s.branch(w, r)
	}
	r = s.readerOf(w, r)
	switch w.kind {
	case kindRecord:
		if len(s.open) == maxExampleDepth {
			s.left = -1
		}
		if s.open[w] {
			return datum{}, false
		}
		s.open[w] = true
		defer delete(s.open, w)
		return s.record(w, r, noIndex, datum{})
	case kindEnum:
		s.spend(len(w.symbols) / 4)
		// Prefer a symbol that the reader has too.
		known := slices.IndexFunc(w.symbols, func(symbol string) bool { return r == nil || r.symbolIndex(symbol) >= 0 })
		return datum{typ: w, number: int64(max(known, 0))}, len(w.symbols) > 0
	case kindFixed:
		if !s.left.take(w.size / 4) {
			return datum{}, false
		}
	}
	return sampleScalar(w), true
}

// readerOf gives the type that will read w: r itself, or the branch of r that a reader
// takes. It is nil if that is of another kind than w.
func (s *sampler) readerOf(w, r *node) *node {
	if r != nil && r.kind == kindUnion {
		if i := takenBranch(r.inner, w); s.spend(len(r.inner)/4) && i >= 0 {
			r = r.inner[i].node
		}
	}
	if r == nil || r.kind != w.kind {
		return nil
	}
	return r
}

// branch makes a value of the writer's union. It prefers the branches that r can read, and
// among equals it prefers null, which keeps the example small.
func (s *sampler) branch(w, r *node) (datum, bool) {
	// ranked groups the indexes of the branches, with the most preferred first.
	var ranked [4][]int
	for i, b := range w.inner[:min(len(w.inner), maxScan)] {
		rank := 0
		if r != nil && !s.reads(r, b.node) {
			rank += 2
		}
		if b.kind != kindNull {
			rank++
		}
		ranked[rank] = append(ranked[rank], i)
	}
	for _, i := range slices.Concat(ranked[:]...) {
		if d, ok := s.value(w.inner[i].node, r); ok {
			return inBranch(w, i, d), true
		}
	}
	return datum{}, false
}

// record makes a value of the record w. The field at index given holds d, unless given is
// noIndex.
func (s *sampler) record(w, r *node, given int, d datum) (datum, bool) {
	if len(w.fields) > int(s.left) {
		s.left = -1
		return d, false
	}
	// readers holds, for each of the writer's fields, the type that will read it.
	readers := make([]*node, len(w.fields))
	if r != nil && s.spend(len(r.fields)) {
		for i := range r.fields {
			if source, hits := w.sourceOf(&r.fields[i], i); hits > 0 {
				readers[source] = r.fields[i].typ.node
			}
		}
	}
	record := datum{typ: w, items: make([]datum, len(w.fields))}
	ok := true
	for i := 0; ok && i < len(w.fields); i++ {
		if i == given {
			record.items[i] = d
		} else {
			record.items[i], ok = s.value(w.fields[i].typ.node, readers[i])
		}
	}
	return record, ok
}

// sampleDay is 2024-01-01, in days since 1970.
const sampleDay = 19723

// sampleScalar makes a value that suits the logical type too. An array or a map
// is empty.
func sampleScalar(w *node) datum {
	d := datum{typ: w, number: 1, real: 1.5, text: "abc"}
	switch l := w.logical(); {
	case l.meaning == compat.KindDate:
		d.number = sampleDay
	case l.meaning == compat.KindTime:
		d.number = 60 * l.perSecond()
	case l.meaning == compat.KindTimestamp || l.meaning == compat.KindLocalTimestamp:
		d.number = sampleDay * secondsPerDay * l.perSecond()
	case l.meaning == compat.KindUUID && w.kind == kindString:
		d.text = "00000000-0000-4000-8000-000000000001"
	case l.meaning == compat.KindDecimal:
		d.text = sampleDecimal(w, l.precision)
	case l.name == "big-decimal":
		d.text = "\x02\x01\x00" // The one byte 1, at scale 0.
	case w.kind == kindFixed:
		d.text = strings.Repeat("a", w.size)
	}
	return d
}

// sampleDecimal gives the bytes of an unscaled decimal that fits the precision.
func sampleDecimal(w *node, precision int) string {
	digits := [...]uint16{1, 12, 123, 1234}[min(precision, 4)-1]
	raw := strings.TrimPrefix(string(binary.BigEndian.AppendUint16(nil, digits)), "\x00")
	if w.kind == kindFixed {
		return strings.Repeat("\x00", w.size-len(raw)) + raw
	}
	return raw
}
