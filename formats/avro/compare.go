package avro

import (
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// clash holds what keeps a reader's type from reading a writer's. It is nil when
// nothing does. The clashes of named types are shared, so they form a graph.
type clash struct{ faults []fault }

// fault is a broken rule, or the way to an inner clash.
type fault struct {
	rule  *compat.Rule
	inner *clash
	// read and written index the fields of two records, and written the branches
	// of a writer's union. They are -1 where there is none.
	read, written int
}

func (c *clash) with(f fault) *clash {
	if f.rule == nil && f.inner == nil {
		return c
	}
	if c == nil {
		c = &clash{}
	}
	c.faults = append(c.faults, f)
	return c
}

func broken(rule *compat.Rule) fault { return fault{rule: rule, read: -1, written: -1} }

type pair struct{ reader, writer *node }

// verdict is the outcome for a reader's named type against one writer's.
type verdict struct {
	writer *node
	clash  *clash
}

// comparer judges each pair of named types once. A pair in progress counts as
// passing, and what was concluded from that stands even if the pair then fails.
// That is unsound, but it is Confluent's verdict; soundly does better.
type comparer struct {
	roles
	budget *compat.Budget
	// first holds, by the reader's ordinal, its verdict against the first writer
	// that it met. That is nearly always the only one; others holds the rest.
	first  []verdict
	others map[pair]*clash
	unions map[*node]*branchIndex
	// paired and renamed remember the guesses of match.go.
	paired  map[meeting][]use
	renamed map[pair]map[int]int
	lines   *jsontree.Locator
	depth   int
	err     error
	// ambiguous is the first pair of records in which a field has two sources.
	ambiguous pair
}

func newComparer(r roles, budget *compat.Budget) *comparer {
	return &comparer{roles: r, budget: budget, first: make([]verdict, len(r.reader.types))}
}

// spend reports whether the work may go on. If not, every pair passes from then
// on, and err says why the outcome is void.
func (c *comparer) spend(steps int) bool {
	if c.err == nil && !c.budget.Spend(steps) {
		c.err = c.budget.Err()
	}
	return c.err == nil
}

func (c *comparer) compareRoots() *clash { return c.compare(c.reader.root.node, c.writer.root.node) }

func (c *comparer) reads(r, w *node) bool { return c.compare(r, w) == nil }

func (c *comparer) compare(r, w *node) *clash {
	if r.kind.primitive() && (r.kind == w.kind || r.kind.promotes(w.kind)) || !c.spend(1) {
		return nil
	}
	if c.depth == 2*maxNesting {
		c.err = fmt.Errorf("%w: the two schemas unfold to more than %d levels", compat.ErrBudget, c.depth)
		return nil
	}
	c.depth++
	var result *clash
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
		result = result.with(fault{inner: c.compare(r.element().node, w.element().node), read: -1, written: -1})
	}
	c.depth--
	return result
}

func (c *comparer) writtenUnion(r, w *node) (result *clash) {
	c.spend(len(w.inner) / 4)
	for i, branch := range w.inner {
		result = result.with(fault{inner: c.compare(r, branch.node), read: -1, written: i})
	}
	return result
}

func (c *comparer) someBranchReads(union, w *node) bool {
	branches := union.inner
	if len(branches) > maxScan {
		index := c.indexOf(union)
		if same := index.same(w); same.node != nil && c.reads(same.node, w) {
			return true
		}
		branches = index.candidates(w)
		c.spend(len(branches) / 4)
	}
	for _, branch := range branches {
		// A type of another name cannot pass, unless that pair is in progress. But
		// Confluent looks inside it, and what it meets there can change the verdict.
		worthTrying := branch.matches(w) || branch.kind.promotes(w.kind) || branch.kind == w.kind && c.reader.tangled
		if worthTrying && c.reads(branch.node, w) {
			return true
		}
	}
	return false
}

func (c *comparer) recall(p pair) (*clash, bool) {
	if first := c.first[p.reader.ordinal]; first.writer == p.writer {
		return first.clash, true
	}
	result, ok := c.others[p]
	return result, ok
}

func (c *comparer) remember(p pair, result *clash) {
	if first := &c.first[p.reader.ordinal]; first.writer == nil || first.writer == p.writer {
		*first = verdict{p.writer, result}
		return
	}
	if c.others == nil {
		c.others = map[pair]*clash{}
	}
	c.others[p] = result
	c.spend(2)
}

func (c *comparer) named(r, w *node) *clash {
	result, known := c.recall(pair{r, w})
	if known || !c.spend((len(r.aliases)+len(r.fields)+len(w.symbols))/2) {
		return result
	}
	c.remember(pair{r, w}, nil)
	if !r.answersTo(w.name) {
		result = result.with(broken(&nameMismatch))
	}
	switch {
	case r.kind == kindRecord:
		result = c.fields(result, r, w)
	case r.kind == kindFixed && r.size != w.size:
		result = result.with(broken(&sizeMismatch))
	case r.kind == kindEnum && r.fallback == "" && slices.ContainsFunc(w.symbols, r.lacks):
		result = result.with(broken(&symbolsMissing))
	}
	if result != nil {
		c.spend(2 * len(result.faults))
		c.remember(pair{r, w}, result)
	}
	return result
}

func (c *comparer) fields(result *clash, r, w *node) *clash {
	next := 0 // Fields mostly keep their order.
	for i := range r.fields {
		f := &r.fields[i]
		if len(f.aliases) > 0 && !c.spend(len(f.aliases)) {
			break
		}
		switch source, hits := w.sourceOf(f, next); {
		case hits > 0:
			if hits > 1 && c.ambiguous.reader == nil {
				c.ambiguous = pair{r, w}
			}
			next = source + 1
			if inner := c.compare(f.typ.node, w.fields[source].typ.node); inner != nil {
				result = result.with(fault{inner: inner, read: i, written: source})
			}
		case f.def.Exists():
		case f.typ.kind == kindEnum && f.typ.fallback != "":
			result = result.with(fault{rule: &typeMismatch, read: i, written: -1})
		default:
			result = result.with(fault{rule: &defaultMissing, read: i, written: -1})
		}
	}
	return result
}

// branchIndex finds the branches of a wide union that may read a type.
type branchIndex struct {
	unnamed []use
	byFull  map[string]use
	// byShort lists each named branch under its short name and those of its aliases.
	byShort map[string][]use
}

func (c *comparer) indexOf(union *node) *branchIndex {
	if index := c.unions[union]; index != nil {
		return index
	}
	index := &branchIndex{byFull: make(map[string]use, len(union.inner)), byShort: make(map[string][]use, len(union.inner))}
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

func (x *branchIndex) candidates(w *node) []use {
	if !w.kind.named() {
		return x.unnamed
	}
	return x.byShort[w.name.short]
}
