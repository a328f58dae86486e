package transport

import (
	"errors"
	"net/http"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/storage"
)

// answerAsNode answers as one node of a cluster, if this is one. The node catches
// up with the shared log once, and the whole request relies on that.
func (t *Transport) answerAsNode(r *Request) ([]byte, error) {
	if !t.config.Clustered {
		return t.answer(r)
	}
	if !r.route.IsPublic { // A probe of liveness must not wait for the database.
		_ = r.CatchUp() // A failure stays in the request's context, and is read below.
	}
	answer, err := t.answer(r)
	if err == nil {
		return answer, nil
	}
	if temporary := unavailable(err, storage.Stale(r.Context())); temporary != nil {
		r.Response().Header().Set("Retry-After", "1")
		return nil, temporary
	}
	return nil, err
}

// unavailable turns an error that may be due to a lost database into one that
// clients retry. It returns nil for any other error.
func unavailable(err, stale error) error {
	code := errcode.Of(err)
	notFound := code.Status() == http.StatusNotFound && code != errcode.NoRoute
	switch {
	case errors.Is(err, storage.ErrOutcomeUnknown):
		return errcode.Unavailable.Errorf(
			"The database was lost in mid-commit, so %v. Read the state back, or repeat the request.", err)
	case errors.Is(err, storage.ErrStale):
		return errcode.Unavailable.Errorf("Nothing was done: %v. %s", err, StaleAdvice(err))
	case notFound && stale != nil:
		// Clients take a 404 as final, and another node may know better.
		return errcode.Unavailable.Errorf("That is not known here, but may exist: %v. %s", stale, StaleAdvice(stale))
	default:
		return nil
	}
}

// CatchUp brings a node up to date with its cluster for the rest of the request.
// If that fails, it marks the answer as stale and returns the reason.
func (r *Request) CatchUp() error {
	r.ctx = r.Store().Confirm(r.ctx)
	stale := storage.Stale(r.ctx)
	if stale != nil {
		r.Response().Header().Set(api.StaleHeader, "true")
	}
	return stale
}

// StaleAdvice tells an operator what to do about a node that cannot catch up.
func StaleAdvice(stale error) string {
	switch {
	case errors.Is(stale, storage.ErrNewerFormat):
		return "Upgrade this node."
	case errors.Is(stale, storage.ErrDiverged):
		return "The node's file is untouched. Point --postgres at the right database, or fill an empty one with `registry seed`."
	default:
		return "Try again shortly; if it lasts, check the database, --postgres and --postgres-timeout."
	}
}
