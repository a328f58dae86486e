package avro

import (
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/foreign"
)

const (
	// maxExamples is how many records one comparison tries to prove, and
	// maxCauses how many of them for one finding.
	maxExamples = 48
	maxCauses   = 4
	// stepsPerValue is the price of making, encoding and proving one value.
	stepsPerValue = 20
)

// Explain is Compare with more in each finding: the field by name, the cause, and where
// possible an example record that the reader rejects.
func (s *schema) Explain(c compat.Comparison) ([]compat.Finding, error) {
	if foreign.Is(s, c) {
		return foreign.Findings(s, c), nil
	}
	e := explainer{comparer: newComparer(s.roles(c), c.Budget)}
	findings, located := e.findings()
	for i := 0; i < len(located) && e.err == nil; i++ {
		e.explain(&findings[i], located[i])
	}
	if len(findings) > len(located) {
		// The one finding is a field with two sources. Avro libraries treat such a
		// field differently, so no example would fail with all of them.
		f := &findings[0]
		f.Field = fieldPath(e.ambiguous.reader, e.ambiguousField())
		f.Cause = f.Message
		f.Precaution = true
	}
	if e.err != nil {
		return nil, e.err
	}
	return findings, nil
}

// explainer finds the causes of mismatches, and makes and verifies examples of them.
type explainer struct {
	*comparer
	// verifier is made for the first example. It stays nil if the library cannot handle
	// the schemas.
	verifier *verifier
	// tries counts the examples attempted, against maxExamples.
	tries int
}

// explain fills in a finding from the first of its causes that has an example. The finding
// is a precaution if it is certain that no cause has one.
func (e *explainer) explain(f *compat.Finding, m locatedMismatch) {
	causes := e.causes(m)
	shown := causes[0]
	precaution := true
	for _, cause := range causes {
		example, searched := e.counterexample(cause)
		if example != nil {
			shown = cause
			f.Example = example
			precaution = false
			break
		}
		precaution = precaution && searched
	}
	f.Field = e.pathOf(shown)
	f.Precaution = precaution
	f.Cause, _ = e.cause(shown)
	if shown != m {
		f.Position = e.position(shown.location, e.offendingValue(shown))
	}
	e.spend(stepsPerFinding + shown.depth + len(f.Field)/16)
}

// causes lists the first few underlying mismatches of m. Usually that is m itself. But
// Confluent reports any mismatch inside a reader's union as a missing branch, so there it
// looks inside the branch that was meant to read the value.
func (e *explainer) causes(m locatedMismatch) []locatedMismatch {
	var (
		causes []locatedMismatch
		seen   = map[*mismatches]bool{}
		visit  func(locatedMismatch) bool
	)
	visit = func(m locatedMismatch) bool {
		before := len(causes)
		if m.rule == &branchMissing && m.depth < maxNesting {
			if meant := e.meantBranch(m.location); meant.node != nil {
				e.eachMismatch(m.enterReaderBranch(meant), e.compare(meant.node, m.writer.node), seen, visit)
			}
		}
		if len(causes) == before {
			causes = append(causes, m)
		}
		return len(causes) < maxCauses && e.spend(1)
	}
	visit(m)
	return causes
}

// meantBranch is the reader's branch that was meant to read the writer's type at loc, or the
// zero use.
func (c *comparer) meantBranch(loc *location) use {
	outer := loc.outsideBranches()
	index := 0 // The writer's branch, which is 0 for a type that is not a union.
	for ; loc != outer; loc = loc.parent {
		if !loc.inReaderBranch() {
			index = loc.written
		}
	}
	return c.counterparts(outer.reader, outer.writer)[index]
}

// pathOf names the field or type that a mismatch is about.
func (r roles) pathOf(m locatedMismatch) string {
	if m.missing != nil {
		return r.fieldPath(m.location, m.missing.name)
	}
	return r.namePath(m.location)
}

// cause explains a mismatch in a sentence that uses field names. It also gives the error
// with which a reader would reject an example of it.
func (e *explainer) cause(m locatedMismatch) (sentence, rejection string) {
	reader, writer := e.schemaNames()
	path := e.pathOf(m)
	r, w := m.reader, m.writer
	switch {
	case m.rule == &branchMissing || e.meantBranch(m.location).node == nil:
		expected := m.outsideBranches().reader.title()
		sentence = fmt.Sprintf("%s can be %s in %s, but %s reads only %s there.", path, w.title(), writer, reader, expected)
		rejection = fmt.Sprintf("%s: found %s, expected %s", path, w.title(), expected)
	case m.missing != nil:
		sentence = fmt.Sprintf("%s has no default in %s, and %s does not write it%s.",
			path, reader, writer, e.missingNote(m))
		rejection = path + ": the field is missing and has no default"
	case m.rule == &nameMismatch:
		sentence = fmt.Sprintf("%s is written as %s by %s, but %s calls it %s and has no alias for %s.",
			path, w.title(), writer, reader, clip(r.name.short), clip(w.name.full))
		rejection = fmt.Sprintf("%s: found %s, expected %s", path, w.title(), r.title())
	case m.rule == &sizeMismatch:
		sentence = fmt.Sprintf("%s is %d bytes long in %s, but %s reads %d.", path, w.size, writer, reader, r.size)
		rejection = fmt.Sprintf("%s: found %d bytes, expected %d", path, w.size, r.size)
	default:
		missing := w.symbolsNotIn(r.definition)
		sentence = fmt.Sprintf("%s can be %s in %s, but in %s the %s has no such symbol and no default.",
			path, listed(missing), writer, reader, r.title())
		rejection = fmt.Sprintf("%s: %s is not a symbol of %s", path, clip(missing[0]), r.title())
	}
	return sentence, rejection
}

