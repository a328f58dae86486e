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
	due := t.repeats.next(repeatsPerFlush)
	t.mu.Unlock()
	t.collect(due)

	t.mu.Lock()
	defer t.mu.Unlock()
	t.repeats.forgetIdle(time.Now())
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
	return t.collectInParts(waiting, func() error { return t.store.Flush(ctx) })
}

// collectInParts is [Tracker.collect] for more repeats than the memory of a table may hold.
func (t *Tracker) collectInParts(repeated []*repeat, flush func() error) error {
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
func (t *Tracker) collect(repeated []*repeat) {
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

func (t *Tracker) takeCounters(repeated []*repeat) []counter {
	t.mu.Lock()
	defer t.mu.Unlock()
	counters := take(repeated)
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
	if m.kind == "" {
		return
	}
	client := clientRow{
		Target:    target,
		Role:      m.use.role,
		Kind:      m.kind,
		Name:      strings.ToValidUTF8(m.name, "\uFFFD"),
		Tally:     c.tally,
		Address:   m.address,
		UserAgent: strings.ToValidUTF8(m.userAgent, "\uFFFD"),
	}
	t.clients.Note(group, key+client.identity(), client)
}
