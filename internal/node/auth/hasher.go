package auth

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"
)

// hasher is the queue for bcrypt hashes, which take tens of milliseconds each.
//
// A request enters three lanes in turn: that of its address and user name, that of its
// address, and that of everyone. However many requests wait in one lane, they hold only
// a few places in the next, so a crowd mostly delays itself.
type hasher struct {
	// slots is how many hashes run at once. It leaves half of the processors for other work.
	slots   int64
	matches func(hash secret, password string) bool

	mu     sync.Mutex
	queues map[lane]*queue // only the lanes in use
}

// lane names a queue, and says how many requests may be past it at once.
type lane struct {
	name  string
	width int64
}

type queue struct {
	places *semaphore.Weighted
	// requests counts those that hold a place or wait for one.
	requests int
}

func newHasher() *hasher {
	slots := max(1, runtime.GOMAXPROCS(0)/2)
	return &hasher{slots: int64(slots), matches: secret.matchesPassword, queues: map[lane]*queue{}}
}

// lanes lists the lanes that a request has to enter, in order.
func (h *hasher) lanes(address, user string) []lane {
	return []lane{
		{name: "user " + user + " at " + address, width: 1},
		{name: "address " + address, width: h.slots},
		{name: "everyone", width: h.slots},
	}
}

// enter waits for a place in a lane, first come first served.
func (h *hasher) enter(ctx context.Context, l lane) (leave func(), err error) {
	q := h.join(l)
	if err := q.places.Acquire(ctx, 1); err != nil {
		h.quit(l)
		return nil, err
	}
	return func() {
		q.places.Release(1)
		h.quit(l)
	}, nil
}

func (h *hasher) join(l lane) *queue {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.queues[l] == nil {
		h.queues[l] = &queue{places: semaphore.NewWeighted(l.width)}
	}
	h.queues[l].requests++
	return h.queues[l]
}

func (h *hasher) quit(l lane) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.queues[l].requests--
	if h.queues[l].requests == 0 {
		delete(h.queues, l)
	}
}
