package usage

import (
	"testing"
	"time"
)

func TestASubjectIsUnusedOnlyIfEveryVersionIs(t *testing.T) {
	now := time.Now()
	longAgo := now.Add(-2 * time.Hour)
	idle := Version{WatchedSince: longAgo}
	young := Version{WatchedSince: now}
	deleted := Version{WatchedSince: longAgo, Deleted: true}
	deletedButRead := Version{WatchedSince: longAgo, Deleted: true, LastSeen: now}
	page := Page{Subjects: []Subject{
		{Subject: "unused", Versions: []Version{deleted, idle}},
		{Subject: "read", Versions: []Version{deletedButRead, idle, young}},
		{Subject: "undecided", Versions: []Version{idle, young, young}},
		{Subject: "gone", Versions: []Version{deleted}},
	}}
	got := page.WhollyUnusedFor(time.Hour, now)
	if len(got.Subjects) != 1 || got.Subjects[0].Subject != "unused" || got.Undecided != 1 {
		t.Errorf("got %+v, want the subject unused and one undecided", got)
	}
}
