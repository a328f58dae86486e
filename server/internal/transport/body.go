package transport

import (
	"bytes"
	"context"
	"errors"
	"os"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/server/internal/transport/admission"
)

// answerWithBody reads a request's JSON body, if its route takes one, and holds
// a turn to work on it until the answer is ready. Sending the answer is not part
// of the turn, so a slow reader delays nobody.
func (router *Router) answerWithBody(r *Request, x *exchange) ([]byte, error) {
	if r.route.BodyType == nil {
		return router.answerVerified(r, x)
	}
	contentType := r.HTTP().Header.Get("Content-Type")
	if !readable(contentType, router.site.MediaTypes) {
		return nil, errcode.UnsupportedMediaType.Errorf(
			"A body of type %.80q cannot be read. Send JSON with the header Content-Type: %s.",
			contentType, router.site.MediaTypes[0])
	}
	var ticket admission.Ticket
	defer ticket.Release()
	body, err := router.config.Bodies.Read(r.Context(), x, r.HTTP().ContentLength, &ticket)
	if err != nil {
		return nil, router.bodyError(err)
	}
	r.body = body
	defer func() { r.body = nil }() // The memory must not outlive the ticket that accounts for it.
	return router.answerVerified(r, x)
}

// answerVerified answers a request that has arrived whole, unless its signature is wrong.
func (router *Router) answerVerified(r *Request, x *exchange) ([]byte, error) {
	if err := router.verifySignature(r, x); err != nil {
		return nil, err
	}
	return router.answerAsNode(r)
}

// bodyError tells a client why its body did not arrive.
func (t *Transport) bodyError(err error) error {
	switch {
	case errcode.Of(err) != 0, errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, os.ErrDeadlineExceeded):
		return errcode.RequestTimeout.Errorf(
			"The request's body came slower than the limit of %d bytes in %v. Send it again, or raise --client-timeout.",
			admission.Piece, t.config.ClientTimeout)
	default:
		return errcode.BadRequest.Errorf("The request's body broke off: %v. Send it again.", err)
	}
}

// decodeBody has a function read the JSON body that a route needs.
func (r *Request) decodeBody(unmarshal func([]byte) error) error {
	text := bytes.TrimSpace(r.body)
	if len(text) == 0 || string(text) == "null" {
		return errcode.Unprocessable.Errorf("The request has no body. Send a JSON object.")
	}
	if err := unmarshal(r.bodyText()); err != nil {
		return errcode.BadRequest.Errorf("The request's body cannot be read: %v.", err)
	}
	return nil
}

// UnmarshalBody reads the request's body as JSON.
func UnmarshalBody[B any](r *Request, target *B) error { return api.Unmarshal(r.bodyText(), target) }

// bodyText skips a byte-order mark, which comes along when curl sends a file that was saved on Windows.
func (r *Request) bodyText() []byte { return bytes.TrimPrefix(r.body, []byte("\uFEFF")) }
