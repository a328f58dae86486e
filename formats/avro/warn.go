package avro

import (
	"fmt"
	"slices"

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

// admit reports whether a rule has room for one more warning.
func (w *warnings) admit(rule *compat.Rule) bool {
	if w.counts == nil {
		w.counts = map[*compat.Rule]int{}
	}
	w.counts[rule]++
	return w.counts[rule] <= maxWarnings
}

// warner walks the pairs of types that real readers bring together.
type warner struct {
	explainer
	warnings
	entered map[pair]bool
}

func (s *schema) Warn(c compat.Comparison) ([]compat.Warning, error) {
	if foreign.Is(s, c) {
		return nil, nil
	}
	r, err := s.roles(c)
	if err != nil {
		return nil, err
	}
	w := warner{explainer: explainer{comparer: newComparer(r, c.Budget)}, entered: map[pair]bool{}}
	if w.compareRoots() == nil && r.reader.tangled {
		w.hiddenByRecursion()
	}
	if w.visit(r.rootSpot()); w.err != nil {
		return nil, w.err
	}
	return w.list, nil
}

// warn adds a warning about a spot. Its message follows the path.
func (w *warner) warn(rule *compat.Rule, s *spot, example func() *compat.Example, format string, args ...any) {
	if !w.admit(rule) {
		return
	}
	path := w.namePath(s)
	warning := compat.Warning{
		ID: rule.ID, Path: path, Position: w.position(s, jsontree.Value{}),
		Message: path + " " + fmt.Sprintf(format, args...),
	}
	if example != nil {
		warning.Example = example()
	}
	w.list = append(w.list, warning)
}

func (w *warner) visit(s *spot) {
	reader, writer := s.reader, s.writer
	switch {
	case reader.node == writer.node || s.depth > maxNesting || !w.spend(2):
	case writer.kind == kindUnion:
		for i := range writer.inner {
			w.visit(s.enter(-1, i))
		}
	case reader.kind == kindUnion:
		w.union(s)
	case !reader.matches(writer.node) && !reader.kind.promotes(writer.kind):
	case reader.kind == kindRecord:
		w.record(s)
	case reader.kind == kindArray || reader.kind == kindMap:
		w.visit(s.enter(-1, -1))
	case reader.kind != kindEnum && (reader.kind != kindFixed || reader.size == writer.size):
		w.scalar(s)
	}
}

func (w *warner) union(s *spot) {
	branches := s.reader.inner
	if len(branches) > maxScan {
		index := w.indexOf(s.reader.node)
		if branches = index.candidates(s.writer.node); index.same(s.writer.node).node != nil {
			branches = []use{index.same(s.writer.node)}
		}
	}
	i := takenBranch(branches, s.writer.node)
	if !w.spend(len(branches)/4) || i < 0 {
		return
	}
	if taken := branches[i]; taken.kind.named() && !w.reads(taken.node, s.writer.node) && w.reads(s.reader.node, s.writer.node) {
		reader, _ := w.ages()
		w.warn(&branchShadowed, s, nil, "passes only because a second branch of %s could read %s; readers take the branch %s by its name, and fail.",
			reader, clip(s.writer.name.full), clip(taken.name.full))
	}
	w.visit(s.choose(branches[i]))
}

func (w *warner) record(s *spot) {
	reader, writer := s.reader.node, s.writer.node
	if w.entered[pair{reader, writer}] || !w.spend(len(reader.fields)) {
		return
	}
	w.entered[pair{reader, writer}] = true
	for i := range reader.fields {
		f := &reader.fields[i]
		switch source, hits := writer.sourceOf(f, i); {
		case hits == 0 && f.def.Exists():
			w.defaulted(s, i)
		case hits > 0 && f.typ.node != writer.fields[source].typ.node:
			w.visit(s.enter(i, source))
		}
	}
}

// defaulted looks at a reader's field that gets its default in every record.
func (w *warner) defaulted(s *spot, index int) {
	f := &s.reader.fields[index]
	reader, writer := w.ages()
	if written, ok := w.renames(s.reader.node, s.writer.node)[index]; ok {
		w.warn(&renameLosesData, s.enter(index, written), nil, "looks renamed, but %s has no alias from %s to %s: it reads the default in place of what %s wrote.",
			reader, clip(f.name), clip(s.writer.fields[written].name), writer)
	}
	// The defaults of the new schema are the business of Lint.
	left := allowance(maxExampleValues)
	if !w.forward || left.usable(f) || !w.admit(&defaultUnusable) {
		w.spend(maxExampleValues - int(left))
		return
	}
	path := w.fieldPath(s, f.name)
	w.list = append(w.list, compat.Warning{
		ID: defaultUnusable.ID, Path: path, Position: w.position(s, s.writer.json.Key("fields")),
		Message: fmt.Sprintf("%s is no longer written, and its default in the old schema, %s, is no value of %s.", path, clip(f.def.String()), f.typ.title()),
	})
}

// usable reports whether a reader could use a field's default. One too large to
// tell gets the benefit of the doubt.
func (a *allowance) usable(f *field) bool {
	_, ok := a.fieldDefault(f)
	return ok || *a < 0
}

// The least integers that a float and a double cannot hold.
const (
	beyondFloat  = 1<<24 + 1
	beyondDouble = 1<<53 + 1
)

func (w *warner) scalar(s *spot) {
	reader, writer := w.ages()
	r, written := s.reader.logical(), s.writer.logical()
	change := func(rule *compat.Rule, value func(*sampler) (datum, bool), effect string) {
		w.warn(rule, s, func() *compat.Example { return w.misreading(s, value) },
			"is written as %s by %s and read as %s by %s, %s.", s.writer.label(), writer, s.reader.label(), reader, effect)
	}
	typical := func(sampler *sampler) (datum, bool) { return sampler.value(s.writer.node, nil) }
	exactly := func(d datum) func(*sampler) (datum, bool) {
		d.typ = s.writer.node
		return func(*sampler) (datum, bool) { return d, true }
	}
	switch sameMeaning := r.meaning == written.meaning; {
	case sameMeaning && r.meaning == compat.KindDecimal && r.scale != written.scale:
		change(&scaleChanged, typical, "which moves the decimal point of every value")
	case sameMeaning && r.meaning == compat.KindDecimal && r.precision < written.precision:
		change(&precisionNarrowed, typical, "so the largest values are rounded or refused")
	case sameMeaning && r.scale != written.scale:
		change(&unitChanged, typical, "so the same number stands for another time")
	case r.name != written.name && (r.name != "" || written.meaning != compat.KindUUID):
		change(&logicalChanged, typical, "so the same bytes mean something else")
	case s.reader.kind == kindFloat && s.writer.kind < kindFloat:
		change(&digitsLost, exactly(datum{number: beyondFloat}), "which rounds integers above 2^24")
	case s.reader.kind == kindDouble && s.writer.kind == kindLong:
		change(&digitsLost, exactly(datum{number: beyondDouble}), "which rounds integers above 2^53")
	case s.reader.kind == kindString && s.writer.kind == kindBytes:
		change(&bytesAsString, exactly(datum{text: "\xff"}), "which garbles or refuses whatever is not UTF-8")
	}
}

// hiddenByRecursion reports the faults that a verdict of compatible overlooked.
func (w *warner) hiddenByRecursion() {
	e := explainer{comparer: w.soundly()}
	e.eachBreach(e.rootSpot(), e.compareRoots(), map[*clash]bool{}, func(b breach) bool {
		f := compat.Finding{Position: e.position(b.spot, e.culprit(b))}
		e.explain(&f, b)
		w.list = append(w.list, compat.Warning{
			ID: recursionHides.ID, Path: f.Field, Position: f.Position, Example: f.Example,
			Message: f.Cause + " The verdict misses this because the type is recursive.",
		})
		return false
	})
	if w.err == nil {
		w.err = e.err
	}
}

// soundly compares again, knowing from the start the pairs that have failed,
// until no more do. A pair that failed under kind assumptions fails for certain.
func (c *comparer) soundly() *comparer {
	for known := 0; c.err == nil; {
		next, failed := newComparer(c.roles, c.budget), 0
		keep := func(p pair, result *clash) {
			if result != nil {
				failed++
				next.remember(p, result)
			}
		}
		for ordinal, v := range c.first {
			keep(pair{c.reader.types[ordinal], v.writer}, v.clash)
		}
		for p, result := range c.others {
			keep(p, result)
		}
		if failed == known || !next.spend(len(c.first)) {
			break
		}
		c, known = next, failed
		c.compareRoots()
	}
	return c
}

// lintSteps bounds the values of all the defaults that Lint looks at.
const lintSteps = 1 << 18

func (s *schema) Lint(o compat.LintOptions) []compat.Warning {
	var all warnings
	lines := jsontree.NewLocator(s.src.Text)
	add := func(rule *compat.Rule, h harm) {
		if !all.admit(rule) {
			return
		}
		warning := compat.Warning{ID: rule.ID, Path: h.path, Message: h.message}
		if s.owns(h.at) {
			warning.Position = lines.Position(h.at.Start())
		}
		all.list = append(all.list, warning)
	}
	left := allowance(lintSteps)
	for _, n := range s.ownTypes() {
		if i := slices.IndexFunc(n.aliases, func(a name) bool { return a.space == "" }); i >= 0 && n.name.space != "" {
			add(&aliasMoves, harm{path: clip(n.name.short), at: n.json.Get("aliases"), message: fmt.Sprintf(
				"The alias .%s of %s is stored without its dot, and then stands for a name in %s.", clip(n.aliases[i].short), n.title(), clip(n.name.space))})
		}
		for i := range n.fields {
			if rule, message := left.lintDefault(&n.fields[i]); rule != nil {
				path := fieldPath(n, &n.fields[i])
				add(rule, harm{path: path, at: n.fields[i].def, message: "The default of " + path + message})
			}
		}
	}
	if o.Normalize {
		_, harms := s.normalize()
		for _, h := range harms {
			add(&normalizeChanges, h)
		}
	}
	return all.list
}

func (a *allowance) lintDefault(f *field) (*compat.Rule, string) {
	if !f.def.Exists() || *a < 0 {
		return nil, ""
	}
	// A default may need itself, so one alone must not go deep or use everything up.
	own := min(*a, maxExampleValues)
	*a -= own
	d, ok := own.fieldDefault(f)
	switch *a += own; {
	case own < 0:
		return nil, ""
	case !ok:
		return &defaultUnusable, fmt.Sprintf(", %s, is no value of %s; readers fail when they need it.", clip(f.def.String()), f.typ.title())
	case f.typ.kind == kindUnion && d.number > 0:
		return &defaultNotFirst, fmt.Sprintf(" belongs to the branch %s; many clients refuse the schema unless that branch comes first.", d.items[0].typ.label())
	default:
		return nil, ""
	}
}
