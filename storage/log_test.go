package storage

import (
	"context"
	"errors"
	"iter"
	"reflect"
	"testing"

	bolt "go.etcd.io/bbolt"
)

func FuzzLogEntry(f *testing.F) {
	blob := Blob{"AVRO", `"int"`}
	change := Change{Revision: 1, Edits: []Edit{{Key: KindConfig.Key("orders"), After: &Record{Value: "v", Blob: blob.Digest()}}}}
	f.Add(change.encode(nil), blob.appendTo(nil))
	f.Add(change.encode(nil)[:30], []byte{9})
	f.Fuzz(func(t *testing.T, encoded, content []byte) {
		entry := LogEntry{
			Revision: 1, Change: seal(revisionKey(1), append(unsealed(0), encoded...)),
			Blobs: map[Digest][]byte{blob.Digest(): content},
		}
		switch decoded, blobs, err := entry.decode(); {
		case err != nil && !permanent(err):
			t.Fatalf("the refusal %v would leave a node ready", err)
		case err == nil && (decoded.Revision != 1 || !reflect.DeepEqual(blobs[blob.Digest()], blob)):
			t.Fatalf("revision %d with the blobs %q was accepted", decoded.Revision, blobs)
		}
	})
}

func TestWhichRoundsLeaveAReplicaUnfit(t *testing.T) {
	refused := errors.New("wrong password")
	for name, c := range map[string]struct {
		blank  bool
		rounds []error
		unfit  error
	}{
		"not asked yet":                {false, nil, errCatchingUp},
		"started in an outage":         {false, []error{ErrLogDown}, nil},
		"started empty in an outage":   {true, []error{ErrLogDown}, ErrLogDown},
		"caught up, then an outage":    {true, []error{nil, ErrLogDown}, nil},
		"started with a bad password":  {false, []error{refused}, refused},
		"refused, then an outage":      {false, []error{refused, ErrLogDown}, refused},
		"the password changed":         {false, []error{nil, refused}, nil},
		"diverged, then an outage":     {false, []error{nil, ErrDiverged, ErrLogDown}, ErrDiverged},
		"too old, then an outage":      {false, []error{ErrNewerFormat, ErrLogDown}, ErrNewerFormat},
		"the right database came back": {false, []error{ErrDiverged, nil}, nil},
	} {
		var f follower
		f.begin(c.blank)
		s := *f.health.Load()
		for _, round := range c.rounds {
			s = s.after(round)
		}
		if !errors.Is(s.unfit, c.unfit) {
			t.Errorf("%s: unfit = %v, want %v", name, s.unfit, c.unfit)
		}
	}
}

// emptyLog counts the changes that it is seeded with.
type emptyLog struct {
	Log
	changes int64
}

func (*emptyLog) Head(context.Context) (LogHead, error) { return LogHead{}, nil }

func (l *emptyLog) Create(_ context.Context, _ string, history iter.Seq2[[]LogEntry, error]) error {
	for entries, err := range history {
		if err != nil {
			return err
		}
		l.changes += int64(len(entries))
	}
	return nil
}

func TestSeedShowsProgressAndRefusesAHalfCopiedReplica(t *testing.T) {
	dir, log, shown := populated(t, 1), new(emptyLog), int64(0)
	head := must(Seed(t.Context(), dir, log, func(_ string, done, _ int64) { shown = done }))
	if log.changes != int64(head.Revision) || shown != log.changes {
		t.Errorf("of %d changes, %d were copied and %d shown", head.Revision, log.changes, shown)
	}

	tamper(t, dir, func(file *bolt.Tx) error { // The change that erased this blob has not arrived.
		tx := newTx(snapshotOf(file), snapshotOf(file).header(head.Revision).Time, false)
		register(tx, "late", 1, "erased since")
		return apply(file, tx.change(Intent{}, tx.Edits()), nil, nil)
	})
	log = new(emptyLog)
	if _, err := Seed(t.Context(), dir, log, nil); !errors.Is(err, errHalfCopied) || log.changes > 0 {
		t.Errorf("got %v, and %d changes were copied", err, log.changes)
	}
}
