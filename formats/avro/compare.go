package avro

import (
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// mismatches holds all that keeps a reader's type from reading a writer's. A nil pointer
// means that the reader can read it. Each pair of named types has one such value however
// often it is used, so the values form a graph.
type mismatches struct{ list []mismatch }

// mismatch is one reason why a reader's type cannot read a writer's: either a rule that
// the two types break themselves, or the mismatches of types inside them.
type mismatch struct {
	rule  *compat.Rule
	inner *mismatches
	// For two records, read and written are the indexes of the reader's and the writer's
	// field. For a writer's union, written is the index of the branch. An index that does
	// not apply is noIndex.
	read, written int
}

// noIndex stands in for the index of a field or a branch where there is none.
const noIndex = -1

// with adds m to the list, which may be nil, and returns the list. It ignores an m
// with neither a rule nor inner mismatches, so callers need not check for that.
func (ms *mismatches) with(m mismatch) *mismatches {
	if m.rule == nil && m.inner == nil {
		return ms
	}
	if ms == nil {
		ms = &mismatches{}
	}
	ms.list = append(ms.list, m)
	return ms
}

// broken is the mismatch for a rule that two types break as a whole.
func broken(rule *compat.Rule) mismatch { return mismatch{rule: rule, read: noIndex, written: noIndex} }

// pair is a reader's type with the writer's type that it is compared with.
type pair struct{ reader, writer *node }

// verdict is the outcome for a reader's named type against one writer's.
type verdict struct {
	writer     *node
	mismatches *mismatches
}

// comparer decides whether the reader's schema can read the writer's. It compares each
// pair of named types once.
//
// To end recursion, a pair that is still being compared counts as compatible, and results
// that relied on this stay even if the pair then fails. That can miss a mismatch, but it
// is Confluent's verdict. compareSoundly finds what it misses.
type comparer struct {
	roles
	budget *compat.Budget
	// first holds, by the reader's ordinal, its verdict against the first writer
	// that it met. That is nearly always the only one; others holds the rest.
	first  []verdict
	others map[pair]*mismatches
	// unions caches the indexes of the reader's unions.
	unions map[*node]*branchIndex
	// paired and renamed cache the results of counterparts and renames.
	paired  map[counterpartsKey][]use
	renamed map[pair]map[int]rename
	// lines finds positions in the new schema's text. It is made on first use.
	lines *jsontree.Locator
	depth int
	// err is set when the budget or the depth limit is exceeded.
	err error
	// ambiguous is the first pair of records in which a field has two sources.
	ambiguous pair
}

func newComparer(r roles, budget *compat.Budget) *comparer {
	return &comparer{roles: r, budget: budget, first: make([]verdict, len(r.reader.types))}
}

// spend charges steps to the work budget and reports whether the work may go on. Once it
// may not, every pair counts as compatible so that the walk ends quickly. Callers must
// therefore check err before they trust a result.
//
// Work that costs less than comparing two types, such as looking at a name, is charged as
// a fraction of a step. That is why many callers divide a length.
func (c *comparer) spend(steps int) bool {
	if c.err == nil && !c.budget.Spend(steps) {
		c.err = c.budget.Err()
	}
	return c.err == nil
}

// compareRoots compares the two schemas as wholes, and is nil if the reader can read the
// writer.
func (c *comparer) compareRoots() *mismatches {
	return c.compare(c.reader.root.node, c.writer.root.node)
}

// reads reports whether the reader's type r can read the writer's type w.
func (c *comparer) reads(r, w *node) bool { return c.compare(r, w) == nil }

// compare lists what keeps r from reading w, and is nil if nothing does.
func (c *comparer) compare(r, w *node) *mismatches {
	readablePrimitive := r.kind.primitive() && (r.kind == w.kind || r.kind.promotes(w.kind))
	if readablePrimitive || !c.spend(1) {
		return nil
	}
	if c.depth == 2*maxNesting {
		c.err = fmt.Errorf("%w: the two schemas unfold to more than %d levels", compat.ErrBudget, c.depth)
		return nil
	}
	c.depth++
	var result *mismatches
	switch {
	case w.kind == kindUnion:
		result = c.writtenUnion(r, w)
	case r.kind == kindUnion:
		if !c.someBranchReads(r, w) {
			result = result.with(broken(&branchMissing))
		}
	case r.kind != w.kind:
		result = result.with(broken(&typeMismatch))
	case r.kind.named():
		result = c.named(r, w)
	default:
		inner := c.compare(r.element().node, w.element().node)
		result = result.with(mismatch{inner: inner, read: noIndex, written: noIndex})
	}
	c.depth--
	return result
}

// writtenUnion compares r with every branch of the writer's union, since a record may hold
// any of them.
func (c *comparer) writtenUnion(r, w *node) (result *mismatches) {
	c.spend(len(w.inner) / 4)
	for i, branch := range w.inner {
		result = result.with(mismatch{inner: c.compare(r, branch.node), read: noIndex, written: i})
	}
	return result
}

// someBranchReads reports whether any branch of the reader's union can read w.
func (c *comparer) someBranchReads(union, w *node) bool {
	branches := union.inner
	// Scanning a wide union for each of the writer's branches would take quadratic time,
	// so use an index and try the branch of the same name first.
	if len(branches) > maxScan {
		index := c.indexOf(union)
		if same := index.same(w); same.node != nil && c.reads(same.node, w) {
			return true
		}
		branches = index.candidates(w)
		c.spend(len(branches) / 4)
	}
	for _, branch := range branches {
		// A branch with another name cannot read w, unless that pair is still being
		// compared. Confluent looks inside it all the same, and the results that it
		// caches there can change the verdict of an order-sensitive schema.
		mayRead := branch.matches(w) || branch.kind.promotes(w.kind)
		mayChangeVerdict := branch.kind == w.kind && c.reader.orderSensitive
		worthTrying := mayRead || mayChangeVerdict
		if worthTrying && c.reads(branch.node, w) {
			return true
		}
	}
	return false
}

// recall gives the cached result for a pair of named types, if there is one.
func (c *comparer) recall(p pair) (*mismatches, bool) {
	if first := c.first[p.reader.ordinal]; first.writer == p.writer {
		return first.mismatches, true
	}
	result, ok := c.others[p]
	return result, ok
}

// remember caches the result for a pair of named types.
func (c *comparer) remember(p pair, result *mismatches) {
	if first := &c.first[p.reader.ordinal]; first.writer == nil || first.writer == p.writer {
		*first = verdict{writer: p.writer, mismatches: result}
		return
	}
	if c.others == nil {
		c.others = map[pair]*mismatches{}
	}
	c.others[p] = result
	c.spend(2)
}

// named compares two records, two enums or two fixed types.
func (c *comparer) named(r, w *node) *mismatches {
	types := pair{reader: r, writer: w}
	result, known := c.recall(types)
	if known || !c.spend((len(r.aliases)+len(r.fields)+len(w.symbols))/2) {
		return result
	}
	c.remember(types, nil) // A recursive use of this pair counts as compatible.
	if !r.acceptsName(w.name) {
		result = result.with(broken(&nameMismatch))
	}
	switch {
	case r.kind == kindRecord:
		result = c.fields(result, r, w)
	case r.kind == kindFixed && r.size != w.size:
		result = result.with(broken(&sizeMismatch))
	case r.kind == kindEnum && r.defaultSymbol == "" && slices.ContainsFunc(w.symbols, r.lacks):
		result = result.with(broken(&symbolsMissing))
	}
	if result != nil {
		c.spend(2 * len(result.list))
		c.remember(types, result)
	}
	return result
}

// fields adds to result the mismatches between the fields of two records.
func (c *comparer) fields(result *mismatches, r, w *node) *mismatches {
	// next is where to look first for a field's source.
	next := 0 // Fields mostly keep their order.
	for i := range r.fields {
		f := &r.fields[i]
		if len(f.aliases) > 0 && !c.spend(len(f.aliases)) {
			break
		}
		switch source, hits := w.sourceOf(f, next); {
		case hits > 0:
			if hits > 1 && c.ambiguous.reader == nil {
				c.ambiguous = pair{reader: r, writer: w}
			}
			next = source + 1
			if inner := c.compare(f.typ.node, w.fields[source].typ.node); inner != nil {
				result = result.with(mismatch{inner: inner, read: i, written: source})
			}
		case f.def.Exists():
		// The field is not written, and the reader uses its default.
		case f.typ.kind == kindEnum && f.typ.defaultSymbol != "":
			// Confluent reports this missing field under another rule.
			result = result.with(mismatch{rule: &typeMismatch, read: i, written: noIndex})
		default:
			result = result.with(mismatch{rule: &defaultMissing, read: i, written: noIndex})
		}
	}
	return result
}

// branchIndex finds the branches of a wide union that may read a type.
type branchIndex struct {
	// unnamed holds the primitives, the array and the map, and byFull the named branches
	// by full name.
	unnamed []use
	byFull  map[string]use
	// byShort lists each named branch under its short name and those of its aliases.
	byShort map[string][]use
}

// indexOf gives the index of a reader's union, which it builds on first use.
func (c *comparer) indexOf(union *node) *branchIndex {
	if index := c.unions[union]; index != nil {
		return index
	}
	index := &branchIndex{
		byFull:  make(map[string]use, len(union.inner)),
		byShort: make(map[string][]use, len(union.inner)),
	}
	for _, branch := range union.inner {
		if !branch.kind.named() {
			index.unnamed = append(index.unnamed, branch)
			continue
		}
		if !c.spend(2 + len(branch.aliases)) {
			break
		}
		index.byFull[branch.name.full] = branch
		for _, n := range slices.Concat(branch.aliases, []name{branch.name}) {
			index.byShort[n.short] = append(index.byShort[n.short], branch)
		}
	}
	if c.unions == nil {
		c.unions = map[*node]*branchIndex{}
	}
	c.unions[union] = index
	return index
}

// same is the branch with a type's full name, or the zero use.
func (x *branchIndex) same(w *node) use {
	if !w.kind.named() {
		return use{}
	}
	return x.byFull[w.name.full]
}

// candidates lists the branches that might read w, going by its name alone.
func (x *branchIndex) candidates(w *node) []use {
	if !w.kind.named() {
		return x.unnamed
	}
	return x.byShort[w.name.short]
}
