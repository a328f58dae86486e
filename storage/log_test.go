package storage

import (
	"errors"
	"reflect"
	"testing"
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
		case err != nil && !parted(err):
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
		"the password changed":         {false, []error{nil, refused}, nil},
		"diverged, then an outage":     {false, []error{nil, ErrDiverged, ErrLogDown}, ErrDiverged},
		"too old, then an outage":      {false, []error{ErrNewerFormat, ErrLogDown}, ErrNewerFormat},
		"the right database came back": {false, []error{ErrDiverged, nil}, nil},
	} {
		var f follower
		f.begin(c.blank)
		s := *f.standing.Load()
		for _, round := range c.rounds {
			s = s.after(round)
		}
		if !errors.Is(s.unfit, c.unfit) {
			t.Errorf("%s: unfit = %v, want %v", name, s.unfit, c.unfit)
		}
	}
}
