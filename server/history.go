package server

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
)

const (
	defaultChanges = 100
	longestWait    = 5 * time.Minute
)

func historyRoutes() []route {
	return []route{
		get("/ext/v1/changes", "List changes, or wait for the next", plain(listChanges)).
			with("subject", "subjectPrefix", "actor", "action", "after", "before", "order", "limit", "wait"),
		get("/ext/v1/changes/{revision}", "Get a change with all its edits", reads(getChange)),
		post("/ext/v1/changes/{revision}/undo", "Reverse a change by a new one", plain(undoChange)).
			with("message", "dryRun"),
		get("/ext/v1/subjects/{subject}/refusals", "List a subject's latest refused registrations", reads(listRefusals)),
		get("/ext/v1/subjects/{subject}/diff", "Compare two versions field by field", reads(diffVersions)).
			with("from", "to").historic(),
	}
}

// historic lets a route's views be those of an earlier revision or time.
func (r route) historic() route {
	serve := r.serve
	r.serve = func(request *request) ([]byte, error) {
		request.asOf = request.text("asOf")
		return serve(request)
	}
	return r.with("asOf")
}

// rewind is the view that the asOf parameter asks for.
func (r *request) rewind(v *registry.View) (*registry.View, error) {
	if r.asOf == "" {
		return v, nil
	}
	revision, err := history.RevisionAt(v, r.asOf)
	if err != nil {
		return nil, err
	}
	return v.AsOf(revision)
}

func listChanges(r *request) (history.Page, error) {
	patience, shutdown := r.patience(), r.server.shutdowns.of(r.ctx())
	q, err := read(r, func(v *registry.View) (history.Query, error) { return changeQuery(r, v) })
	if err = cmp.Or(r.fault, err); err != nil {
		return history.Page{}, err
	}
	ctx, cancel := context.WithTimeout(r.ctx(), patience)
	defer cancel()
	defer context.AfterFunc(shutdown, cancel)()
	for {
		page, err := read(r, func(v *registry.View) (history.Page, error) { return history.List(v, q) })
		if err != nil || len(page.Changes) > 0 || page.More || patience == 0 || r.server.store.Wait(ctx, page.Cursor) != nil {
			return page, err
		}
		q.After = page.Cursor
	}
}

// patience is the wait parameter: a duration, or a number of seconds.
func (r *request) patience() time.Duration {
	text := cmp.Or(r.text("wait"), "0")
	patience, err := time.ParseDuration(text)
	if err != nil {
		patience, err = time.ParseDuration(text + "s")
	}
	if err != nil || patience < 0 {
		r.note(errcode.BadRequest.Errorf("The wait %.80q is not a duration. Write it like 30s.", text))
	}
	return min(patience, longestWait)
}

func changeQuery(r *request, v *registry.View) (q history.Query, err error) {
	q.Actor, q.Action, q.Prefix = r.text("actor"), r.text("action"), r.prefix("")
	q.Limit = r.limit(defaultChanges, pageCap)
	if len(r.texts("subject")) > 0 {
		q.Subject = new(registry.Subject(r.qualified(r.text("subject"))))
	}
	waits := r.text("wait") != ""
	switch order := r.text("order"); {
	case order != "" && order != "newest" && order != "oldest":
		return q, errcode.BadRequest.Errorf("%.80q is not an order. Use newest or oldest.", order)
	case waits && (order == "newest" || r.text("before") != ""):
		return q, errcode.BadRequest.Errorf("A request that waits lists the oldest first and has no end. Leave out order and before.")
	case waits:
		q.OldestFirst, q.After = true, v.Records.Revision()
	default:
		q.OldestFirst = order == "oldest"
	}
	if after := r.text("after"); after != "" {
		if q.After, err = history.RevisionAt(v, after); err != nil {
			return q, err
		}
		if _, err = v.AsOf(q.After); err != nil { // The follower has met another history, such as a restored one.
			return q, err
		}
	}
	if before := r.text("before"); before != "" {
		q.Before, err = history.RevisionBefore(v, before)
	}
	return q, err
}

func (r *request) revision() uint64 {
	revision, err := strconv.ParseUint(r.param("revision"), 10, 63)
	if err != nil {
		r.note(errcode.BadRequest.Errorf("%.80q is not a revision. GET /ext/v1/changes lists them.", r.param("revision")))
	}
	return revision
}

func getChange(r *request, v *registry.View) (history.Change, error) {
	return history.Get(v, r.revision())
}

func undoChange(r *request) (history.Change, error) {
	revision, dryRun := r.revision(), r.flag("dryRun")
	if r.fault != nil {
		return history.Change{}, r.fault
	}
	intent := registry.Intent{Action: history.UndoAction, Message: fmt.Sprintf("Undo revision %d", revision)}
	if message := r.text("message"); message != "" {
		intent.Message += ": " + message
	}
	return history.Commit(r.ctx(), r.server.registry, intent, dryRun, func(tx *registry.Tx) error {
		return history.Undo(tx, revision)
	})
}

func listRefusals(r *request, v *registry.View) ([]history.RefusedAttempt, error) {
	subject := r.subject(v)
	return r.server.refusals.Of(subject), v.Require(registry.Read, subject)
}

// keepingRefusals notes the registrations that a route turns down. Callers with
// no grant on the subject leave no trace, so they cannot push others' out.
func (r route) keepingRefusals() route {
	serve := r.serve
	r.serve = func(request *request) ([]byte, error) {
		answer, err := serve(request)
		switch errcode.Of(err).Status() {
		case http.StatusForbidden, http.StatusConflict, http.StatusUnprocessableEntity:
			request.keepRefusal(err)
		}
		return answer, err
	}
	return r
}

func (r *request) keepRefusal(cause error) {
	subject, err := read(r, func(v *registry.View) (registry.Subject, error) { return r.subject(v), nil })
	caller := r.caller()
	var body api.SchemaRequest
	if cmp.Or(err, registry.ValidateScope(subject), api.Unmarshal(bytes.TrimPrefix(r.body, []byte("\uFEFF")), &body)) != nil ||
		!caller.Allows(registry.Read, subject) && !caller.Allows(registry.Write, subject) {
		return
	}
	r.server.refusals.Note(subject, history.RefusedAttempt{
		Time: time.Now().UTC().Truncate(time.Millisecond), Actor: caller.Name, Client: r.echo.Request().UserAgent(), Content: body.Canonical(),
	}, cause)
}
