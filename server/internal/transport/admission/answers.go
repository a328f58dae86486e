package admission

import (
	"context"

	"golang.org/x/sync/semaphore"
)

const (
	// SmallAnswer is the size up to which an answer needs no room.
	SmallAnswer = 256 << 10
	// mediumAnswer holds a schema of the largest size. Such answers never wait for larger ones.
	mediumAnswer = 8 << 20
	// answerPoolBytes bounds each [Pool]. An answer that is larger than this is sent alone.
	answerPoolBytes = 64 << 20
)

// Answers bounds the memory of the answers that clients have yet to read. It is safe for concurrent use.
type Answers struct {
	medium, large, pieces Pool
}

// NewAnswers has all its room free.
func NewAnswers() *Answers {
	return &Answers{medium: newPool(), large: newPool(), pieces: newPool()}
}

// Whole is the pool for an answer of a size that is sent at once.
func (a *Answers) Whole(size int) Pool {
	if size <= mediumAnswer {
		return a.medium
	}
	return a.large
}

// Pieces is the pool for the pieces of lists. They have their own, so that clients which
// stop reading a list keep no consumer from its schema.
func (a *Answers) Pieces() Pool { return a.pieces }

// Pool is the memory that the answers of one kind share.
type Pool struct{ free *semaphore.Weighted }

func newPool() Pool { return Pool{free: semaphore.NewWeighted(answerPoolBytes)} }

// Room is the share of a pool that one answer holds. The zero value holds none.
type Room struct {
	pool  Pool
	bytes int64
}

// Release gives the room back.
func (r Room) Release() {
	if r.bytes > 0 {
		r.pool.free.Release(r.bytes)
	}
}

func (p Pool) roomFor(size int) Room { return Room{pool: p, bytes: int64(min(size, answerPoolBytes))} }

// TryReserve takes the room for an answer of a size, if it is free and nobody waits for it.
func (p Pool) TryReserve(size int) (Room, bool) {
	if size <= SmallAnswer {
		return Room{}, true
	}
	room := p.roomFor(size)
	if !p.free.TryAcquire(room.bytes) {
		return Room{}, false
	}
	return room, true
}

// Reserve waits for the room for an answer of a size.
func (p Pool) Reserve(ctx context.Context, size int) (Room, error) {
	room := p.roomFor(size)
	if err := p.free.Acquire(ctx, room.bytes); err != nil {
		return Room{}, err
	}
	return room, nil
}
