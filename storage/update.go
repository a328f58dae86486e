package storage

import (
	"context"
	"errors"
	"hash/maphash"
	"time"
)

// Write describes a call of [Store.Update].
type Write struct {
	Intent
	// Lane names what the write competes for, such as a subject. Writes in one lane take
	// turns. Otherwise they could keep outdating each other's rehearsals, and one might
	// never commit.
	Lane string
}

// maxRehearsals is how often a write starts over before it may do its expensive work in
// the writer. Only writes that compete across lanes get that far.
const maxRehearsals = 6

// Update makes the edits of fn durable as one change and returns its revision.
// If fn fails or edits nothing, nothing is written and the revision is 0.
//
// fn is first rehearsed in the caller's goroutine, where it should compute and
// remember all that is expensive. If it has edits, it runs again in the single
// writer, on the state as it is by then, and only that run counts.
func (s *Store) Update(ctx context.Context, w Write, fn func(*Tx) error) (uint64, error) {
	if edits, err := s.Rehearse(ctx, fn); err != nil || len(edits) == 0 {
		return 0, err
	}
	readSetOf(ctx).addWrite()
	if failure := s.Failure(); failure != nil {
		return 0, failure
	}
	waiting := s.waiting.Add(1)
	defer s.waiting.Add(-1)
	if int(waiting) > s.options.MaxWaiting {
		return 0, ErrBusy
	}
	if w.Lane != "" {
		hash := maphash.String(s.laneSeed, w.Lane)
		lane := s.lanes[hash%uint64(len(s.lanes))]
		endWait := s.begin(ctx, StepLane)
		select {
		case lane <- struct{}{}:
			endWait(nil)
			defer func() { <-lane }()
		case <-ctx.Done():
			endWait(ctx.Err())
			return 0, ctx.Err()
		}
	}
	for rehearsals := 1; ; rehearsals++ {
		lastTry := rehearsals >= maxRehearsals
		revision, err := s.submit(&job{ctx: ctx, intent: w.Intent, fn: fn, lastTry: lastTry})
		if lastTry || !errors.Is(err, ErrRehearse) {
			return revision, err
		}
		if edits, err := s.Rehearse(ctx, fn); err != nil || len(edits) == 0 {
			return 0, err
		}
	}
}

// Rehearse runs a write's function on the latest snapshot and returns the edits
// that it would make. Nothing is written.
func (s *Store) Rehearse(ctx context.Context, fn func(*Tx) error) (edits []Edit, err error) {
	err = s.View(ctx, func(snapshot *Snapshot) error {
		tx := newTx(snapshot, time.Now(), false)
		if err := fn(tx); err != nil {
			return err
		}
		edits = tx.Edits()
		return nil
	})
	return edits, err
}
