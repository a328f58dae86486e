package history

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

const (
	// maxSearched bounds the changes and edits that one page looks at, which
	// keeps its snapshot short whatever the filter.
	maxSearched = 20_000
	// maxListedEdits bounds the edits that a list shows of one change.
	maxListedEdits = 100
)

// Query selects changes. The zero value of a filter selects all.
type Query struct {
	// After and Before are revisions, both excluded.
	After, Before uint64
	// Subject is a subject, or without a name the settings of a context.
	Subject       *registry.Subject
	Prefix        registry.Prefix
	Actor, Action string
	OldestFirst   bool
	Limit         int
}

// RevisionAt reads a revision, or an RFC 3339 time as the revision that was the
// latest then. A time yet to come gives the view's own, so the result depends on
// the view alone, never on the clock, and may be cached by revision.
func RevisionAt(v *registry.View, text string) (uint64, error) {
	if revision, err := strconv.ParseUint(text, 10, 63); err == nil {
		return revision, nil
	}
	// The + of a time zone arrives as a space unless the client escaped it.
	moment, err := time.Parse(time.RFC3339, strings.ToUpper(strings.ReplaceAll(text, " ", "+")))
	if err != nil {
		return 0, errcode.BadRequest.Errorf("%.80q is neither a revision, such as 42, nor an RFC 3339 time, such as 2026-01-31T09:00:00Z.", text)
	}
	return v.Records.RevisionAt(moment), nil
}

// RevisionBefore is [RevisionAt] for [Query.Before], where a time includes the
// changes made at that very moment.
func RevisionBefore(v *registry.View, text string) (uint64, error) {
	revision, err := RevisionAt(v, text)
	if strings.Contains(text, ":") {
		revision++
	}
	return max(revision, 1), err
}

// List gives one page of the changes that a query selects.
func List(v *registry.View, q Query) (Page, error) {
	if q.Subject != nil {
		if err := v.RequireSettings(*q.Subject); err != nil {
			return Page{}, err
		}
	}
	if end := v.Records.Revision() + 1; q.Before == 0 || q.Before > end {
		q.Before = end
	}
	page, searched := Page{Changes: []Change{}}, 0
	for revision := range q.candidates(v) {
		if page.More = len(page.Changes) == q.Limit || searched >= maxSearched; page.More {
			return page, nil
		}
		change, _ := v.Records.Change(revision)
		page.Cursor, searched = revision, searched+1+len(change.Edits)
		if q.Actor != "" && q.Actor != change.Actor || q.Action != "" && q.Action != change.Action {
			continue
		}
		if shown := present(v, change, q.selects, maxListedEdits); len(shown.Edits) > 0 {
			page.Changes = append(page.Changes, shown)
		}
	}
	if page.Cursor = q.After + 1; q.OldestFirst {
		page.Cursor = max(q.After, q.Before-1)
	}
	return page, nil
}

// candidates lists the revisions that may hold a selected edit, in the query's order.
func (q Query) candidates(v *registry.View) iter.Seq[uint64] {
	if q.Subject != nil {
		revisions := slices.DeleteFunc(v.Records.Touched(keysOf(*q.Subject)...), func(r uint64) bool { return r <= q.After || r >= q.Before })
		if !q.OldestFirst {
			slices.Reverse(revisions)
		}
		return slices.Values(revisions)
	}
	return func(yield func(uint64) bool) {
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
}

func (q Query) selects(scope registry.Subject) bool {
	return (q.Subject == nil || *q.Subject == scope) && (q.Prefix == "" || q.Prefix.Matches(scope))
}

// Get describes one change with all the edits that the caller may read.
func Get(v *registry.View, revision uint64) (Change, error) {
	change, err := find(v, revision)
	if err != nil {
		return Change{}, err
	}
	return Describe(v, change), nil
}

// Describe is [Get] for a change at hand, which may be only rehearsed.
func Describe(v *registry.View, change storage.Change) Change {
	return present(v, change, Query{}.selects, len(change.Edits))
}

// find reads a change of which the caller may read something.
func find(v *registry.View, revision uint64) (storage.Change, error) {
	change, ok := v.Records.Change(revision)
	if !ok {
		return change, errcode.RevisionNotFound.Errorf("There is no revision %d; the latest is %d. The history lists them.", revision, v.Records.Revision())
	}
	if !slices.ContainsFunc(change.Edits, func(e storage.Edit) bool { return !routine(e) && readable(v, e) }) {
		return change, errcode.Forbidden.Errorf("User is denied operation %s on revision %d. It needs that grant on something that the revision changed.",
			registry.Read, revision)
	}
	return change, nil
}

func present(v *registry.View, change storage.Change, selects func(registry.Subject) bool, most int) Change {
	shown := Change{
		Revision: change.Revision, Time: change.Time,
		Actor: change.Actor, Action: change.Action, Message: change.Message, Edits: []Edit{},
	}
	for _, e := range change.Edits {
		switch {
		case routine(e) || !selects(scopeOf(e)) || !readable(v, e):
		case len(shown.Edits) == most:
			shown.Omitted++
		default:
			shown.Edits = append(shown.Edits, describe(v, change.Revision, e))
		}
	}
	return shown
}
