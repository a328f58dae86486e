package scan

import (
	"context"
	"sync"

	"golang.org/x/time/rate"
)

// maxStep is how many records a reader counts between two calls of the meter, without a low rate.
const maxStep = 1000

// meter holds all readers together to a rate, and reports their progress.
type meter struct {
	limiter *rate.Limiter
	// step is the most records that one call of add may bring.
	step   int
	report func(what string, done, total int64)

	// mu guards the rest, and the calls of report.
	mu sync.Mutex
	// records counts those of all topics. done and total are offsets of the present one.
	records     int64
	what        string
	done, total int64
}

func newMeter(perSecond int, report func(what string, done, total int64)) *meter {
	if perSecond == 0 {
		return &meter{limiter: rate.NewLimiter(rate.Inf, 0), step: maxStep, report: report}
	}
	step := min(max(perSecond/10, 1), maxStep)
	return &meter{limiter: rate.NewLimiter(rate.Limit(perSecond), step), step: step, report: report}
}

// begin starts the progress of another topic. No reader may be running.
func (m *meter) begin(what string, offsets int64) {
	m.what = what
	m.done = 0
	m.total = offsets
}

// add notes that some records were read, and waits until the rate allows more.
func (m *meter) add(ctx context.Context, records int, offsets int64) error {
	m.mu.Lock()
	m.records += int64(records)
	m.done += offsets
	if m.report != nil && offsets > 0 {
		m.report(m.what, m.done, m.total)
	}
	m.mu.Unlock()
	return m.limiter.WaitN(ctx, records)
}
