package admission

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// minSweep is the number of clients below which none is forgotten.
const minSweep = 1024

// Rate allows each client so many requests a second, and a second's worth at
// once. It remembers only the clients of the last second or so, which bounds its
// memory however many there are. It is safe for concurrent use.
type Rate struct {
	perSecond int

	mu      sync.Mutex
	clients map[string]*rate.Limiter
	// sweepAt is the number of clients beyond which the idle ones are forgotten.
	sweepAt int
}

// NewRate allows a positive number of requests a second.
func NewRate(perSecond int) *Rate {
	return &Rate{perSecond: perSecond, clients: map[string]*rate.Limiter{}, sweepAt: minSweep}
}

// Allow counts a request, unless it is one too many.
func (r *Rate) Allow(client string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	limiter := r.clients[client]
	if limiter == nil {
		if len(r.clients) >= r.sweepAt {
			r.forgetIdleClients()
		}
		limiter = rate.NewLimiter(rate.Limit(r.perSecond), r.perSecond)
		r.clients[client] = limiter
	}
	return limiter.Allow()
}

// forgetIdleClients drops the limiters that are full again, and so as good as new
// ones. Waiting until the rest have doubled keeps the cost per request constant.
func (r *Rate) forgetIdleClients() {
	now := time.Now()
	maps.DeleteFunc(r.clients, func(_ string, limiter *rate.Limiter) bool {
		return limiter.TokensAt(now) >= float64(r.perSecond)
	})
	r.sweepAt = max(2*len(r.clients), minSweep)
}
