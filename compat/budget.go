package compat

import (
	"context"
	"errors"
	"fmt"
)

// ErrBudget is wrapped by the error of a [Budget] that has run out.
var ErrBudget = errors.New("the check exceeds the work budget")

// stepsPerPoll is how much work passes between two looks at the context.
const stepsPerPoll = 4096

// Budget bounds the work of one check and ends it when its caller has gone. A
// step is about one pair of nodes visited, some 100 ns. A nil Budget has no
// bound. It is not safe for concurrent use.
type Budget struct {
	ctx                    context.Context // A budget lives for one call.
	limit, spent, nextPoll int
	err                    error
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
	switch {
	case b.err != nil:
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
