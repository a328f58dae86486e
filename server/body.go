package server

import (
	"context"
	"errors"
	"os"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/server/internal/admission"
)

// answerWithBody reads a request's JSON body, if its route takes one, and holds
// a turn to work on it until the answer is ready. Sending that is not part of
// the turn, so a slow reader delays nobody.
func (s *Server) answerWithBody(route *route, r *request, x *exchange) ([]byte, error) {
	if route.body == nil {
		return s.answerAsNode(route, r)
	}
	sent := r.echo.Request()
	if contentType := sent.Header.Get("Content-Type"); !readable(contentType) {
		return nil, errcode.UnsupportedMediaType.Errorf("A body of type %.80q cannot be read. Send JSON with the header Content-Type: %s.", contentType, offered[0])
	}
	var ticket admission.Ticket
	defer ticket.Release()
	body, err := s.bodies.Read(r.ctx(), x, sent.ContentLength, &ticket)
	switch {
	case err == nil:
		r.body = body
		defer func() { r.body = nil }()
		return s.answerAsNode(route, r)
	case errcode.Of(err) != 0, errors.Is(err, context.Canceled):
		return nil, err
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, errcode.RequestTimeout.Errorf("The request's body came slower than the limit of %d bytes in %v. Send it again, or raise --client-timeout.",
			admission.Piece, x.timeout)
	default:
		return nil, errcode.BadRequest.Errorf("The request's body broke off: %v. Send it again.", err)
	}
}
