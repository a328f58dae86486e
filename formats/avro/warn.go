package avro

import (
	"fmt"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/foreign"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// maxWarnings bounds the warnings of one rule. It is not a bound on all of them,
// so that a flood of one kind cannot hide another from a policy.
const maxWarnings = 25

// warnings collects the warnings of one call.
type warnings struct {
	list   []compat.Warning
	counts map[*compat.Rule]int
}

// admit counts a warning of a rule, and reports whether it is within maxWarnings.
func (w *warnings) admit(rule *compat.Rule) bool {
	if w.counts == nil {
		w.counts = map[*compat.Rule]int{}
	}
	w.counts[rule]++
	return w.counts[rule] <= maxWarnings
}

// warner looks for changes that are compatible but damage data. It walks the pairs of
// types that an Avro library would pair when it reads a record.
type warner struct {
	explainer
	warnings
	// entered holds the pairs of records visited so far, which ends recursion.
	entered map[pair]bool
}

// Warn lists what a change does to data although the reader can read it.
func (s *schema) Warn(c compat.Comparison) ([]compat.Warning, error) {
	if foreign.Is(s, c) {
		return nil, nil
	}
	r := s.roles(c)
	w := warner{explainer: explainer{comparer: newComparer(r, c.Budget)}, entered: map[pair]bool{}}
	if w.compareRoots() == nil && r.reader.orderSensitive {
		w.hiddenByRecursion()
	}
	w.visit(r.rootLocation())
	if w.err != nil {
		return nil, w.err
	}
	return w.list, nil
}

// warn adds a warning whose message is the location's path and then the formatted text.
// example may be nil, and is called only if the warning is within the limit.
func (w *warner) warn(rule *compat.Rule, loc *location, example func() *compat.Example, format string, args ...any) {
	if !w.admit(rule) {
		return
	}
	path := w.namePath(loc)
	warning := compat.Warning{
		ID:       rule.ID,
		Path:     path,
		Position: w.position(loc, jsontree.Value{}),
		Message:  path + " " + fmt.Sprintf(format, args...),
	}
	if example != nil {
		warning.Example = example()
	}
	w.list = append(w.list, warning)
}

// visit collects the warnings at and below a location.
func (w *warner) visit(loc *location) {
	reader, writer := loc.reader, loc.writer
	switch {
	case loc.depth > maxNesting || !w.spend(2):
	case writer.kind == kindUnion:
		for i := range writer.inner {
			w.visit(loc.enter(noIndex, i))
		}
	case reader.kind == kindUnion:
		w.union(loc)
	case !reader.matches(writer.node) && !reader.kind.promotes(writer.kind):
		// This is a finding, which needs no warning.
	case reader.kind == kindRecord:
		w.record(loc)
	case reader.kind == kindArray || reader.kind == kindMap:
		w.visit(loc.enter(noIndex, noIndex))
	case reader.kind == kindEnum:
		// An enum has no logical type and is never promoted.
	case reader.kind != kindFixed || reader.size == writer.size:
		w.scalar(loc)
	}
}

// union follows the branch of the reader's union that an Avro library takes. It warns if
// that branch fails and the verdict relied on another one.
func (w *warner) union(loc *location) {
	branches := loc.reader.inner
	if len(branches) > maxScan {
		index := w.indexOf(loc.reader.node)
		branches = index.candidates(loc.writer.node)
		if same := index.same(loc.writer.node); same.node != nil {
			branches = []use{same}
		}
	}
	i := takenBranch(branches, loc.writer.node)
	if !w.spend(len(branches)/4) || i < 0 {
		return
	}
	taken := branches[i]
	takenFails := taken.kind.named() && !w.reads(taken.node, loc.writer.node)
	if takenFails && w.reads(loc.reader.node, loc.writer.node) {
		reader, _ := w.schemaNames()
		w.warn(&branchShadowed, loc, nil,
			"passes only because a second branch of %s could read %s; readers take the branch %s by its name, and fail.",
			reader, clip(loc.writer.name.full), clip(taken.name.full))
	}
	w.visit(loc.enterReaderBranch(taken))
}

// record visits the fields of two records, once for each pair of records.
func (w *warner) record(loc *location) {
	reader, writer := loc.reader.node, loc.writer.node
	if w.entered[pair{reader: reader, writer: writer}] || !w.spend(len(reader.fields)) {
		return
	}
	w.entered[pair{reader: reader, writer: writer}] = true
	for i := range reader.fields {
		f := &reader.fields[i]
		switch source, hits := writer.sourceOf(f, i); {
		case hits == 0 && f.def.Exists():
			w.defaulted(loc, i)
		case hits > 0 && mayDiffer(f, &writer.fields[source]):
			w.visit(loc.enter(i, source))
		}
	}
}

// mayDiffer is false for two fields of one bare primitive type, which most pairs are.
func mayDiffer(r, w *field) bool {
	return r.typ.node != w.typ.node || r.json.Get("logicalType").Exists() || w.json.Get("logicalType").Exists()
}

// defaulted looks at a reader's field that gets its default in every record.
func (w *warner) defaulted(loc *location, index int) {
	f := &loc.reader.fields[index]
	reader, writer := w.schemaNames()
	if guessed, ok := w.renames(loc.reader.node, loc.writer.node)[index]; ok {
		w.warn(&renameLosesData, loc.enter(index, guessed.written), nil,
			"looks renamed, but %s has no alias from %s to %s: it reads the default in place of what %s wrote.",
			reader, clip(f.name), clip(loc.writer.fields[guessed.written].name), writer)
	}
	// Only the old schema's defaults are checked here. Lint checks those of the new one.
	left := valueBudget(maxExampleValues)
	if !w.forward || left.usable(f) || !w.admit(&defaultUnusable) {
		w.spend(maxExampleValues - int(left))
		return
	}
	path := w.fieldPath(loc, f.name)
	w.list = append(w.list, compat.Warning{
		ID:       defaultUnusable.ID,
		Path:     path,
		Position: w.position(loc, loc.writer.json.Key("fields")),
		Message: fmt.Sprintf("%s is no longer written, and its default in the old schema, %s, is no value of %s.",
			path, clip(f.def.String()), f.typ.title()),
	})
}

// usable reports whether a reader could use a field's default. A default that is too large
// to check counts as usable.
func (a *valueBudget) usable(f *field) bool {
	_, ok := a.fieldDefault(f)
	return ok || *a < 0
}

// The least integers that a float and a double cannot hold.
const (
	beyondFloat  = 1<<24 + 1
	beyondDouble = 1<<53 + 1
)

// scalar warns if the reader gives a primitive or a fixed another meaning than the writer
// did, or cannot hold every value exactly.
func (w *warner) scalar(loc *location) {
	reader, writer := w.schemaNames()
	r, written := loc.meanings()
	change := func(rule *compat.Rule, value func(*sampler) (datum, bool), effect string) {
		example := func() *compat.Example { return w.misreading(loc, value) }
		if r.source != fromType || written.source != fromType {
			example = nil // No Avro library knows such a meaning, so none can prove a misreading.
		}
		w.warn(rule, loc, example, "is written as %s by %s and read as %s by %s, %s.",
			written.label, writer, r.label, reader, effect)
	}
	// typical and exactly make the written value for the warning's example.
	typical := func(sampler *sampler) (datum, bool) { return sampler.value(loc.writer.node, nil) }
	exactly := func(d datum) func(*sampler) (datum, bool) {
		d.typ = loc.writer.node
		return func(*sampler) (datum, bool) { return d, true }
	}
	sameMeaning := r.meaning == written.meaning
	uuidDropped := r.name == "" && written.meaning == compat.KindUUID // The value stays the same.
	// Adding or removing a logicalType on a field changes nothing for any client.
	onlyOnField := r.source == fromField && written.name == "" || written.source == fromField && r.name == ""
	switch {
	case sameMeaning && r.meaning == compat.KindDecimal && r.scale != written.scale:
		change(&scaleChanged, typical, "which moves the decimal point of every value")
	case sameMeaning && r.precision > 0 && r.precision < written.precision:
		change(&precisionNarrowed, typical, "so the largest values are rounded or refused")
	case sameMeaning && r.scale != written.scale:
		change(&unitChanged, typical, "so the same number stands for another time")
	case r.name != written.name && !uuidDropped && !onlyOnField:
		change(&logicalChanged, typical, "so the same bytes mean something else")
	case loc.reader.kind == kindFloat && loc.writer.kind < kindFloat:
		change(&digitsLost, exactly(datum{number: beyondFloat}), "which rounds integers above 2^24")
	case loc.reader.kind == kindDouble && loc.writer.kind == kindLong:
		change(&digitsLost, exactly(datum{number: beyondDouble}), "which rounds integers above 2^53")
	case loc.reader.kind == kindString && loc.writer.kind == kindBytes:
		change(&bytesAsString, exactly(datum{text: "\xff"}), "which garbles or refuses whatever is not UTF-8")
	}
}

// hiddenByRecursion warns of the first mismatch that a verdict of compatible missed
// because a type is recursive; see comparer.
func (w *warner) hiddenByRecursion() {
	e := explainer{comparer: w.compareSoundly()}
	e.eachMismatch(e.rootLocation(), e.compareRoots(), map[*mismatches]bool{}, func(m locatedMismatch) bool {
		f := compat.Finding{Position: e.position(m.location, e.offendingValue(m))}
		e.explain(&f, m)
		w.list = append(w.list, compat.Warning{
			ID:       recursionHides.ID,
			Path:     f.Field,
			Position: f.Position,
			Example:  f.Example,
			Message:  f.Cause + " The verdict misses this because the type is recursive.",
		})
		return false
	})
	if w.err == nil {
		w.err = e.err
	}
}

// compareSoundly gives a comparer that has no results left which rest on a wrong
// assumption about a recursive pair. It repeats the comparison, each time starting from
// the pairs known to fail, until no more fail. Those failures are certain, since the only
// assumption ever made is that a pair is compatible.
func (c *comparer) compareSoundly() *comparer {
	for known := 0; c.err == nil; {
		next := newComparer(c.roles, c.budget)
		failed := 0
		keep := func(p pair, result *mismatches) {
			if result != nil {
				failed++
				next.remember(p, result)
			}
		}
		for ordinal, v := range c.first {
			keep(pair{reader: c.reader.types[ordinal], writer: v.writer}, v.mismatches)
		}
		for p, result := range c.others {
			keep(p, result)
		}
		if failed == known || !next.spend(len(c.first)) {
			break
		}
		c = next
		known = failed
		c.compareRoots()
	}
	return c
}
