package transport

import (
	"net/http"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
)

// IsRefusal reports whether an error turns a registration down, as opposed to failing to look at it.
func IsRefusal(err error) bool {
	status := errcode.Of(err).Status()
	return status == http.StatusForbidden || status == http.StatusConflict || status == http.StatusUnprocessableEntity
}

// NoteRefusal keeps a refused registration, for the subject's owners to look at. The repeats that
// the cache answers are counted too.
func (r *Request) NoteRefusal(refusals *history.Refusals, subject registry.Subject, content model.Content, cause error) {
	// Callers with no grant on the subject leave no trace, so that they cannot push out those of others.
	caller := r.Caller()
	hasGrant := caller.Allows(registry.Read, subject) || caller.Allows(registry.Write, subject)
	if !hasGrant || registry.ValidateScope(subject) != nil {
		return
	}
	refusal := history.NewRefusal(subject, caller.Name, content, cause)
	r.OnEachAnswer(func(r *Request) {
		refusals.Note(refusal, r.HTTP().UserAgent(), time.Now())
	})
}
