package client

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/schemaregistry/schema-registry/internal/registry/history"
)

// maxChangesPerPage is the largest page of changes that is asked for.
const maxChangesPerPage = 1000

// ChangeFilter selects changes from the history. An empty field selects all.
type ChangeFilter struct {
	Subject string
	// Prefix is the start of a subject's name.
	Prefix string
	Actor  string
	Action string
	// After and Before are revisions or RFC 3339 times.
	After, Before string
}

func (f ChangeFilter) query() query {
	return query{
		"subject":       f.Subject,
		"subjectPrefix": f.Prefix,
		"actor":         f.Actor,
		"action":        f.Action,
		"after":         f.After,
		"before":        f.Before,
	}
}

// Changes reads the history of our registry page by page, newest first. A limit of 0
// reads all matching changes. An error ends the sequence.
func (c *Client) Changes(ctx context.Context, filter ChangeFilter, limit uint) iter.Seq2[history.Change, error] {
	return func(yield func(history.Change, error) bool) {
		params := filter.query()
		remaining := cmp.Or(limit, math.MaxUint)
		for remaining > 0 {
			params["limit"] = fmt.Sprint(min(remaining, maxChangesPerPage))
			page, err := Get[history.Page](ctx, c, extPath("changes")+params.encode())
			if err != nil {
				yield(history.Change{}, err)
				return
			}
			for _, change := range page.Changes {
				if !yield(change, nil) {
					return
				}
			}
			if !page.More {
				return
			}
			remaining -= min(remaining, uint(len(page.Changes)))
			params["before"] = strconv.FormatUint(page.Cursor, 10)
		}
	}
}

// Change reads one change of our registry, with all its edits.
func (c *Client) Change(ctx context.Context, revision uint64) (history.Change, error) {
	return Get[history.Change](ctx, c, extPath("changes", strconv.FormatUint(revision, 10)))
}

// AwaitChanges waits until our registry has matching changes, or returns an empty page
// when the wait is over. The page's cursor is the After of the next call.
func (c *Client) AwaitChanges(ctx context.Context, filter ChangeFilter, wait time.Duration) (history.Page, error) {
	params := filter.query()
	params["wait"] = wait.String()
	return Get[history.Page](ctx, c, extPath("changes")+params.encode())
}

// UndoOptions are the options of [Client.Undo].
type UndoOptions struct {
	// Message is the reason, for the history.
	Message string
	DryRun  bool
}

// Undo has our registry reverse a change, and returns the new change that does so.
func (c *Client) Undo(ctx context.Context, revision uint64, o UndoOptions) (history.Change, error) {
	params := query{"message": o.Message, "dryRun": ifTrue(o.DryRun)}
	path := extPath("changes", strconv.FormatUint(revision, 10), "undo") + params.encode()
	return Send[history.Change](ctx, c, http.MethodPost, path, struct{}{})
}

// Refusals lists the latest registrations that our registry refused for a subject.
func (c *Client) Refusals(ctx context.Context, subject string) ([]history.RefusedAttempt, error) {
	return Get[[]history.RefusedAttempt](ctx, c, extPath("subjects", subject, "refusals"))
}

// AllRefusals is [Client.Refusals] for the subjects that start with a prefix, also those without a version.
func (c *Client) AllRefusals(ctx context.Context, prefix string) (history.RefusalList, error) {
	return Get[history.RefusalList](ctx, c, extPath("refusals")+query{"subjectPrefix": prefix}.encode())
}
