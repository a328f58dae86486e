package storage

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
)

// contestedLog is a log in memory to which another node appends whenever a store waits for
// the lock, until its changes run out. It needs a synctest bubble, where no poll interferes.
type contestedLog struct {
	Log
	entries []LogEntry
	// rivals are the other node's changes that are yet to be appended.
	rivals   []LogEntry
	onCommit func([]LogEntry) error
}

func (l *contestedLog) headAt(revision uint64) LogHead {
	head := LogHead{Registry: "registry", Revision: revision}
	if revision > 0 {
		head.Token = l.entries[revision-1].Token
	}
	return head
}

func (l *contestedLog) Head(context.Context) (LogHead, error) {
	return l.headAt(uint64(len(l.entries))), nil
}

func (l *contestedLog) Read(ctx context.Context, after uint64) (LogPage, error) {
	head, err := l.Head(ctx)
	return LogPage{Head: head, Follows: l.headAt(after).Token, Entries: l.entries[after:]}, err
}

func (l *contestedLog) Lock(ctx context.Context, after uint64) (LogPage, LogLock, error) {
	if len(l.rivals) > 0 {
		l.entries = append(l.entries, l.rivals[0])
		l.rivals = l.rivals[1:]
	}
	page, err := l.Read(ctx, after)
	return page, l, err
}

func (l *contestedLog) Commit(_ context.Context, entries []LogEntry) error {
	if err := l.onCommit(entries); err != nil {
		return err
	}
	l.entries = append(l.entries, entries...)
	return nil
}

func (*contestedLog) Release(context.Context) {}

// changesOfSizes makes a history with one change of each size.
func changesOfSizes(t *testing.T, sizes []int) (entries []LogEntry) {
	t.Helper()
	s := open(t, t.TempDir(), Options{})
	for i, size := range sizes {
		update(t, s, func(tx *Tx) {
			tx.Put(KindConfig.Key(NumberPart(int32(i))), Record{Value: strings.Repeat("x", size)})
		})
		view(t, s, func(snapshot *Snapshot) { entries = append(entries, snapshot.logEntry(snapshot.revision)) })
	}
	return entries
}

func TestAWriterCatchesUpWithALargeChangeOutsideTheLock(t *testing.T) {
	for name, c := range map[string]struct {
		rivals  []int
		failure error
		// applied is how far the node had applied changes whenever it ended a lock.
		applied []uint64
		// stored is the file's revision in the end.
		stored uint64
	}{
		"a small change needs no second lock":  {rivals: []int{10}, applied: []uint64{2}, stored: 2},
		"a large change is applied after it":   {rivals: []int{largePageBytes}, applied: []uint64{0, 2}, stored: 2},
		"a write gives way only once":          {rivals: []int{largePageBytes, largePageBytes}, applied: []uint64{0, 3}, stored: 3},
		"a change that may be lost is not had": {rivals: []int{largePageBytes}, failure: ErrLogDown, applied: []uint64{0}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				log := &contestedLog{rivals: changesOfSizes(t, c.rivals)}
				s := open(t, t.TempDir(), Options{Log: log, LogPatience: pollInterval})
				var applied []uint64
				log.onCommit = func([]LogEntry) error {
					applied = append(applied, s.journal.newer.latest)
					return c.failure
				}
				synctest.Wait()
				_, err := s.Update(t.Context(), Write{}, putting("a", nil))
				if !errors.Is(err, c.failure) {
					t.Errorf("the write gives %v, want %v", err, c.failure)
				}
				if !slices.Equal(applied, c.applied) {
					t.Errorf("the locks ended with the revisions %v applied, want %v", applied, c.applied)
				}
				if stored := s.head.Load().revision; stored != c.stored {
					t.Errorf("the file is at revision %d, want %d", stored, c.stored)
				}
			})
		})
	}
}
