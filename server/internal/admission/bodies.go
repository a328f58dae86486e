package admission

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

const (
	// tinyBody is the size up to which a body waits for nothing.
	tinyBody = 4 << 10
	// Piece is how much of a body is read at a time. A longer body is large, and
	// no other ever waits for a large one.
	Piece = 64 << 10
	// workBytes bounds the small bodies being worked on, and apart from them the
	// large ones. One that is larger still has its turn alone.
	workBytes = 4 << 20
	// poolBytes bounds the large bodies that are arriving or waiting for a turn.
	poolBytes = 64 << 20
	// overdrafts is how many bodies may go on arriving when the pool is empty.
	// Without them, half-read bodies could wait for each other for ever.
	overdrafts = 2
	// maxLarge bounds the large bodies in any state.
	maxLarge = 256
	// MaxValues bounds the JSON values in a body, since the decoded form of "{},"
	// can take 200 bytes.
	MaxValues = 250_000
)

// Bodies reads the bodies of requests. It is safe for concurrent use.
type Bodies struct {
	limit                int64
	large                atomic.Int32
	pool, overdraft      *semaphore.Weighted
	smallWork, largeWork *semaphore.Weighted
}

// NewBodies admits bodies of up to limit bytes.
func NewBodies(limit int) *Bodies {
	return &Bodies{
		limit: int64(limit), pool: semaphore.NewWeighted(poolBytes), overdraft: semaphore.NewWeighted(overdrafts),
		smallWork: semaphore.NewWeighted(workBytes), largeWork: semaphore.NewWeighted(workBytes),
	}
}

// Large is the number of large bodies that are arriving, waiting or worked on.
func (b *Bodies) Large() int { return int(b.large.Load()) }

// Ticket is what a body holds.
type Ticket struct {
	bodies           *Bodies
	large, overdrawn bool
	pooled, working  int64
}

// Release gives it all back. It may be called again, and on the zero value.
func (t *Ticket) Release() {
	t.releaseBuffer()
	if t.working > 0 {
		t.work().Release(t.working)
	}
	if t.large {
		t.bodies.large.Add(-1)
	}
	*t = Ticket{}
}

func (t *Ticket) releaseBuffer() {
	if t.pooled > 0 {
		t.bodies.pool.Release(t.pooled)
	}
	if t.overdrawn {
		t.bodies.overdraft.Release(1)
	}
	t.pooled, t.overdrawn = 0, false
}

func (t *Ticket) work() *semaphore.Weighted {
	if t.large {
		return t.bodies.largeWork
	}
	return t.bodies.smallWork
}

// Source is a body on its way in.
type Source interface {
	io.Reader
	// Expect is called before each [Piece], to give the sender a deadline.
	Expect()
	// Arrived is called after the last.
	Arrived()
}

// Read reads a JSON body of a declared size, or -1, and waits for its turn to be
// worked on. The caller releases the ticket, also after an error.
func (b *Bodies) Read(ctx context.Context, from Source, declared int64, t *Ticket) ([]byte, error) {
	if declared > b.limit {
		return nil, b.tooLarge()
	}
	t.bodies = b
	first := int64(tinyBody)
	if declared >= 0 {
		first = min(declared, Piece) + 1 // The spare byte finds the end.
	}
	body, ended, err := readPiece(from, first)
	pieces, size := [][]byte{body}, int64(len(body))
	for err == nil && !ended && size <= b.limit {
		if size > Piece {
			if err := t.reserve(ctx); err != nil {
				return nil, err
			}
		}
		body, ended, err = readPiece(from, Piece)
		pieces, size = append(pieces, body), size+int64(len(body))
	}
	switch {
	case err != nil:
		return nil, err
	case size > b.limit:
		return nil, b.tooLarge()
	case size > MaxValues && countValues(pieces) > MaxValues:
		return nil, errcode.RequestTooLarge.Errorf("The request's body has over %d JSON values, which is the limit. Send it in several requests.", MaxValues)
	}
	from.Arrived()
	if size > tinyBody {
		if err := t.work().Acquire(ctx, min(size, workBytes)); err != nil {
			return nil, err
		}
		t.working = min(size, workBytes)
	}
	if len(pieces) > 1 {
		body = bytes.Join(pieces, nil)
	}
	t.releaseBuffer()
	return body, nil
}

func (b *Bodies) tooLarge() error {
	return errcode.RequestTooLarge.Errorf("The request's body is over the limit of %d bytes. Send less, or raise --max-request-bytes.", b.limit)
}

// readPiece is io.ReadFull, but tells a body's end from its breaking off.
func readPiece(from Source, size int64) (piece []byte, ended bool, err error) {
	from.Expect()
	piece = make([]byte, 0, size)
	for len(piece) < cap(piece) && err == nil {
		var n int
		n, err = from.Read(piece[len(piece):cap(piece)])
		piece = piece[:len(piece)+n]
	}
	if errors.Is(err, io.EOF) {
		return piece, true, nil
	}
	return piece, false, err
}

// reserve makes room for one more piece of a large body.
func (t *Ticket) reserve(ctx context.Context) error {
	if !t.large {
		if t.large = true; t.bodies.large.Add(1) > maxLarge {
			return errcode.TooManyRequests.Errorf("The limit of %d requests over %d bytes at a time has been reached, and nothing was done. Try again shortly.", maxLarge, Piece)
		}
	}
	switch {
	case t.overdrawn:
	case t.bodies.pool.TryAcquire(Piece):
		t.pooled += Piece
	default:
		if err := t.bodies.overdraft.Acquire(ctx, 1); err != nil {
			return err
		}
		t.overdrawn = true
	}
	return nil
}

// countValues counts the members and elements of JSON, and one for each empty
// object or array.
func countValues(pieces [][]byte) (values int) {
	inString, escaped := false, false
	for _, piece := range pieces {
		for _, c := range piece {
			switch {
			case escaped:
				escaped = false
			case c == '"':
				inString = !inString
			case inString:
				escaped = c == '\\'
			case c == ',' || c == '[' || c == '{':
				values++
			}
		}
	}
	return values
}
