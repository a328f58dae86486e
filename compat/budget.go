package compat

import (
	"context"
	"errors"
	"fmt"
)

// ErrBudget is wrapped by the error of a [Budget] that has run out.
var ErrBudget = errors.New("the check exceeds the work budget")

// stepsPerPoll is how many steps pass between two checks for cancellation.
const stepsPerPoll = 4096

// Budget limits the work of one check, and stops the check when its context is cancelled.
// A step is about one pair of schema nodes visited, some 100 ns. A nil Budget has no
// limit. It is not safe for concurrent use.
type Budget struct {
	ctx   context.Context // Stored because a budget lasts for only one call.
	limit int
	spent int
	// nextPoll is the value of spent at which ctx is next checked.
	nextPoll int
	err      error
}

// NewBudget allows the given number of steps while ctx lasts.
func NewBudget(ctx context.Context, steps int) *Budget {
	return &Budget{ctx: ctx, limit: steps}
}

// Spend takes steps from the budget and reports whether the work may go on.
func (b *Budget) Spend(steps int) bool {
	if b == nil {
		return true
	}
	b.spent += steps
	if b.err != nil {
		return false
	}
	switch {
	case b.spent > b.limit:
		b.err = fmt.Errorf("%w of %d steps", ErrBudget, b.limit)
	case b.spent >= b.nextPoll:
		b.nextPoll = b.spent + stepsPerPoll
		b.err = b.ctx.Err()
	}
	return b.err == nil
}

// Err says why the work had to stop, or is nil.
func (b *Budget) Err() error {
	if b == nil {
		return nil
	}
	return b.err
}
