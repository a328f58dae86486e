package avro

// This file guesses which fields were renamed without an alias. The guesses shape
// explanations, warnings and fixes, and never a verdict.

import (
	"slices"
	"strings"
	"unicode"

	"github.com/schemaregistry/schema-registry/formats/internal/jsontags"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
)

// rename is the writer's field that a reader's field seems to be under another name.
type rename struct {
	// written is the index of the writer's field.
	written int
	// evident is set if the schemas themselves say so. Otherwise the rename is only
	// suspected, from the place, the type and the words of the two fields.
	evident bool
}

// leftover is a reader's field that has no source, or a writer's field that nothing reads.
type leftover struct {
	*field
	index int
	place place
	// spelling and doc identify the field, and are empty if another field of the record
	// has the same.
	spelling, doc string
	// nameWords and docWords are the telling words of its name and its doc.
	nameWords, docWords []string
	// tags is sorted.
	tags []string
}

// place says where a leftover stands in a way that edits elsewhere in the record do not
// change: so many fields after a field that both records have.
type place struct {
	// after is the writer's index of that field, or noIndex at the start of the record.
	after, distance int
}

// renames maps the index of a reader's field that has no source to the writer's field that
// it seems to have been.
func (c *comparer) renames(r, w *node) map[int]rename {
	if guessed, ok := c.renamed[pair{reader: r, writer: w}]; ok {
		return guessed
	}
	guessed := map[int]rename{}
	if c.renamed == nil {
		c.renamed = map[pair]map[int]rename{}
	}
	c.renamed[pair{reader: r, writer: w}] = guessed
	sourceless, unread := unmatchedFields(r, w)
	if !c.spend(len(r.fields)+len(w.fields)) || len(sourceless) == 0 || len(unread) == 0 {
		return guessed
	}
	if len(sourceless)*len(unread) > maxRenamePairs || !c.spend((len(r.json.Raw())+len(w.json.Raw()))/64) {
		return guessed
	}
	identify(sourceless, r)
	identify(unread, w)
	onlyPair := len(sourceless) == 1 && len(unread) == 1

	// pairUp gives each remaining reader's field the first remaining writer's that suits it.
	pairUp := func(evident bool, suits func(r, w *leftover) bool) {
		for _, read := range sourceless {
			if _, done := guessed[read.index]; done || !c.spend(1+len(unread)/8) {
				continue
			}
			if k := slices.IndexFunc(unread, func(written *leftover) bool { return suits(read, written) }); k >= 0 {
				guessed[read.index] = rename{written: unread[k].index, evident: evident}
				unread = slices.Delete(unread, k, k+1)
			}
		}
	}
	// The surest test goes first.
	pairUp(true, func(r, w *leftover) bool { return slices.Contains(w.aliases, r.name) })
	pairUp(true, func(r, w *leftover) bool { return r.sameSpelling(w) && c.sameValues(r, w) })
	pairUp(true, func(r, w *leftover) bool { return r.sameDoc(w) && c.sameValues(r, w) })
	pairUp(false, func(r, w *leftover) bool {
		return (r.sameSpelling(w) || r.sameDoc(w)) && (c.reads(r.typ.node, w.typ.node) || c.sameType(r.typ, w.typ))
	})
	pairUp(false, func(r, w *leftover) bool {
		return (r.place == w.place || onlyPair) && sharedWords(r.nameWords, w.nameWords) > 0 && c.sameType(r.typ, w.typ)
	})
	pairUp(false, func(r, w *leftover) bool { return r.sharesName(w) && c.sameType(r.typ, w.typ) })
	pairUp(false, func(r, w *leftover) bool { return r.place == w.place && !r.contradicts(w) && c.sameType(r.typ, w.typ) })
	return guessed
}

// maxRenamePairs bounds the pairs of leftover fields that are tried as renames. It allows
// for a record of several hundred fields that all change their spelling.
const maxRenamePairs = 1 << 18

// unmatchedFields lists the reader's fields that have no source, and the writer's fields
// that nothing reads.
func unmatchedFields(r, w *node) (sourceless, unread []*leftover) {
	used := make([]bool, len(w.fields))
	next := place{after: noIndex}
	for i := range r.fields {
		if source, hits := w.sourceOf(&r.fields[i], i); hits > 0 {
			used[source] = true
			next = place{after: source}
			continue
		}
		sourceless = append(sourceless, &leftover{field: &r.fields[i], index: i, place: next})
		next.distance++
	}
	next = place{after: noIndex}
	for i := range w.fields {
		if used[i] {
			next = place{after: i}
			continue
		}
		unread = append(unread, &leftover{field: &w.fields[i], index: i, place: next})
		next.distance++
	}
	return sourceless, unread
}