// missingNote adds what the author of a field without a source may have overlooked.
func (e *explainer) missingNote(m locatedMismatch) string {
	guessed, renamed := e.renames(m.reader.node, m.writer.node)[m.index]
	switch {
	case renamed:
		return fmt.Sprintf("; it writes %s, and only an alias on the reader's side links two names",
			clip(m.writer.fields[guessed.written].name))
	case m.rule == &typeMismatch:
		return "; the default of its enum covers only unknown symbols"
	case m.missing.typ.json.Get("default").Exists():
		return "; the default inside its type belongs beside the field's name"
	case slices.ContainsFunc(m.missing.typ.branches(), isNull):
		return "; allowing null is not the same as defaulting to it"
	default:
		return ""
	}
}

// counterexample makes a verified record that the reader rejects because of m. If it has
// none, searched is true when the search ran to its end, and false when it was skipped or
// stopped at a limit.
func (e *explainer) counterexample(m locatedMismatch) (example *compat.Example, searched bool) {
	if e.tries > maxExamples || m.disputed() {
		return nil, false
	}
	example, _, result := e.prove(m.location, func(s *sampler) (datum, bool) {
		if m.rule == &symbolsMissing {
			symbol := m.writer.symbolsNotIn(m.reader.definition)[0]
			return datum{typ: m.writer.node, number: int64(m.writer.symbolIndex(symbol))}, true
		}
		return s.value(m.writer.node, m.reader.node)
	})
	if result != rejected {
		return nil, result != unproven
	}
	_, example.Rejection = e.cause(m)
	return example, true
}

// disputed reports whether a well-known Avro library tolerates the mismatch, so that an
// example would not fail for everyone. Python's fastavro ignores the namespace of an
// alias, takes an empty union for no schema, and reads a fixed as any type of its name.
func (m locatedMismatch) disputed() bool {
	if m.reader.kind == kindUnion && len(m.reader.inner) == 0 {
		return true
	}
	if !m.writer.kind.named() || m.missing != nil || m.rule == &sizeMismatch || m.rule == &symbolsMissing {
		return false
	}
	written := m.writer.name.short
	return slices.ContainsFunc(m.reader.branches(), func(r use) bool {
		if !r.kind.named() || r.matches(m.writer.node) {
			return false
		}
		kindTolerated := r.kind == m.writer.kind || m.writer.kind == kindFixed
		hasAlias := slices.ContainsFunc(r.aliases, func(alias name) bool { return alias.short == written })
		return kindTolerated && (r.name.short == written || hasAlias)
	})
}

// prove makes a whole record that has the given value at a location, and has the verifier
// read it. The example is not nil if the outcome is accepted or rejected.
func (e *explainer) prove(at *location, value func(*sampler) (datum, bool)) (*compat.Example, datum, outcome) {
	e.tries++
	if e.tries == 1 {
		e.verifier = newVerifier(e.roles)
		e.spend((len(e.reader.text) + len(e.writer.text)) / 8)
	}
	if e.verifier == nil || e.tries > maxExamples {
		return nil, datum{}, unproven
	}
	s := newSampler(e.comparer)
	record, ok := value(s)
	if ok {
		record, ok = s.around(at, record)
	}
	made := maxExampleValues - int(max(s.left, 0))
	e.tries += made / (maxExampleValues / 8) // A large record counts for several.
	switch {
	case !e.spend(made*stepsPerValue) || s.left < 0:
		return nil, record, unproven
	case !ok:
		return nil, record, impossible
	}
	encoded := encode(record)
	example := compat.Example{Bytes: payloadOf(record)}
	var err error
	example.JSON, err = decode(record.typ, encoded, maxExampleJSON)
	if err != nil {
		return nil, record, unproven
	}
	return &example, record, e.verifier.verify(record, encoded)
}

// misreading makes the example for a warning: a verified record that the reader accepts,
// but in which it sees another value at the location than was written. It is nil if there
// is none.
func (e *explainer) misreading(at *location, value func(*sampler) (datum, bool)) *compat.Example {
	var written datum
	example, record, result := e.prove(at, func(s *sampler) (_ datum, ok bool) {
		written, ok = value(s)
		return written, ok
	})
	if result != accepted || !misreads(at.reader.node, written) {
		return nil
	}
	left := valueBudget(2 * maxExampleValues)
	seen, ok := left.readAs(e.reader.root.node, record)
	if !ok {
		return nil
	}
	var err error
	example.Seen, err = decode(seen.typ, encode(seen), maxExampleJSON)
	if err != nil {
		return nil
	}
	return example
}
