package transport

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/schemaregistry/schema-registry/internal/node/auth"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// Request gives a handler its parameters and the registry.
//
// Reading a parameter returns no error. A malformed one gives a harmless value
// and fails the request: the error then replaces whatever the handler answers.
type Request struct {
	transport *Transport
	site      *Site
	route     *Route
	echo      echo.Context
	ctx       context.Context
	body      []byte
	query     url.Values // parsed on first use
	err       error
	// signature is nil unless the request has to be signed.
	signature *auth.Signature
	// asOf is set only on historic routes.
	asOf string
	// extras is what the handler has added to its answer.
	extras extras
	// observed is set once the answer has been counted.
	observed bool
	// list is the answer of a handler that returns a [List].
	list *stream
}

// Context ends when the client hangs up, and carries the caller.
func (r *Request) Context() context.Context { return r.ctx }

// Caller is who has logged in.
func (r *Request) Caller() registry.Caller { return registry.CallerOf(r.Context()) }

// Registry is for a handler that needs more than [Read] and [Write].
func (r *Request) Registry() *registry.Registry { return r.transport.config.Registry }

// Store is the database under the registry. It checks no permission.
func (r *Request) Store() *storage.Store { return r.transport.config.Store }

// Log is the server's log.
func (r *Request) Log() *slog.Logger { return r.transport.config.Log }

// Fail makes an error the request's answer, unless it is nil or an earlier one is.
func (r *Request) Fail(err error) { r.err = cmp.Or(r.err, err) }

// Err is the first error given to [Request.Fail]. A handler needs it only before
// it waits, or writes other than through [Write].
func (r *Request) Err() error { return r.err }

// HTTP is the request as net/http has it. Its body has been read already.
func (r *Request) HTTP() *http.Request { return r.echo.Request() }

// Response is for a handler that sends its answer itself. The cache cannot know what
// is done with it, so the answer is not cached; see [Request.AddHeader].
func (r *Request) Response() http.ResponseWriter {
	r.extras.uncacheable = true
	return r.echo.Response()
}

// Redirect answers with 302.
func (r *Request) Redirect(location string) error { return r.echo.Redirect(http.StatusFound, location) }

// Send answers with 200 and content that is no JSON.
func (r *Request) Send(contentType string, content []byte) error {
	return send(r.echo, http.StatusOK, contentType, content)
}
