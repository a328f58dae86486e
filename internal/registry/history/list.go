package history

import (
	"iter"
	"maps"
	"slices"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/kinds"
	"github.com/schemaregistry/schema-registry/storage"
)

const (
	// maxSearched bounds the changes and edits that one page looks at, so that its
	// snapshot is held only briefly, however little the filters select.
	maxSearched = 20_000
	// maxListedEdits bounds the edits that a list shows of one change, and
	// maxListedBytes their values.
	maxListedEdits = 100
	maxListedBytes = 8 << 20
)

// Query selects changes. The zero value of a filter selects all.
type Query struct {
	// After and Before are revisions, both excluded.
	After, Before uint64
	// Subject is a subject, or without a name the settings of a context.
	Subject *registry.Subject
	// Inherited adds to Subject the settings of the scopes around it.
	Inherited     bool
	Prefix        registry.Prefix
	Actor, Action string
	OldestFirst   bool
	// Limit is the most changes that a page holds.
	Limit int
	// UndoStatus asks for that of each change.
	UndoStatus bool

	// wider holds the keys of the settings that Inherited adds.
	wider map[storage.Key]bool
}

// Page is one page of the history.
type Page struct {
	Changes []Change `json:"changes"`
	// Cursor is where the next page starts: its "before" when the newest come
	// first, and its "after" when the oldest do.
	Cursor uint64 `json:"cursor"`
	// More is set if revisions remain to be searched. The page may be short or
	// empty even so, since one request searches only so many.
	More bool `json:"more"`
}

// Found is a page whose changes have not been described yet, since together they may be
// very large. It may be kept after its view has ended.
type Found struct {
	// Page has no changes.
	Page Page
	// End is the cursor as a [Query] takes it.
	End uint64

	query     Query
	revisions []uint64
}

// Len is the number of changes.
func (f Found) Len() int { return len(f.revisions) }

// Describe shows the change at an index. The view must have reached its revision.
func (f Found) Describe(v *registry.View, i int) (Change, error) {
	change, _ := v.Records.Change(f.revisions[i])
	shown := describeSelected(v, change, f.query, maxListedEdits, maxListedBytes)
	if f.query.UndoStatus {
		shown.UndoStatus = new(undoStatusOf(v, change))
	}
	return shown, nil
}

// List finds one page of the changes that a query selects.
func List(v *registry.View, q Query) (Found, error) {
	if q.Subject != nil {
		if err := v.RequireSettings(*q.Subject); err != nil {
			return Found{}, err
		}
		if q.Inherited {
			if err := v.RequireLength(*q.Subject); err != nil {
				return Found{}, err
			}
			q.wider = widerKeysOf(*q.Subject)
		}
	}
	if end := v.Records.Revision() + 1; q.Before == 0 || q.Before > end {
		q.Before = end
	}

	found := q.search(v)
	found.Page.Cursor = v.Records.PublicRevision(found.End)
	return found, nil
}

// search finds a page, all but its public cursor.
func (q Query) search(v *registry.View) Found {
	found := Found{query: q}
	searched := 0
	for revision := range q.candidates(v) {
		if found.Len() == q.Limit || searched >= maxSearched {
			found.Page.More = true
			return found
		}
		change, _ := v.Records.Change(revision)
		found.End = revision
		searched += 1 + len(change.Edits)
		if q.selects(v, change) {
			found.revisions = append(found.revisions, revision)
		}
	}

	// The whole range has been searched, so the cursor moves to its far end.
	if q.OldestFirst {
		found.End = max(q.After, q.Before-1)
	} else {
		found.End = q.After + 1
	}
	return found
}

// candidates lists the revisions that may hold a selected edit, in the query's order.
func (q Query) candidates(v *registry.View) iter.Seq[uint64] {
	if q.Subject == nil {
		return q.allRevisions
	}
	prefixes := slices.AppendSeq(prefixesOf(*q.Subject), maps.Keys(q.wider))
	revisions := v.Records.Touched(prefixes...)
	revisions = slices.DeleteFunc(revisions, func(revision uint64) bool {
		return revision <= q.After || revision >= q.Before
	})
	if !q.OldestFirst {
		slices.Reverse(revisions)
	}
	return slices.Values(revisions)
}

// allRevisions lists the revisions between After and Before, in the query's order.
func (q Query) allRevisions(yield func(uint64) bool) {
	for step := uint64(1); q.After+step < q.Before; step++ {
		revision := q.Before - step
		if q.OldestFirst {
			revision = q.After + step
		}
		if !yield(revision) {
			return
		}
	}
}

// prefixesOf lists the key prefixes of a subject's own records.
func prefixesOf(subject registry.Subject) []storage.Key {
	var prefixes []storage.Key
	for kind := range kinds.All() {
		if kind.Prefix != nil {
			prefixes = append(prefixes, kind.Prefix(subject))
		}
	}
	return prefixes
}

// widerKeysOf is the set of the keys of the settings that a subject may inherit.
func widerKeysOf(subject registry.Subject) map[storage.Key]bool {
	keys := map[storage.Key]bool{}
	for kind := range kinds.All() {
		if kind.Wider == nil {
			continue
		}
		for _, key := range kind.Wider(subject) {
			keys[key] = true
		}
	}
	return keys
}

// selects reports whether the query selects some edit of a change.
func (q Query) selects(v *registry.View, change storage.Change) bool {
	if !q.selectsIntent(change.Intent) {
		return false
	}
	for edit := range kinds.Edits(change) {
		if q.selectsEdit(v, edit) {
			return true
		}
	}
	return false
}

func (q Query) selectsEdit(v *registry.View, edit registry.Edit) bool {
	selected := q.selectsScope(edit.Scope()) || q.wider[edit.Key]
	return selected && edit.Readable(v)
}

func (q Query) selectsIntent(intent storage.Intent) bool {
	actorMatches := q.Actor == "" || q.Actor == intent.Actor
	actionMatches := q.Action == "" || q.Action == intent.Action
	return actorMatches && actionMatches
}

func (q Query) selectsScope(scope registry.Subject) bool {
	subjectMatches := q.Subject == nil || *q.Subject == scope
	prefixMatches := q.Prefix == "" || q.Prefix.Matches(scope)
	return subjectMatches && prefixMatches
}
