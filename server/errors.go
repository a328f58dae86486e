package server

import (
	"context"
	"errors"
	"fmt"

	"github.com/labstack/echo/v4"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/storage"
)

// sendError answers any error with the envelope. Routing errors need it too:
// Confluent's Go client looks only at the body's code.
func (s *Server) sendError(err error, c echo.Context) {
	if c.Response().Committed {
		return
	}
	failure, header := envelope(err), c.Response().Header()
	switch exchangeOf(c).code = failure.Code; {
	case errors.Is(err, storage.ErrWritesStopped) && !s.stoppedWrites.Swap(true):
		s.log.Error("only reads are served until a restart", "error", err)
	case failure.Code == errcode.Internal || errors.Is(err, storage.ErrDamaged):
		s.log.Error("request failed", "id", header.Get(requestIDHeader), "method", c.Request().Method, "path", c.Request().URL.Path, "error", err)
	case failure.Code == errcode.TooManyRequests && header.Get("Retry-After") == "":
		header.Set("Retry-After", "1")
	}
	contentType, _ := negotiate(c.Request().Header["Accept"])
	body, _ := api.Marshal(failure)
	_ = send(c, failure.Code.Status(), contentType, body) // If it fails, the client has gone.
}

// envelope gives every error a code and a message for the client.
func envelope(err error) errcode.Error {
	with := func(code errcode.Code, format string, args ...any) errcode.Error {
		return errcode.Error{Code: code, Message: fmt.Sprintf(format, args...)}
	}
	switch code := errcode.Of(err); {
	case code != 0:
		return with(code, "%v", err)
	case errors.Is(err, echo.ErrNotFound):
		return with(errcode.NoRoute, "There is no such route. Write a '/' inside a subject as %%2F; /ext/v1/openapi.json lists the routes.")
	case errors.Is(err, echo.ErrMethodNotAllowed):
		return with(errcode.MethodNotAllowed, "The route does not take this method. The Allow header lists those it takes.")
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return with(errcode.RequestTimeout, "The request was called off before it was done.")
	case errors.Is(err, storage.ErrKeyTooLong):
		return with(errcode.Unprocessable, "The request was refused: %v. Shorten it.", err)
	case errors.Is(err, storage.ErrBusy):
		return with(errcode.TooManyRequests, "The queue of writes is full (--max-waiting-writes), and nothing was written. Try again shortly.")
	case errors.Is(err, storage.ErrDamaged):
		return with(errcode.Unavailable, "The registry cannot answer: %v. Run `registry verify`, and restore a backup.", err)
	case errors.Is(err, storage.ErrClusterMember):
		return with(errcode.Unavailable, "The registry serves only reads: %v. Start it with --postgres, or delete that file to leave the cluster for good.", err)
	case errors.Is(err, storage.ErrWritesStopped):
		return with(errcode.Unavailable, "The registry serves only reads: %v. Free space or mend the disk, then restart it.", err)
	case errors.Is(err, storage.ErrClosed):
		return with(errcode.Unavailable, "The registry is shutting down. Try again shortly.")
	default:
		return with(errcode.Internal, "The registry met a fault of its own. Its log has the details under this answer's X-Request-ID.")
	}
}
