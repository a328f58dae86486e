package transport

import (
	"encoding/binary"
	"math/rand/v2"
	"net/http"

	"github.com/google/uuid"
)

const (
	requestIDHeader = "X-Request-Id"
	maxRequestID    = 256
)

// identifyRequest gives the answer the client's request id, or a new one.
//
// echo's RequestID middleware is not used, because it would copy an id of any
// length into the answer and the log.
func identifyRequest(w http.ResponseWriter, r *http.Request) {
	id := r.Header[requestIDHeader]
	usable := len(id) == 1 && id[0] != "" && len(id[0]) <= maxRequestID
	if !usable {
		id = []string{newRequestID()}
	}
	w.Header()[requestIDHeader] = id
}

// newRequestID is a version 4 UUID from the runtime's generator, which needs no
// lock or system call. The masks set the UUID's version and variant bits.
func newRequestID() string {
	var id uuid.UUID
	binary.BigEndian.PutUint64(id[:8], rand.Uint64()&^0xF000|0x4000)
	binary.BigEndian.PutUint64(id[8:], rand.Uint64()>>2|1<<63)
	return id.String()
}
