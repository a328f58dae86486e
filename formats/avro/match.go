package avro

import (
	"slices"
	"strings"
)

// maxGuesses bounds the pairs of leftover names that are tried as renames.
const maxGuesses = 1024

type meeting struct {
	reader use
	writer *node
}

// counterparts pairs each branch of the writer's type with the reader's branch
// that its author would call the same one, or with the zero use. No branch is
// given twice. Types that are no union count as their one branch.
func (c *comparer) counterparts(r, w use) []use {
	// Unlike a node, the reader's place is never shared, and the answer holds places.
	if paired, ok := c.paired[meeting{r, w.node}]; ok {
		return paired
	}
	readers, writers := r.branches(), w.branches()
	if r.kind == w.kind && r.kind != kindUnion {
		return readers
	}
	union := r.node
	if r.kind != kindUnion {
		union = &node{inner: readers}
	}
	index := c.indexOf(union)
	paired, taken := make([]use, len(writers)), map[*node]bool{}
	pass := func(candidates func(w *node) []use, suits func(r, w *node) bool) {
		for i, written := range writers {
			list := candidates(written.node)
			if paired[i].node != nil || !c.spend(1+len(list)/4) {
				continue
			}
			if j := slices.IndexFunc(list, func(b use) bool { return b.node != nil && !taken[b.node] && suits(b.node, written.node) }); j >= 0 {
				paired[i], taken[list[j].node] = list[j], true
			}
		}
	}
	pass(func(w *node) []use { return []use{index.same(w)} }, (*node).matches)
	pass(index.candidates, (*node).matches)
	if left := slices.DeleteFunc(slices.Clone(readers), func(b use) bool { return taken[b.node] }); len(left)*(len(writers)-len(taken)) <= maxGuesses {
		pass(func(*node) []use { return left }, c.resembles)
	}
	if c.paired == nil {
		c.paired = map[meeting][]use{}
	}
	c.paired[meeting{r, w.node}] = paired
	return paired
}

// resembles guesses whether two named types are one under two names.
func (c *comparer) resembles(r, w *node) bool {
	if r.kind != w.kind || !r.kind.named() || !c.spend(len(r.fields)+len(w.symbols)) {
		return false
	}
	shared := len(w.symbols) - len(w.symbolsNotIn(r.definition))
	for i := range r.fields {
		if _, hits := w.sourceOf(&r.fields[i], i); hits > 0 {
			shared++
		}
	}
	return r.size == w.size && 2*shared >= len(w.fields)+len(w.symbols) && (shared > 0 || len(r.fields)+len(r.symbols) == 0)
}

// renames guesses which written field each of a reader's fields without a source
// is another name for. It maps the reader's index to the writer's.
func (c *comparer) renames(r, w *node) map[int]int {
	if guessed, ok := c.renamed[pair{r, w}]; ok {
		return guessed
	}
	unfed, unread := leftovers(r, w)
	guessed := map[int]int{}
	if c.renamed == nil {
		c.renamed = map[pair]map[int]int{}
	}
	c.renamed[pair{r, w}] = guessed
	if !c.spend(len(r.fields)+len(w.fields)) || len(unfed)*len(unread) > maxGuesses {
		return guessed
	}
	alone := len(unfed) == 1 && len(unread) == 1
	for _, suits := range []func(i, j int, f, g *field) bool{
		func(_, _ int, f, g *field) bool { return slices.Contains(g.aliases, f.name) },
		func(_, _ int, f, g *field) bool {
			return spelledAlike(f.name, g.name) && c.reads(f.typ.node, g.typ.node)
		},
		func(i, j int, f, g *field) bool { return (i == j || alone) && c.sameType(f.typ.node, g.typ.node) },
	} {
		for _, i := range unfed {
			k := slices.IndexFunc(unread, func(j int) bool { return suits(i, j, &r.fields[i], &w.fields[j]) })
			if _, done := guessed[i]; !done && k >= 0 {
				guessed[i] = unread[k]
				unread = slices.Delete(unread, k, k+1)
			}
		}
	}
	return guessed
}

// sameType guesses whether two fields have what their author calls one type.
func (c *comparer) sameType(r, w *node) bool {
	return c.spend(stepsPerFinding) && (r.label() == w.label() || r.kind == kindRecord && c.resembles(r, w))
}

// leftovers lists the reader's fields that have no source, and the written
// fields that are the source of none.
func leftovers(r, w *node) (unfed, unread []int) {
	used := make([]bool, len(w.fields))
	for i := range r.fields {
		if source, hits := w.sourceOf(&r.fields[i], i); hits > 0 {
			used[source] = true
		} else {
			unfed = append(unfed, i)
		}
	}
	for i := range used {
		if !used[i] {
			unread = append(unread, i)
		}
	}
	return unfed, unread
}

// spelledAlike overlooks letter case and underscores.
func spelledAlike(a, b string) bool {
	return strings.EqualFold(strings.ReplaceAll(clip(a), "_", ""), strings.ReplaceAll(clip(b), "_", ""))
}
