package avro

// This file guesses which branch of a union replaced which. The guesses shape
// explanations, warnings and fixes, and never a verdict.

import (
	"slices"
)

// maxGuesses bounds the pairs of leftover names that are tried as renames.
const maxGuesses = 1024

// counterpartsKey identifies a call of counterparts. It holds the reader's use and not
// just its node, because the result points into the text at that use.
type counterpartsKey struct {
	reader use
	writer *node
}

// counterparts gives, for each branch of the writer's type, the reader's branch that the
// author would call the same one, or the zero use. No branch is given twice. A type that
// is not a union counts as a union of one branch.
func (c *comparer) counterparts(r, w use) []use {
	key := counterpartsKey{reader: r, writer: w.node}
	if paired, ok := c.paired[key]; ok {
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
	paired := make([]use, len(writers))
	taken := map[*node]bool{}
	// pairUp gives each unpaired writer's branch the first free candidate that suits it.
	pairUp := func(candidates func(w *node) []use, suits func(r, w *node) bool) {
		for i, written := range writers {
			list := candidates(written.node)
			if paired[i].node != nil || !c.spend(1+len(list)/4) {
				continue
			}
			for _, branch := range list {
				if branch.node != nil && !taken[branch.node] && suits(branch.node, written.node) {
					paired[i] = branch
					taken[branch.node] = true
					break
				}
			}
		}
	}
	// The surest evidence goes first: the full name, then a short name or an alias,
	// and then similar contents.
	pairUp(func(w *node) []use { return []use{index.same(w)} }, (*node).matches)
	pairUp(index.candidates, (*node).matches)
	free := slices.DeleteFunc(slices.Clone(readers), func(b use) bool { return taken[b.node] })
	unpaired := len(writers) - len(taken)
	if len(free)*unpaired <= maxGuesses {
		pairUp(func(*node) []use { return free }, c.resembles)
	}
	if c.paired == nil {
		c.paired = map[counterpartsKey][]use{}
	}
	c.paired[key] = paired
	return paired
}

// resembles guesses whether r is w under another name: it is if it keeps at least half of
// w's fields or symbols, or has the same size.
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
	keepsHalf := 2*shared >= len(w.fields)+len(w.symbols)
	readerIsEmpty := len(r.fields)+len(r.symbols) == 0
	return r.size == w.size && keepsHalf && (shared > 0 || readerIsEmpty)
}
