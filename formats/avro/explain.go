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

func (s *schema) Explain(c compat.Comparison) ([]compat.Finding, error) {
	if foreign.Is(s, c) {
		return foreign.Findings(s, c), nil
	}
	r, err := s.roles(c)
	if err != nil {
		return nil, err
	}
	e := explainer{comparer: newComparer(r, c.Budget)}
	findings, breaches := e.findings()
	for i := 0; i < len(breaches) && e.err == nil; i++ {
		e.explain(&findings[i], breaches[i])
	}
	if len(findings) > len(breaches) {
		// Readers differ over a field with two sources, so no one record shows it.
		f := &findings[0]
		f.Field, f.Cause, f.Precaution = fieldPath(e.ambiguous.reader, e.ambiguousField()), f.Message, true
	}
	if e.err != nil {
		return nil, e.err
	}
	return findings, nil
}

// explainer finds the causes behind breaches and proves records for them.
type explainer struct {
	*comparer
	witness *witness
	tries   int
}

func (e *explainer) explain(f *compat.Finding, b breach) {
	causes := e.causes(b)
	shown, precaution := causes[0], true
	for _, cause := range causes {
		example, searched := e.counterexample(cause)
		if precaution = precaution && searched && example == nil; example != nil {
			shown, f.Example = cause, example
			break
		}
	}
	f.Field, f.Precaution = e.pathOf(shown), precaution
	f.Cause, _ = e.cause(shown)
	if shown != b {
		f.Position = e.position(shown.spot, e.culprit(shown))
	}
	e.spend(stepsPerFinding + shown.depth + len(f.Field)/16)
}

// causes lists the first few real faults behind a breach, which for a reader's
// union lie inside the branch that was meant to read the value.
func (e *explainer) causes(b breach) []breach {
	var (
		causes []breach
		seen   = map[*clash]bool{}
		visit  func(breach) bool
	)
	visit = func(b breach) bool {
		before := len(causes)
		if b.rule == &branchMissing && b.depth < maxNesting {
			if meant := e.meantBranch(b.spot); meant.node != nil {
				e.eachBreach(b.choose(meant), e.compare(meant.node, b.writer.node), seen, visit)
			}
		}
		if len(causes) == before {
			causes = append(causes, b)
		}
		return len(causes) < maxCauses && e.spend(1)
	}
	visit(b)
	return causes
}

// meantBranch is the counterpart of the written type at s, or the zero use.
func (c *comparer) meantBranch(s *spot) use {
	whole, index := s.whole(), 0
	for ; s != whole; s = s.parent {
		if !s.chosen() {
			index = s.written
		}
	}
	return c.counterparts(whole.reader, whole.writer)[index]
}

func (r roles) pathOf(b breach) string {
	if b.missing != nil {
		return r.fieldPath(b.spot, b.missing.name)
	}
	return r.namePath(b.spot)
}

// cause words a breach by name, and gives what a reader would say of a record
// that has it.
func (e *explainer) cause(b breach) (sentence, rejection string) {
	reader, writer := e.ages()
	path, r, w := e.pathOf(b), b.reader, b.writer
	switch {
	case b.rule == &branchMissing || e.meantBranch(b.spot).node == nil:
		return fmt.Sprintf("%s can be %s in %s, but %s reads only %s there.", path, w.title(), writer, reader, b.whole().reader.title()),
			fmt.Sprintf("%s: found %s, expected %s", path, w.title(), b.whole().reader.title())
	case b.missing != nil:
		return fmt.Sprintf("%s has no default in %s, and %s does not write it%s.", path, reader, writer, e.missingNote(b)),
			path + ": the field is missing and has no default"
	case b.rule == &nameMismatch:
		return fmt.Sprintf("%s is written as %s by %s, but %s calls it %s and has no alias for %s.",
				path, w.title(), writer, reader, clip(r.name.short), clip(w.name.full)),
			fmt.Sprintf("%s: found %s, expected %s", path, w.title(), r.title())
	case b.rule == &sizeMismatch:
		return fmt.Sprintf("%s is %d bytes long in %s, but %s reads %d.", path, w.size, writer, reader, r.size),
			fmt.Sprintf("%s: found %d bytes, expected %d", path, w.size, r.size)
	default:
		missing := w.symbolsNotIn(r.definition)
		return fmt.Sprintf("%s can be %s in %s, but in %s the %s has no such symbol and no default.", path, listed(missing), writer, reader, r.title()),
			fmt.Sprintf("%s: %s is not a symbol of %s", path, clip(missing[0]), r.title())
	}
}