// identify fills in what the names and docs of a record's leftovers say about them.
func identify(leftovers []*leftover, record *node) {
	spellings, docs := map[string]int{}, map[string]int{}
	for i := range record.fields {
		spellings[spelling(record.fields[i].name)]++
		docs[tellingDoc(record.fields[i].json)]++
	}
	for _, l := range leftovers {
		if key := spelling(l.name); spellings[key] == 1 {
			l.spelling = key
		}
		doc := tellingDoc(l.json)
		if docs[doc] == 1 {
			l.doc = doc
		}
		l.tags = slices.Sorted(slices.Values(jsontags.Of(l.json)))
		l.nameWords = words(l.name)
		l.docWords = words(doc)
	}
}

func (l *leftover) sameSpelling(other *leftover) bool {
	return l.spelling != "" && l.spelling == other.spelling
}

func (l *leftover) sameDoc(other *leftover) bool { return l.doc != "" && l.doc == other.doc }

// sharesName reports whether one name has several words and the other has them all, as
// with floorsClimbed and currentFloorsClimbed.
func (l *leftover) sharesName(other *leftover) bool {
	shorter := min(len(l.nameWords), len(other.nameWords))
	return shorter > 1 && sharedWords(l.nameWords, other.nameWords) == shorter
}

func (l *leftover) sameTags(other *leftover) bool {
	return slices.Equal(l.tags, other.tags)
}

// contradicts reports whether two fields are described as different things: they have
// other tags, or docs that share fewer than half of the shorter one's words.
func (l *leftover) contradicts(other *leftover) bool {
	shorter := min(len(l.docWords), len(other.docWords))
	return !l.sameTags(other) || 2*sharedWords(l.docWords, other.docWords) < shorter
}

// sameValues reports whether a writer's values can flow into a reader's field with their
// meaning intact, and without leaving a tag such as PII behind.
func (c *comparer) sameValues(r, w *leftover) bool {
	readable := c.reads(r.typ.node, w.typ.node) || c.sameType(r.typ, w.typ)
	read, written := meaningOf(r.typ.nonNull(), r.field), meaningOf(w.typ.nonNull(), w.field)
	return readable && r.sameTags(w) && read.logical == written.logical
}

// sameType guesses whether two fields have what their author calls one type, optional or not.
func (c *comparer) sameType(r, w use) bool {
	if !c.spend(stepsPerFinding) {
		return false
	}
	read, written := r.nonNull(), w.nonNull()
	return read.label() == written.label() || read.kind.named() && c.resembles(read, written)
}

// nonNull is the other branch of an optional type, and any other type itself.
func (u use) nonNull() *node {
	if u.kind == kindUnion && len(u.inner) == 2 {
		if i := slices.IndexFunc(u.inner, isNull); i >= 0 {
			return u.inner[1-i].node
		}
	}
	return u.node
}

// separators are the marks between the words of a name.
var separators = strings.NewReplacer("_", "", "-", "")

// spelling is equal for names that differ only in letter case, underscores and hyphens.
func spelling(name string) string { return strings.ToLower(separators.Replace(name)) }

// placeholders are docs that say nothing about what they describe.
var placeholders = []string{"todo", "tbd", "fixme", "n/a", "none", "doc", "description", "deprecated", "optional", "required"}

// tellingDoc is the doc of a field or a type, and empty if that is a placeholder.
func tellingDoc(owner jsontree.Value) string {
	doc := strings.TrimSpace(owner.Get("doc").Str())
	bare := strings.TrimFunc(doc, func(r rune) bool { return !unicode.IsLetter(r) })
	if bare == "" || slices.Contains(placeholders, strings.ToLower(bare)) {
		return ""
	}
	return doc
}

// minWord is the length from which a word tells something, unlike "id", "at" or "of".
const minWord = 3

// words splits the start of a name or a doc into sorted, distinct words in lower case. A
// word also ends where camel case starts another.
func words(text string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range clip(text) {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	list := strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
	list = slices.DeleteFunc(list, func(word string) bool { return len(word) < minWord || word == "the" })
	slices.Sort(list)
	return slices.Compact(list)
}

// sharedWords counts the words that two results of words have in common.
func sharedWords(a, b []string) int {
	shared := 0
	for _, word := range a {
		if _, found := slices.BinarySearch(b, word); found {
			shared++
		}
	}
	return shared
}
