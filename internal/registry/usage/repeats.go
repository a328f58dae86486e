package usage

import (
	"slices"
	"time"
)

// Storing a counter takes as much CPU as several cached reads. So only the first request of a
// mark is stored at once, and its repeats take turns. These three bounds decide how stale a
// stored time can be: a minute, and then 32,768 ÷ 128 flushes, which is under ten minutes in all.
const (
	// rememberedFor is the pause after which a request is a first one again.
	rememberedFor = time.Minute
	// maxRemembered bounds the marks that are known to be stored. Every request of any other is a first one.
	maxRemembered = 32_768
	// repeatsPerFlush is how many counters have their turn at each flush.
	repeatsPerFlush = 128
)

// repeats counts the requests of marks that the tables have been given lately.
type repeats struct {
	byKey   map[fingerprint]*repeat
	byGroup map[string][]*repeat
	// queue has the counters that wait for their turn, the longest wait first.
	queue []*repeat
}

type repeat struct {
	key fingerprint
	// last is the time of the latest request, even if the tally has been taken since.
	last   int64
	queued bool
	counter
}

func newRepeats() repeats {
	return repeats{byKey: map[fingerprint]*repeat{}, byGroup: map[string][]*repeat{}}
}

// remember has further requests of a counter's mark counted as repeats, if there is room.
func (r *repeats) remember(key fingerprint, first counter) {
	if len(r.byKey) >= maxRemembered || r.byKey[key] != nil {
		return
	}
	added := &repeat{key: key, last: first.tally.Last, counter: counter{mark: first.mark}}
	group := first.mark.use.target.group()
	r.byKey[key] = added
	r.byGroup[group] = append(r.byGroup[group], added)
}

// count adds one request, or reports false if it is no repeat.
func (r *repeats) count(key fingerprint, now int64) bool {
	known := r.byKey[key]
	if known == nil {
		return false
	}
	known.tally.count(now)
	known.last = max(known.last, now)
	if !known.queued {
		known.queued = true
		r.queue = append(r.queue, known)
	}
	return true
}

// next removes up to n counters from the front of the queue.
func (r *repeats) next(n int) []*repeat {
	n = min(n, len(r.queue))
	front := r.queue[:n]
	r.queue = r.queue[n:]
	for _, known := range front {
		known.queued = false
	}
	return front
}

// waitingIn lists the counters of some groups that have any requests.
func (r *repeats) waitingIn(groups []string) []*repeat {
	var waiting []*repeat
	for _, group := range groups {
		for _, known := range r.byGroup[group] {
			if known.tally.Count > 0 {
				waiting = append(waiting, known)
			}
		}
	}
	return waiting
}

// take returns the counters that have any requests, and sets them back to zero.
func take(from []*repeat) []counter {
	var taken []counter
	for _, known := range from {
		if known.tally.Count > 0 {
			taken = append(taken, known.counter)
			known.tally = tally{}
		}
	}
	return taken
}

// forgetIdle drops the marks that have paused, once their turn has passed.
func (r *repeats) forgetIdle(now time.Time) {
	pausedBefore := now.Add(-rememberedFor).UnixMilli()
	idle := func(known *repeat) bool { return !known.queued && known.last < pausedBefore }
	for group, all := range r.byGroup {
		for _, known := range all {
			if idle(known) {
				delete(r.byKey, known.key)
			}
		}
		r.byGroup[group] = slices.DeleteFunc(all, idle)
		if len(r.byGroup[group]) == 0 {
			delete(r.byGroup, group)
		}
	}
}
