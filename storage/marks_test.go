package storage

import (
	"context"
	"errors"
	"testing"
)

func TestAnInterruptedRestoreBeginsNoEmptyRegistry(t *testing.T) {
	backup, dir := saved(t, backupOf(t, populated(t, 3))), t.TempDir()
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Restore(interrupted, backup, dir, RestoreOptions{}); !errors.Is(err, context.Canceled) {
		t.Fatalf("the restore gave %v", err)
	}
	if _, err := Open(dir, Options{}); !errors.Is(err, ErrUnfinishedRestore) {
		t.Fatalf("opening gave %v", err)
	}
	must(Restore(t.Context(), backup, dir, RestoreOptions{}))
	open(t, dir, Options{})
}
