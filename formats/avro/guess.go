package avro

// This file guesses what the author of a change meant: which branch replaced which,
// and which field was renamed. The guesses shape explanations, warnings and fixes,
// and never a verdict.

import (
	"slices"
	"strings"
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

// renames guesses which fields were renamed without an alias. It maps the index of a
// reader's field that has no source to the index of a writer's field that nothing reads.
func (c *comparer) renames(r, w *node) map[int]int {
	if guessed, ok := c.renamed[pair{reader: r, writer: w}]; ok {
		return guessed
	}
	sourceless, unread := unmatchedFields(r, w)
	guessed := map[int]int{}
	if c.renamed == nil {
		c.renamed = map[pair]map[int]int{}
	}
	c.renamed[pair{reader: r, writer: w}] = guessed
	if !c.spend(len(r.fields)+len(w.fields)) || len(sourceless)*len(unread) > maxGuesses {
		return guessed
	}
	onlyPair := len(sourceless) == 1 && len(unread) == 1
	// Each test takes the index of a reader's and of a writer's field.
	writerHasAlias := func(i, j int) bool {
		return slices.Contains(w.fields[j].aliases, r.fields[i].name)
	}
	similarName := func(i, j int) bool {
		return similarNames(r.fields[i].name, w.fields[j].name) && c.reads(r.fields[i].typ.node, w.fields[j].typ.node)
	}
	samePlaceAndType := func(i, j int) bool {
		return (i == j || onlyPair) && c.sameType(r.fields[i].typ.node, w.fields[j].typ.node)
	}
	// The surest test goes first.
	for _, suits := range []func(i, j int) bool{writerHasAlias, similarName, samePlaceAndType} {
		for _, i := range sourceless {
			k := slices.IndexFunc(unread, func(j int) bool { return suits(i, j) })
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
	if !c.spend(stepsPerFinding) {
		return false
	}
	if r.label() == w.label() {
		return true
	}
	return r.kind == kindRecord && c.resembles(r, w)
}

// unmatchedFields lists the indexes of the reader's fields that have no source, and of the
// writer's fields that nothing reads.
func unmatchedFields(r, w *node) (sourceless, unread []int) {
	used := make([]bool, len(w.fields))
	for i := range r.fields {
		if source, hits := w.sourceOf(&r.fields[i], i); hits > 0 {
			used[source] = true
		} else {
			sourceless = append(sourceless, i)
		}
	}
	for i := range used {
		if !used[i] {
			unread = append(unread, i)
		}
	}
	return sourceless, unread
}

// similarNames reports whether two names differ only in letter case and underscores.
func similarNames(a, b string) bool {
	return strings.EqualFold(strings.ReplaceAll(clip(a), "_", ""), strings.ReplaceAll(clip(b), "_", ""))
}
