package backup

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/storage"
)

func newKeeper(t *testing.T, failures *int) *Keeper {
	t.Helper()
	store, err := storage.Open(t.TempDir(), storage.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	return &Keeper{Store: store, Log: slog.New(slog.DiscardHandler), OnFailure: func() { *failures++ }}
}

func rotateFor(t *testing.T, k *Keeper, r Rotation, d time.Duration) {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	defer cancel()
	k.Rotate(ctx, r)
}

func TestRotationKeepsItsOwnNewestAndItsSchedule(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var failures int
		k, r, began := newKeeper(t, &failures), Rotation{Dir: t.TempDir(), Every: time.Hour, Keep: 2}, time.Now()
		foreign := filepath.Join(r.Dir, Name("another registry", began.Add(-time.Hour)))
		if err := os.WriteFile(foreign, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		rotateFor(t, k, r, 150*time.Minute)
		restarted := &Keeper{Store: k.Store, Log: k.Log, OnFailure: k.OnFailure}
		rotateFor(t, restarted, r, 10*time.Minute)
		if last, _ := restarted.Last(); last.Sub(began) != 2*time.Hour {
			t.Errorf("after a restart, the last backup is that of %v", last.Sub(began))
		}
		rotateFor(t, restarted, r, 30*time.Minute)
		entries, _ := os.ReadDir(r.Dir)
		if kept := k.list(r.Dir); len(entries) != 3 || len(kept) != 2 || kept[1].Sub(began) != 3*time.Hour || failures > 0 {
			t.Errorf("the folder holds %v after %d failures", entries, failures)
		}

		r.Dir = filepath.Join(r.Dir, "unmounted")
		if rotateFor(t, k, r, 150*time.Second); failures != 3 {
			t.Errorf("%d failures, want one a minute", failures)
		}
	})
}

func TestSpoolFallsBackAndSaveKeepsTheOldFileFromABrokenOne(t *testing.T) {
	var failures int
	k, dir, whole := newKeeper(t, &failures), t.TempDir(), new(bytes.Buffer)
	missing, path := filepath.Join(dir, "missing"), filepath.Join(dir, "x.backup")
	save := func(_ storage.Summary, _ int64, content io.Reader) error {
		_, err := Save(path, io.TeeReader(content, whole), nil)
		return err
	}
	if err := k.Spool(t.Context(), []string{missing}, save); !errors.Is(err, errcode.Unavailable) || failures != 1 {
		t.Errorf("with no room, got %v", err)
	}
	if err := k.Spool(t.Context(), []string{missing, dir}, save); err != nil {
		t.Fatal(err)
	}
	if _, err := Save(path, bytes.NewReader(whole.Bytes()[:whole.Len()-1]), nil); !errors.Is(err, storage.ErrBadBackup) {
		t.Errorf("a download that is cut short gives %v", err)
	}
	entries, _ := os.ReadDir(dir)
	if kept, _ := os.ReadFile(path); len(entries) != 1 || !bytes.Equal(kept, whole.Bytes()) {
		t.Errorf("the folder holds %v", entries)
	}
}
