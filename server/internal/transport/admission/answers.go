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
	// answerPoolBytes bounds the medium answers that are being sent, and separately the
	// larger ones. An answer that is larger than this is sent alone.
	answerPoolBytes = 64 << 20
)

// Answers bounds the memory of the answers that clients have yet to read. It is safe for concurrent use.
type Answers struct {
	medium, large *semaphore.Weighted
}

// NewAnswers has all its room free.
func NewAnswers() *Answers {
	return &Answers{medium: semaphore.NewWeighted(answerPoolBytes), large: semaphore.NewWeighted(answerPoolBytes)}
}

// Room is the share of the memory that one answer holds. The zero value holds none.
type Room struct {
	pool  *semaphore.Weighted
	bytes int64
}

// Release gives the room back.
func (r Room) Release() {
	if r.pool != nil {
		r.pool.Release(r.bytes)
	}
}

func (a *Answers) roomFor(size int) Room {
	if size <= mediumAnswer {
		return Room{pool: a.medium, bytes: int64(size)}
	}
	return Room{pool: a.large, bytes: int64(min(size, answerPoolBytes))}
}

// TryReserve takes the room for an answer of a size, if it is free and nobody waits for it.
func (a *Answers) TryReserve(size int) (Room, bool) {
	if size <= SmallAnswer {
		return Room{}, true
	}
	room := a.roomFor(size)
	if !room.pool.TryAcquire(room.bytes) {
		return Room{}, false
	}
	return room, true
}

// Reserve waits for the room for an answer of a size.
func (a *Answers) Reserve(ctx context.Context, size int) (Room, error) {
	room := a.roomFor(size)
	if err := room.pool.Acquire(ctx, room.bytes); err != nil {
		return Room{}, err
	}
	return room, nil
}
