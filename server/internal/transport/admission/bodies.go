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
	// Piece is how much of a body is read at a time. A body of several pieces is
	// large, and a small body never waits for a large one.
	Piece = 64 << 10
	// workBytes bounds the small bodies being worked on, and separately the large
	// ones. A body that is larger than this has its turn alone.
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
	limit int64
	// large counts the large bodies in any state.
	large atomic.Int32
	// pool and overdraft are held while a large body arrives.
	pool      *semaphore.Weighted
	overdraft *semaphore.Weighted
	// smallWork and largeWork are held while a body is worked on.
	smallWork *semaphore.Weighted
	largeWork *semaphore.Weighted
}

// NewBodies admits bodies of up to limit bytes.
func NewBodies(limit int) *Bodies {
	return &Bodies{
		limit:     int64(limit),
		pool:      semaphore.NewWeighted(poolBytes),
		overdraft: semaphore.NewWeighted(overdrafts),
		smallWork: semaphore.NewWeighted(workBytes),
		largeWork: semaphore.NewWeighted(workBytes),
	}
}

// Large is the number of large bodies that are arriving, waiting or worked on.
func (b *Bodies) Large() int { return int(b.large.Load()) }

// Ticket records the share of the limits that one body holds.
type Ticket struct {
	bodies    *Bodies
	large     bool
	overdrawn bool
	// pooled is the bytes held of the pool, and working those of the turn to be worked on.
	pooled  int64
	working int64
}

// Release gives back all that the ticket holds. It may be called again, and on the zero value.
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
	t.pooled = 0
	t.overdrawn = false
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

// Read reads a JSON body, and waits for its turn to be worked on. The declared size
// is -1 if it is unknown. The caller releases the ticket, also after an error.
func (b *Bodies) Read(ctx context.Context, from Source, declared int64, t *Ticket) ([]byte, error) {
	if declared > b.limit {
		return nil, b.tooLarge()
	}
	t.bodies = b
	firstSize := int64(tinyBody)
	if declared >= 0 {
		firstSize = min(declared, Piece) + 1 // The spare byte finds the end.
	}
	piece, ended, err := readPiece(from, firstSize)
	pieces := [][]byte{piece}
	size := int64(len(piece))
	for err == nil && !ended && size <= b.limit {
		if size > Piece {
			if err := t.reserve(ctx); err != nil {
				return nil, err
			}
		}
		piece, ended, err = readPiece(from, Piece)
		pieces = append(pieces, piece)
		size += int64(len(piece))
	}
	switch {
	case err != nil:
		return nil, err
	case size > b.limit:
		return nil, b.tooLarge()
	case size > MaxValues && countValues(pieces) > MaxValues: // A value takes at least a byte.
		return nil, errcode.RequestTooLarge.Errorf(
			"The request's body has over %d JSON values, which is the limit. Send it in several requests.", MaxValues)
	}
	from.Arrived()
	if err := t.awaitTurn(ctx, size); err != nil {
		return nil, err
	}
	body := pieces[0]
	if len(pieces) > 1 {
		body = bytes.Join(pieces, nil)
	}
	t.releaseBuffer()
	return body, nil
}

// awaitTurn waits until there is room to work on a body of a size.
func (t *Ticket) awaitTurn(ctx context.Context, size int64) error {
	if size <= tinyBody {
		return nil
	}
	weight := min(size, workBytes)
	if err := t.work().Acquire(ctx, weight); err != nil {
		return err
	}
	t.working = weight
	return nil
}

func (b *Bodies) tooLarge() error {
	return errcode.RequestTooLarge.Errorf(
		"The request's body is over the limit of %d bytes. Send less, or raise --max-request-bytes.", b.limit)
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
		t.large = true
		if t.bodies.large.Add(1) > maxLarge {
			return errcode.TooManyRequests.Errorf(
				"The limit of %d requests over %d bytes at a time has been reached, and nothing was done. Try again shortly.",
				maxLarge, Piece)
		}
	}
	switch {
	case t.overdrawn: // An overdraft covers the rest of the body.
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
