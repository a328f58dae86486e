package auth

import (
	"log/slog"
	"sync"
	"time"
)

// reportEvery is the least time between two lines about the same kind of refusal.
const reportEvery = time.Minute

// refusalLog logs refused logins: the first of a kind at once, and then one line a
// minute with a count, for as long as they go on.
type refusalLog struct {
	log *slog.Logger

	mu      sync.Mutex
	pending map[refusalKind]tally
}

// refusalKind is what one line is about. Clients cannot add kinds, since the methods
// are fixed and the user is one that the access file lists, or empty.
type refusalKind struct{ method, user string }

// tally counts the refusals since the last line, and describes the latest of them.
type tally struct {
	count   int
	address string
	reason  error
}

func newRefusalLog(log *slog.Logger) *refusalLog {
	return &refusalLog{log: log, pending: map[refusalKind]tally{}}
}

func (r *refusalLog) add(at attempt, reason error) {
	kind := refusalKind{method: at.method, user: at.user}
	r.mu.Lock()
	defer r.mu.Unlock()
	before, scheduled := r.pending[kind]
	r.pending[kind] = tally{count: before.count + 1, address: at.address, reason: reason}
	if !scheduled {
		go r.report(kind) // Writing the line here would delay the answer for known users only.
	}
}

// report logs a kind's tally and schedules the next report. It stops after a quiet minute.
func (r *refusalLog) report(kind refusalKind) {
	t := r.take(kind)
	if t.count == 0 {
		return
	}
	r.log.Warn("login refused", "method", kind.method, "user", kind.user, "count", t.count, "client", t.address, "reason", t.reason)
	time.AfterFunc(reportEvery, func() { r.report(kind) })
}

// take returns a kind's tally and resets it. A kind with an empty tally is forgotten.
func (r *refusalLog) take(kind refusalKind) tally {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.pending[kind]
	r.pending[kind] = tally{}
	if t.count == 0 {
		delete(r.pending, kind)
	}
	return t
}
