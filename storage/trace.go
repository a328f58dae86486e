package storage

import "context"

// Step names something that a read or a write waits for. See [Options.Trace].
type Step string

// The steps. Those of the log occur only in a replica.
const (
	// StepLane is the wait for earlier writes in the same [Write.Lane].
	StepLane Step = "lane"
	// StepQueue is the wait until the writer takes a write.
	StepQueue Step = "queue"
	// StepCommit is the transaction that a write shares with the others of its batch.
	StepCommit Step = "commit"
	// StepLogLock and StepLogCommit are the calls of the log within a commit.
	StepLogLock   Step = "log lock"
	StepLogCommit Step = "log commit"
	// StepLogConfirm is a read's wait until the file is known to have all of the log.
	StepLogConfirm Step = "log confirm"
)

// begin reports the start of one caller's step, and returns the function that reports its end.
func (s *Store) begin(ctx context.Context, step Step) (end func(error)) {
	if s.options.Trace == nil {
		return func(error) {}
	}
	_, end = s.options.Trace(ctx, step)
	return end
}

// callers holds the contexts of the writes in a batch. It is empty in a store that is not traced.
type callers []context.Context

func (s *Store) callersOf(batch []*job) callers {
	if s.options.Trace == nil {
		return nil
	}
	all := make(callers, len(batch))
	for i, j := range batch {
		all[i] = j.ctx
	}
	return all
}

// beginShared reports a step to every caller that waits for it, and returns their contexts within the step.
func (s *Store) beginShared(waiting callers, step Step) (within callers, end func(error)) {
	within = make(callers, len(waiting))
	ends := make([]func(error), len(waiting))
	for i, ctx := range waiting {
		within[i], ends[i] = s.options.Trace(ctx, step)
	}
	return within, func(err error) {
		for _, end := range ends {
			end(err)
		}
	}
}
