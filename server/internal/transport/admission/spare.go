package admission

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// processorsPerTurn is the number of processors for each piece of optional work at a time.
	processorsPerTurn = 4
	// A few requests wait a little for a turn, so that those which merely coincide all get one.
	spareQueue    = 16
	sparePatience = 500 * time.Millisecond
)

// Spare bounds the work that an answer can do without, such as explaining a refusal.
// It is safe for concurrent use.
type Spare struct {
	size  int64
	turns *semaphore.Weighted
	// wanted counts the requests that have a turn or wait for one.
	wanted atomic.Int64
}

// NewSpare gives optional work a quarter of the processors, and at least one.
func NewSpare(processors int) *Spare {
	size := int64(max(1, processors/processorsPerTurn))
	return &Spare{size: size, turns: semaphore.NewWeighted(size)}
}

// Busy reports whether every turn is taken.
func (s *Spare) Busy() bool { return s.wanted.Load() >= s.size }

// Try calls fn if it gets a turn soon, and reports whether it did.
func (s *Spare) Try(ctx context.Context, fn func()) bool {
	wanted := s.wanted.Add(1)
	defer s.wanted.Add(-1)
	if wanted > s.size+spareQueue {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, sparePatience)
	defer cancel()
	if !s.turns.TryAcquire(1) && s.turns.Acquire(ctx, 1) != nil {
		return false
	}
	defer s.turns.Release(1)
	fn()
	return true
}
