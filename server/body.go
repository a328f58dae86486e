package server

import (
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/schemaregistry/schema-registry/internal/errcode"
)

// readBody reads a request's JSON body, up to the limit.
func (r *request) readBody() error {
	sent, limit := r.echo.Request(), int64(r.server.config.Limits.RequestBytes)
	if contentType := sent.Header.Get("Content-Type"); !readable(contentType) {
		return errcode.UnsupportedMediaType.Errorf("A body of type %.80q cannot be read. Send JSON with the header Content-Type: %s.", contentType, offered[0])
	}
	size := sent.ContentLength
	var err error
	if size <= limit {
		buffer := bytes.NewBuffer(make([]byte, 0, max(size, 0)+bytes.MinRead))
		size, err = buffer.ReadFrom(io.LimitReader(sent.Body, limit+1))
		r.body = buffer.Bytes()
	}
	switch {
	case size > limit:
		return errcode.RequestTooLarge.Errorf("The request's body is over the limit of %d bytes. Send less, or raise --max-request-bytes.", limit)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return errcode.RequestTimeout.Errorf("The request's body did not arrive in time. Send it again.")
	case err != nil:
		return errcode.BadRequest.Errorf("The request's body broke off: %v. Send it again.", err)
	}
	return nil
}
