package transport

import (
	"bytes"
	"fmt"
	"net/http"
	"reflect"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// pieceBytes is the size at which a piece of a list takes no further item.
const pieceBytes = 128 << 10

// Items says how to read the items of a long array. It should hold little more than their
// keys, because it is kept for as long as the client takes.
type Items[T any] struct {
	// Key is the member of the answer that is the array, or empty if the answer itself is.
	Key string
	Len int
	// Read reads one item, in a view of the revision at which the list was made.
	Read func(v *registry.View, i int) (T, error)
}

// List is an answer of the type A with a long array in it. It has the same bytes as an A,
// but is read and sent a piece at a time, and no view stays open while a piece is sent.
// Its route must be [Route.Bulky], and not cached.
type List[A any] struct{ stream *stream }

// anyList is a [List] of any type.
type anyList interface {
	pieces() *stream
	answerType() reflect.Type
}

func (l List[A]) pieces() *stream { return l.stream }

func (List[A]) answerType() reflect.Type { return reflect.TypeFor[A]() }

// NewList makes an answer from a frame whose array is empty, and the array's items. It reads
// the first piece in the given view, so that most lists are complete when that ends.
func NewList[A, T any](r *Request, v *registry.View, frame A, items Items[T]) (List[A], error) {
	s := &stream{revision: v.Records.Revision(), length: items.Len}
	s.encode = func(v *registry.View, i int) ([]byte, error) {
		item, err := items.Read(v, i)
		if err != nil {
			return nil, err
		}
		return api.Marshal(item)
	}
	var err error
	s.head, s.tail, err = splitFrame(frame, items.Key)
	if err != nil {
		return List[A]{}, err
	}
	s.ready, err = s.readPiece(v)
	// An earlier revision may have items that are erased by now. That is to be the answer,
	// so they are looked for before any byte is sent.
	for i := s.end; r.asOf != "" && err == nil && i < items.Len; i++ {
		_, err = items.Read(v, i)
	}
	return List[A]{stream: s}, err
}

// splitFrame encodes an answer, and cuts it between the brackets of its empty array. No
// string can pass for the array's key, because the quotes in a string are escaped.
func splitFrame[A any](frame A, key string) (head, tail []byte, err error) {
	encoded, err := api.Marshal(frame)
	if err != nil {
		return nil, nil, err
	}
	array := "[]"
	if key != "" {
		array = `"` + key + `":[]`
	}
	at := bytes.Index(encoded, []byte(array))
	if at < 0 {
		return nil, nil, fmt.Errorf("a %T has no empty array %q", frame, key)
	}
	cut := at + len(array) - 1
	return encoded[:cut], encoded[cut:], nil
}

// stream is a list on its way to a client.
type stream struct {
	revision   uint64
	head, tail []byte
	length     int
	encode     func(v *registry.View, i int) ([]byte, error)

	// The current piece has the items from start up to end, and ready is its bytes until they are taken.
	start, end int
	ready      []byte
}

// readPiece encodes the items from the start of the current piece until it is full.
func (s *stream) readPiece(v *registry.View) ([]byte, error) {
	var piece []byte
	if s.start == 0 {
		piece = append(piece, s.head...)
	}
	for s.end = s.start; s.end < s.length; {
		item, err := s.encode(v, s.end)
		if err != nil {
			return nil, err
		}
		if s.end > 0 {
			piece = append(piece, ',')
		}
		piece = append(piece, item...)
		s.end++
		if len(piece) >= pieceBytes {
			break
		}
	}
	if s.end == s.length {
		piece = append(piece, s.tail...)
	}
	return piece, nil
}

// takePiece returns the current piece, and keeps no copy.
func (s *stream) takePiece(r *Request) ([]byte, error) {
	if piece := s.ready; piece != nil {
		s.ready = nil
		return piece, nil
	}
	return r.inTurn(func() (piece []byte, err error) {
		err = r.Registry().Read(r.Context(), func(v *registry.View) (err error) {
			if v.Records.Revision() != s.revision {
				v, err = v.AsOf(s.revision)
			}
			if err == nil {
				piece, err = s.readPiece(v)
			}
			return err
		})
		return piece, err
	})
}

// sendList sends a list piece by piece. An error after the first piece, as when a permanent
// delete erases an item that is yet to come, makes the router break the connection.
func (router *Router) sendList(r *Request, contentType string, s *stream) error {
	for {
		if err := router.sendPiece(r, contentType, s); err != nil {
			return err
		}
		if s.end == s.length || r.HTTP().Method == http.MethodHead {
			return nil
		}
		s.start = s.end
	}
}

func (router *Router) sendPiece(r *Request, contentType string, s *stream) error {
	piece, err := s.takePiece(r)
	if err != nil {
		return err
	}
	pool := router.room.Pieces()
	room, free := pool.TryReserve(len(piece))
	defer func() { room.Release() }()
	if !free {
		// The piece is dropped for the time of the wait, and then read again.
		room, err = router.awaitRoom(r, pool, len(piece))
		if err != nil {
			return err
		}
		piece, err = s.takePiece(r)
		if err != nil {
			return err
		}
	}
	response := r.echo.Response()
	if !response.Committed {
		if s.end == s.length {
			return send(r.echo, r.route.Status, contentType, piece)
		}
		response.Header().Set("Content-Type", contentType)
		response.WriteHeader(r.route.Status)
	}
	_, err = response.Write(piece)
	return err
}
