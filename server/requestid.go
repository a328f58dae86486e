package server

import (
	"encoding/binary"
	"math/rand/v2"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"
)

const (
	requestIDHeader = "X-Request-Id"
	maxRequestID    = 256
)

// identifyRequest echoes the client's request id, or draws one.
func identifyRequest(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		id := c.Request().Header[requestIDHeader]
		if len(id) != 1 || id[0] == "" || len(id[0]) > maxRequestID {
			id = []string{newRequestID()}
		}
		c.Response().Header()[requestIDHeader] = id
		return next(c)
	}
}

// newRequestID is a version 4 UUID from the runtime's generator, which needs no
// lock or system call.
func newRequestID() string {
	var id uuid.UUID
	binary.BigEndian.PutUint64(id[:8], rand.Uint64()&^0xF000|0x4000)
	binary.BigEndian.PutUint64(id[8:], rand.Uint64()>>2|1<<63)
	return id.String()
}
