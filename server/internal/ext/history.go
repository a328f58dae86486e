package ext

import (
	"cmp"
	"context"
	"slices"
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
		transport.Get(changes, "List changes, or wait for the next", transport.Plain(a.listChanges)).
			With(subjectParam, inheritedParam, transport.SubjectPrefixParam, actorParam, actionParam, undoStatusParam).
			With(afterParam, beforeParam, orderParam, transport.LimitParam, waitParam).Bulky(),
		transport.Get(change, "Get a change with all its edits", transport.Reads(getChange)).Bulky(),
		transport.Post(change+"/undo", "Reverse a change by a new one", transport.Plain(undoChange)).
			With(messageParam, dryRunParam).CheckingUse(),
		transport.Get(refusals, "List a subject's latest refused registrations", transport.Plain(a.listRefusals)),
		transport.Get("/ext/v1/refusals", "List refused registrations across subjects", transport.Plain(a.listAllRefusals)).
			With(transport.SubjectPrefixParam).Paged().Bulky(),
	}
}

// listChanges answers with a page of the history. With the wait parameter it is a
// long poll: an empty page is held back until a matching change comes or the time is up.
func (a *API) listChanges(r *transport.Request) (transport.List[history.Page], error) {
	wait := waitDuration(r)
	query, err := transport.Read(r, func(v *registry.View) (history.Query, error) { return changeQuery(r, v) })
	if err := cmp.Or(r.Err(), err); err != nil {
		return transport.List[history.Page]{}, err
	}
	waiting, stopWaiting := context.WithTimeout(r.Context(), wait)
	defer stopWaiting()
	unregister := context.AfterFunc(r.Shutdown(), stopWaiting)
	defer unregister()
	for {
		var found history.Found
		page, err := transport.Read(r, func(v *registry.View) (_ transport.List[history.Page], err error) {
			found, err = history.List(v, query)
			if err != nil {
				return transport.List[history.Page]{}, err
			}
			changes := transport.Items[history.Change]{Key: "changes", Len: found.Len(), Read: found.Describe}
			return transport.NewList(r, v, found.Page, changes)
		})
		hasNews := found.Len() > 0 || found.Page.More
		if err != nil || hasNews || waiting.Err() != nil {
			return page, err // If the wait is over, the empty page has the cursor to go on from.
		}
		query.After = found.End
		r.Idle(func() { query.After = a.Polls.Wait(waiting, query) })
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

		Inherited:  r.Flag(inheritedParam),
		UndoStatus: r.Flag(undoStatusParam),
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
	case q.Inherited && (waits || q.Subject == nil):
		return q, errcode.BadRequest.Errorf("Inherited settings are listed for one subject, and without waiting. Add subject, or leave out wait.")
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

func getChange(r *transport.Request, v *registry.View) (transport.List[history.Change], error) {
	change, edits, err := history.Get(v, revisionSegment(r))
	if err != nil {
		return transport.List[history.Change]{}, err
	}
	return transport.NewList(r, v, change, transport.Items[history.Edit]{Key: "edits", Len: edits.Len(), Read: edits.Describe})
}

func undoChange(r *transport.Request) (history.Change, error) {
	revision := revisionSegment(r)
	dryRun := r.Flag(dryRunParam)
	if err := r.Err(); err != nil { // A malformed dryRun must not write.
		return history.Change{}, err
	}
	intent := history.UndoIntent(revision, r.Text(messageParam))
	return history.Commit(r.Context(), r.Registry(), intent, dryRun, func(tx *registry.Tx) error {
		return history.Undo(tx, revision)
	})
}

func (a *API) listRefusals(r *transport.Request) ([]history.RefusedAttempt, error) {
	subject, err := transport.Read(r, func(v *registry.View) (registry.Subject, error) {
		subject := r.Subject(v)
		return subject, v.Require(registry.Read, subject)
	})
	if err != nil {
		return nil, err
	}
	return a.Refusals.Of(r.Context(), subject)
}

func (a *API) listAllRefusals(r *transport.Request) (history.RefusalList, error) {
	list, err := a.Refusals.Under(r.Context(), r.SubjectPrefix(registry.AnyContext))
	list.Refusals = transport.Page(r, transport.Uncapped, slices.Values(list.Refusals))
	return list, err
}
