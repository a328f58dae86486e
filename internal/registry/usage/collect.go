package usage

import (
	"context"
	"strings"
	"time"
)

// repeatsPerPart is how many counters may skip their turn before a flush has to make room.
const repeatsPerPart = 1024

// Collect implements [observed.Collector].
func (t *Tracker) Collect() {
	t.mu.Lock()
	t.repeats.forgetIdle(time.Now())
	due := t.repeats.next(repeatsPerFlush)
	t.mu.Unlock()
	t.collect(due)
}

// Drain implements [observed.Collector].
func (t *Tracker) Drain(flush func() error) error {
	t.mu.Lock()
	waiting := t.repeats.next(maxRemembered)
	t.mu.Unlock()
	return t.collectInParts(waiting, flush)
}

// collectGroups brings the tables up to date for a read of some groups.
func (t *Tracker) collectGroups(ctx context.Context, groups []string) error {
	t.mu.Lock()
	waiting := t.repeats.waitingIn(groups)
	t.mu.Unlock()
	return t.collectInParts(waiting, func() error {
		if err := ctx.Err(); err != nil {
			return err
		}
		// A reader that leaves must not cancel a commit, which might be stored and then repeated.
		return t.store.Flush(context.WithoutCancel(ctx))
	})
}

// collectInParts is [Tracker.collect] for more repeats than the memory of a table may hold.
func (t *Tracker) collectInParts(repeated []fingerprint, flush func() error) error {
	for len(repeated) > repeatsPerPart {
		t.collect(repeated[:repeatsPerPart])
		if err := flush(); err != nil {
			return err
		}
		repeated = repeated[repeatsPerPart:]
	}
	t.collect(repeated)
	return nil
}

// collect passes all new marks to the tables, and some repeats.
func (t *Tracker) collect(repeated []fingerprint) {
	t.collecting.Lock()
	defer t.collecting.Unlock()
	counters := t.takeCounters(repeated)
	if missed := t.missed.Swap(0); missed != 0 {
		t.versions.NoteGap(timeOf(missed))
	}
	for _, c := range counters {
		t.note(c)
	}
}

func (t *Tracker) takeCounters(repeated []fingerprint) []counter {
	t.mu.Lock()
	defer t.mu.Unlock()
	counters := t.repeats.take(repeated)
	for key, first := range t.firsts {
		counters = append(counters, *first)
		t.repeats.remember(key, *first)
	}
	t.firsts = map[fingerprint]*counter{}
	return counters
}

// note adds a counter to the row of its version and to that of its client.
func (t *Tracker) note(c counter) {
	m := c.mark
	target := m.use.target
	group, key := target.group(), target.key()
	// A counter spans minutes at most, so all of it goes to the day of its latest request.
	var byRole counts
	byRole[m.use.role] = c.tally.Count
	t.versions.Note(group, key, versionRow{Target: target, Tally: c.tally, Days: map[int64]counts{c.tally.Last / millisPerDay: byRole}})
	from := m.client.Value()
	if from.Kind == "" {
		return
	}
	row := clientRow{
		Target:    target,
		Role:      m.use.role,
		Kind:      from.Kind,
		Name:      strings.ToValidUTF8(from.name, "\uFFFD"),
		Tally:     c.tally,
		Address:   from.Address,
		UserAgent: strings.ToValidUTF8(from.UserAgent, "\uFFFD"),
	}
	t.clients.Note(group, key+row.identity(), row)
}
