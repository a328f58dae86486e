package usage

import (
	"slices"
	"time"
)

// Storing a counter takes as much CPU as several cached reads. So only the first request of a
// mark is stored at once, and its repeats take turns.
const (
	// MaxLag is how old a stored time can be while a later one waits. It is a little more than
	// the other bounds allow: a minute and 32,768 ÷ 64 flushes.
	MaxLag = 20 * time.Minute
	// rememberedFor is the pause after which a request is a first one again.
	rememberedFor = time.Minute
	// maxRemembered bounds the marks whose repeats may wait. Every request of any other is a first one.
	maxRemembered = 32_768
	// repeatsPerFlush is how many counters have their turn at each flush.
	repeatsPerFlush = 64
)

// repeats counts the requests of marks that the tables have been given lately.
type repeats struct {
	// counts is all that a request touches. It has no pointers, so the garbage collector skips it.
	counts  map[fingerprint]repeat
	marks   map[fingerprint]mark
	byGroup map[string][]fingerprint
	// queue has the counts that wait for their turn, the longest wait first.
	queue []fingerprint
	// swept is when idle marks were last looked for.
	swept time.Time
}

type repeat struct {
	// tally has the requests that the tables lack.
	tally tally
	// last is the time of the latest request, even if the tally has been taken since.
	last   int64
	queued bool
}

// paused reports whether the mark's next request is a first one again.
func (r repeat) paused(now int64) bool { return now-r.last > rememberedFor.Milliseconds() }

// idle reports whether the mark has paused, and has nothing left to store.
func (r repeat) idle(now int64) bool { return !r.queued && r.tally.Count == 0 && r.paused(now) }

func newRepeats() repeats {
	return repeats{counts: map[fingerprint]repeat{}, marks: map[fingerprint]mark{}, byGroup: map[string][]fingerprint{}}
}

// remember has further requests of a counter's mark counted as repeats, if there is room.
func (r *repeats) remember(key fingerprint, first counter) {
	if known, ok := r.counts[key]; ok {
		known.last = max(known.last, first.tally.Last)
		r.counts[key] = known
		return
	}
	if len(r.counts) >= maxRemembered {
		return
	}
	r.counts[key] = repeat{last: first.tally.Last}
	r.marks[key] = first.mark
	group := first.mark.use.target.group()
	r.byGroup[group] = append(r.byGroup[group], key)
}

// count adds one request, or reports false if it is no repeat.
func (r *repeats) count(key fingerprint, now int64) bool {
	known, ok := r.counts[key]
	if !ok || known.paused(now) {
		return false
	}
	if !known.queued {
		r.queue = append(r.queue, key)
	}
	known.tally.count(now)
	r.counts[key] = repeat{tally: known.tally, last: max(known.last, now), queued: true}
	return true
}

// next removes up to n counts from the front of the queue. Pass them to [repeats.take].
func (r *repeats) next(n int) []fingerprint {
	n = min(n, len(r.queue))
	front := r.queue[:n]
	r.queue = r.queue[n:]
	for _, key := range front {
		known := r.counts[key]
		known.queued = false
		r.counts[key] = known
	}
	return front
}

// waitingIn lists the counts of some groups that have any requests.
func (r *repeats) waitingIn(groups []string) []fingerprint {
	var waiting []fingerprint
	for _, group := range groups {
		for _, key := range r.byGroup[group] {
			if r.counts[key].tally.Count > 0 {
				waiting = append(waiting, key)
			}
		}
	}
	return waiting
}

// take returns those of some counts that have any requests, and sets them back to zero.
func (r *repeats) take(keys []fingerprint) []counter {
	var taken []counter
	for _, key := range keys {
		known := r.counts[key]
		if known.tally.Count == 0 {
			continue
		}
		taken = append(taken, counter{mark: r.marks[key], tally: known.tally})
		known.tally = tally{}
		r.counts[key] = known
	}
	return taken
}

// forgetIdle makes room by dropping the idle marks. Finding them reads all counts, so most calls do nothing.
func (r *repeats) forgetIdle(now time.Time) {
	if now.Sub(r.swept) < rememberedFor {
		return
	}
	r.swept = now
	shrunk := map[string]bool{}
	for key, known := range r.counts {
		if !known.idle(now.UnixMilli()) {
			continue
		}
		shrunk[r.marks[key].use.target.group()] = true
		delete(r.counts, key)
		delete(r.marks, key)
	}
	for group := range shrunk {
		r.byGroup[group] = slices.DeleteFunc(r.byGroup[group], r.forgotten)
		if len(r.byGroup[group]) == 0 {
			delete(r.byGroup, group)
		}
	}
}

func (r *repeats) forgotten(key fingerprint) bool {
	_, known := r.counts[key]
	return !known
}
