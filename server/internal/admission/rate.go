package admission

import (
	"maps"
	"sync"
	"time"
)

// minSweep is the number of clients below which none is forgotten.
const minSweep = 1024

// Rate allows each client so many requests a second, and a second's worth at
// once. It remembers only the clients of the last second or so.
type Rate struct {
	interval, burst time.Duration
	epoch           time.Time

	mu sync.Mutex
	// paid is when each client's requests so far will have been earned.
	paid    map[string]time.Duration
	sweepAt int
}

// NewRate allows a positive number of requests a second.
func NewRate(perSecond int) *Rate {
	interval := time.Second / time.Duration(perSecond)
	return &Rate{interval: interval, burst: interval * time.Duration(perSecond), epoch: time.Now(), paid: map[string]time.Duration{}}
}

// Allow counts a request, unless it is one too many.
func (r *Rate) Allow(client string, at time.Time) bool {
	now := at.Sub(r.epoch)
	r.mu.Lock()
	defer r.mu.Unlock()
	paid := max(r.paid[client], now) + r.interval
	if paid-now > r.burst {
		return false
	}
	if r.paid[client] = paid; len(r.paid) > max(r.sweepAt, minSweep) {
		maps.DeleteFunc(r.paid, func(_ string, paid time.Duration) bool { return paid <= now })
		r.sweepAt = 2 * len(r.paid)
	}
	return true
}
