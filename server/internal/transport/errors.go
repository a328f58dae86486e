package transport

import (
	"context"
	"errors"
	"fmt"

	"github.com/labstack/echo/v4"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/storage"
)

// sendError answers any error with an envelope. Routing errors need one too,
// because some clients look only at the code in the body.
func (router *Router) sendError(err error, c echo.Context) {
	if c.Response().Committed {
		router.breakOff(err, c)
		return
	}
	if errors.Is(err, echo.ErrNotFound) {
		err = router.site.noRoute(c.Request())
	}
	failure := router.site.encodeError(err)
	exchangeOf(c).code = failure.code
	router.logFailure(c, failure.code, err)

	header := c.Response().Header()
	if failure.code == errcode.TooManyRequests && header.Get("Retry-After") == "" {
		header.Set("Retry-After", "1")
	}
	contentType, _ := negotiate(c.Request().Header["Accept"], router.site.MediaTypes)
	_ = send(c, failure.status, contentType, failure.body) // If it fails, the client has gone.
}

// encodedError is an error as a client gets it. The cache keeps refusals in this form,
// which holds on to no parsed schema and is ready to be sent.
type encodedError struct {
	code   errcode.Code
	status int
	body   []byte
}

func (e *encodedError) Error() string { return string(e.body) }

func (e *encodedError) Unwrap() error { return e.code }

func (site *Site) encodeError(err error) *encodedError {
	if encoded, ok := errors.AsType[*encodedError](err); ok {
		return encoded
	}
	envelope := Envelope(err)
	if site.EncodeError != nil {
		status, body := site.EncodeError(err, envelope)
		return &encodedError{code: envelope.Code, status: status, body: body}
	}
	body, _ := api.Marshal(envelope)
	return &encodedError{code: envelope.Code, status: envelope.Code.Status(), body: body}
}

// breakOff deals with an error that comes after the status has been sent. An answer with a
// length shows by itself that it is cut short. For one without, the connection is broken.
func (router *Router) breakOff(err error, c echo.Context) {
	if c.Response().Header().Get("Content-Length") != "" {
		return
	}
	exchangeOf(c).broken = true
	if clientLeft := c.Request().Context().Err() != nil; !clientLeft {
		id := c.Response().Header().Get(requestIDHeader)
		router.config.Log.Warn("an answer was broken off", "id", id, "path", c.Request().URL.Path, "error", err)
	}
}

// logFailure logs the errors that an operator has to act on. A client's mistakes
// are left to the access log.
func (t *Transport) logFailure(c echo.Context, code errcode.Code, err error) {
	if errors.Is(err, storage.ErrWritesStopped) && t.loggedWritesStopped.CompareAndSwap(false, true) {
		t.config.Log.Error("only reads are served until a restart", "error", err)
		return
	}
	if code == errcode.Internal || errors.Is(err, storage.ErrDamaged) {
		id := c.Response().Header().Get(requestIDHeader)
		t.config.Log.Error("request failed", "id", id, "method", c.Request().Method, "path", c.Request().URL.Path, "error", err)
	}
}

// Envelope gives any error the code and the message that a client gets for it.
// The text of an unexpected error stays out of the message.
func Envelope(err error) errcode.Error {
	switch code := errcode.Of(err); {
	case code != 0:
		return errcode.Error{Code: code, Message: api.Message(err)}
	case errors.Is(err, echo.ErrMethodNotAllowed):
		return envelopef(errcode.MethodNotAllowed, "The route does not take this method. The Allow header lists those it takes.")
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return envelopef(errcode.RequestTimeout, "The request was called off before it was done.")
	case errors.Is(err, storage.ErrKeyTooLong):
		return envelopef(errcode.Unprocessable, "The request was refused: %v. Shorten it.", err)
	case errors.Is(err, storage.ErrBusy):
		return envelopef(errcode.TooManyRequests,
			"The queue of writes is full (--max-waiting-writes), and nothing was written. Try again shortly.")
	case errors.Is(err, storage.ErrDamaged):
		return envelopef(errcode.Unavailable, "The registry cannot answer: %v. Run `registry verify`, and restore a backup.", err)
	case errors.Is(err, storage.ErrClusterMember):
		return envelopef(errcode.Unavailable,
			"The registry serves only reads: %v. Start it with --postgres, or delete that file to leave the cluster for good.", err)
	case errors.Is(err, storage.ErrWritesStopped):
		return envelopef(errcode.Unavailable, "The registry serves only reads: %v. Free space or mend the disk, then restart it.", err)
	case errors.Is(err, storage.ErrClosed):
		return envelopef(errcode.Unavailable, "The registry is shutting down. Try again shortly.")
	default:
		return envelopef(errcode.Internal,
			"The registry met a fault of its own. Its log has the details under this answer's X-Request-ID.")
	}
}

func envelopef(code errcode.Code, format string, args ...any) errcode.Error {
	return errcode.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}