// missingNote adds what the author of a field without a source may have overlooked.
func (e *explainer) missingNote(b breach) string {
	written, renamed := e.renames(b.reader.node, b.writer.node)[b.index]
	switch {
	case renamed:
		return fmt.Sprintf("; it writes %s, and only an alias on the reader's side links two names", clip(b.writer.fields[written].name))
	case b.rule == &typeMismatch:
		return "; the default of its enum covers only unknown symbols"
	case b.missing.typ.json.Get("default").Exists():
		return "; the default inside its type belongs beside the field's name"
	case slices.ContainsFunc(b.missing.typ.branches(), isNull):
		return "; allowing null is not the same as defaulting to it"
	default:
		return ""
	}
}

// counterexample proves a record that the reader rejects for a breach. Without
// one, searched tells a record that cannot be from one that was out of bounds.
func (e *explainer) counterexample(b breach) (example *compat.Example, searched bool) {
	if e.tries > maxExamples || b.disputed() {
		return nil, false
	}
	example, _, said := e.prove(b.spot, func(s *sampler) (datum, bool) {
		if b.rule == &symbolsMissing {
			symbol := b.writer.symbolsNotIn(b.reader.definition)[0]
			return datum{typ: b.writer.node, number: int64(b.writer.symbolIndex(symbol))}, true
		}
		return s.value(b.writer.node, b.reader.node)
	})
	if said != rejected {
		return nil, said != unproven
	}
	_, example.Rejection = e.cause(b)
	return example, true
}

// disputed reports whether well-known readers let a breach pass, so that a record
// for it would not fail for everyone. Python's fastavro overlooks the namespace of
// an alias, takes an empty union for no schema, and reads a fixed as any type of
// its name.
func (b breach) disputed() bool {
	if b.reader.kind == kindUnion && len(b.reader.inner) == 0 {
		return true
	}
	if !b.writer.kind.named() || b.missing != nil || b.rule == &sizeMismatch || b.rule == &symbolsMissing {
		return false
	}
	written := b.writer.name.short
	return slices.ContainsFunc(b.reader.branches(), func(r use) bool {
		return r.kind.named() && !r.matches(b.writer.node) && (r.kind == b.writer.kind || b.writer.kind == kindFixed) &&
			(r.name.short == written || slices.ContainsFunc(r.aliases, func(alias name) bool { return alias.short == written }))
	})
}

// prove makes a record around a value at a spot, and hears the witness on it.
// There is an example if the record is accepted or rejected.
func (e *explainer) prove(at *spot, value func(*sampler) (datum, bool)) (*compat.Example, datum, testimony) {
	if e.tries++; e.tries == 1 {
		e.witness = newWitness(e.roles)
		e.spend((len(e.reader.text) + len(e.writer.text)) / 8)
	}
	if e.witness == nil || e.tries > maxExamples {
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
	example := compat.Example{Bytes: encode(record)}
	var err error
	if example.JSON, err = decode(record.typ, example.Bytes, maxExampleJSON); err != nil {
		return nil, record, unproven
	}
	return &example, record, e.witness.testify(record, example.Bytes)
}

// misreading proves a record that the reader takes, but with another value than
// was written at a spot.
func (e *explainer) misreading(at *spot, value func(*sampler) (datum, bool)) *compat.Example {
	var written datum
	example, record, said := e.prove(at, func(s *sampler) (_ datum, ok bool) {
		written, ok = value(s)
		return written, ok
	})
	if said != accepted || !misreads(at.reader.node, written) {
		return nil
	}
	left := allowance(2 * maxExampleValues)
	seen, ok := left.readAs(e.reader.root.node, record)
	if !ok {
		return nil
	}
	var err error
	if example.Seen, err = decode(seen.typ, encode(seen), maxExampleJSON); err != nil {
		return nil
	}
	return example
}
