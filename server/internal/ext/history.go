package ext

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

const (
	// defaultChanges is the size of a page of changes, unless limit says otherwise.
	defaultChanges = 100
	// longestWait caps the wait parameter.
	longestWait = 5 * time.Minute
)

func (a *API) historyRoutes() []transport.Route {
	const (
		changes  = "/ext/v1/changes"
		change   = changes + "/{revision}"
		refusals = "/ext/v1/subjects/{subject}/refusals"
	)
	return []transport.Route{
		transport.Get(changes, "List changes, or wait for the next", transport.Plain(listChanges)).
			With(subjectParam, transport.SubjectPrefixParam, actorParam, actionParam).
			With(afterParam, beforeParam, orderParam, transport.LimitParam, waitParam),
		transport.Get(change, "Get a change with all its edits", transport.Reads(getChange)),
		transport.Post(change+"/undo", "Reverse a change by a new one", transport.Plain(undoChange)).
			With(messageParam, dryRunParam),
		transport.Get(refusals, "List a subject's latest refused registrations", transport.Reads(a.listRefusals)),
	}
}

// listChanges answers with a page of the history. With the wait parameter it is a
// long poll: an empty page is held back until a matching change comes or the time is up.
func listChanges(r *transport.Request) (history.Page, error) {
	wait := waitDuration(r)
	query, err := transport.Read(r, func(v *registry.View) (history.Query, error) { return changeQuery(r, v) })
	if err := cmp.Or(r.Err(), err); err != nil {
		return history.Page{}, err
	}
	waiting, stopWaiting := context.WithTimeout(r.Context(), wait)
	defer stopWaiting()
	unregister := context.AfterFunc(r.Shutdown(), stopWaiting)
	defer unregister()
	for {
		page, err := transport.Read(r, func(v *registry.View) (history.Page, error) { return history.List(v, query) })
		hasNews := len(page.Changes) > 0 || page.More
		if err != nil || hasNews || wait == 0 {
			return page, err
		}
		if r.Store().Wait(waiting, page.End()) != nil {
			return page, nil // The wait is over, and the empty page has the cursor to go on from.
		}
		query.After = page.End()
	}
}

// waitDuration is the wait parameter: a duration, or a number of seconds.
func waitDuration(r *transport.Request) time.Duration {
	text := cmp.Or(r.Text(waitParam), "0")
	wait, err := time.ParseDuration(text)
	if err != nil {
		wait, err = time.ParseDuration(text + "s")
	}
	if err != nil || wait < 0 {
		r.Malformed("The wait %.80q is not a duration. Write it like 30s.", text)
	}
	return min(wait, longestWait)
}

// changeQuery reads the parameters of a list of changes. It needs a view to turn times into revisions.
func changeQuery(r *transport.Request, v *registry.View) (q history.Query, err error) {
	q = history.Query{
		Actor:  r.Text(actorParam),
		Action: r.Text(actionParam),
		Prefix: r.SubjectPrefix(""),
		Limit:  r.Limit(defaultChanges, transport.PageCap),
	}
	if r.Has(subjectParam) {
		q.Subject = new(registry.Subject(r.Qualify(r.Text(subjectParam))))
	}
	order := r.Text(orderParam)
	before := r.Text(beforeParam)
	waits := r.Text(waitParam) != ""
	switch {
	case order != "" && order != "newest" && order != "oldest":
		return q, errcode.BadRequest.Errorf("%.80q is not an order. Use newest or oldest.", order)
	case waits && (order == "newest" || before != ""):
		return q, errcode.BadRequest.Errorf("A request that waits lists the oldest first and has no end. Leave out order and before.")
	case waits:
		q.OldestFirst = true
		q.After = v.Records.Revision() // Unless the after parameter says otherwise, it waits for what is new.
	default:
		q.OldestFirst = order == "oldest"
	}
	if after := r.Text(afterParam); after != "" {
		if q.After, err = history.RevisionAt(v, after); err != nil {
			return q, err
		}
		// A cursor beyond the end comes from another history, as after a restore, and the client must learn that.
		if _, err := v.AsOf(q.After); err != nil {
			return q, err
		}
	}
	if before != "" {
		q.Before, err = history.RevisionBefore(v, before)
	}
	return q, err
}

// revisionSegment is the path's {revision}.
func revisionSegment(r *transport.Request) uint64 {
	text := r.Segment("revision")
	revision, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		r.Fail(errcode.ListChanges.For(errcode.BadRequest.Errorf("%.80q is not a revision.", text)))
	}
	return revision
}

func getChange(r *transport.Request, v *registry.View) (history.Change, error) {
	return history.Get(v, revisionSegment(r))
}

func undoChange(r *transport.Request) (history.Change, error) {
	revision := revisionSegment(r)
	dryRun := r.Flag(dryRunParam)
	if err := r.Err(); err != nil { // A malformed dryRun must not write.
		return history.Change{}, err
	}
	intent := registry.Intent{Action: history.UndoAction, Message: fmt.Sprintf("Undo revision %d", revision)}
	if message := r.Text(messageParam); message != "" {
		intent.Message += ": " + message
	}
	return history.Commit(r.Context(), r.Registry(), intent, dryRun, func(tx *registry.Tx) error {
		return history.Undo(tx, revision)
	})
}

func (a *API) listRefusals(r *transport.Request, v *registry.View) ([]history.RefusedAttempt, error) {
	subject := r.Subject(v)
	if err := v.Require(registry.Read, subject); err != nil {
		return nil, err
	}
	return a.Refusals.Of(subject), nil
}
