package backup

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/storage"
)

const (
	nameSuffix = ".backup"
	timeLayout = "20060102T150405.000Z"
	// retryAfter is the longest wait after a backup has failed.
	retryAfter = time.Minute
)

// Keeper makes the backups of one store, and knows when it last did.
type Keeper struct {
	Store *storage.Store
	Log   *slog.Logger
	// OnFailure is called for each backup that could not be written.
	OnFailure func()

	spooling sync.Mutex
	last     atomic.Int64 // in Unix milliseconds
}

// Last is when the newest known backup was made, if one is known.
func (k *Keeper) Last() (time.Time, bool) {
	last := k.last.Load()
	return time.UnixMilli(last), last != 0
}

func (k *Keeper) made(at time.Time) { k.last.Store(max(k.last.Load(), at.UnixMilli())) }

// Spool writes a backup into the first of some folders that has room for it, and
// lets send read it from there. So no snapshot waits for a socket.
func (k *Keeper) Spool(ctx context.Context, dirs []string, send func(about storage.Summary, size int64, content io.Reader) error) error {
	var failures error
	for _, dir := range dirs {
		file, err := os.CreateTemp(dir, "registry-*"+draftSuffix)
		if err != nil {
			failures = errors.Join(failures, err)
			continue
		}
		_ = os.Remove(file.Name()) // Where an open file can lose its name, not even a crash leaves it behind.
		discard := func() { _, _ = file.Close(), os.Remove(file.Name()) }
		about, size, err := k.spool(ctx, file)
		if _, fromDisk := errors.AsType[*os.PathError](err); fromDisk {
			failures = errors.Join(failures, err)
			discard()
			continue
		}
		if err == nil {
			err = send(about, size, io.NewSectionReader(file, 0, size))
		}
		if discard(); err == nil {
			k.made(about.Time)
		}
		return err
	}
	k.fail(failures)
	return errcode.Unavailable.Errorf("The registry has no room to prepare a backup; its log says why. Free space in its data folder or its TMPDIR.")
}

func (k *Keeper) spool(ctx context.Context, file *os.File) (storage.Summary, int64, error) {
	k.spooling.Lock()
	defer k.spooling.Unlock()
	about, err := k.Store.Backup(ctx, file)
	if err != nil {
		return about, 0, err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	return about, size, err
}

func (k *Keeper) fail(err error) {
	k.Log.Error("a backup failed", "error", err)
	k.OnFailure()
}

// Rotation says how a folder of backups is kept.
type Rotation struct {
	Dir   string
	Every time.Duration
	Keep  int
}

// Name is the usual name of a backup. It holds part of the registry's UUID, so
// that a registry that starts empty by mistake rotates no good backup away.
func Name(id string, at time.Time) string {
	return namePrefix(id) + at.UTC().Format(timeLayout) + nameSuffix
}

func namePrefix(id string) string { return "registry-" + id[:min(8, len(id))] + "-" }

// Rotate keeps the folder until ctx ends. The schedule follows from the newest
// backup there, so restarts neither skip a backup nor add one.
func (k *Keeper) Rotate(ctx context.Context, r Rotation) {
	var wait time.Duration
	if kept := k.list(r.Dir); len(kept) > 0 {
		newest := kept[len(kept)-1]
		k.made(newest)
		wait = min(time.Until(newest.Add(r.Every)), r.Every)
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		wait = r.Every
		if err := k.rotateOnce(ctx, r); err != nil && ctx.Err() == nil {
			k.fail(err)
			wait = min(wait, retryAfter)
		}
	}
}

func (k *Keeper) rotateOnce(ctx context.Context, r Rotation) error {
	k.removeDrafts(r)
	now := time.Now().Truncate(time.Millisecond)
	path := filepath.Join(r.Dir, Name(k.Store.ID(), now))
	source, sink := io.Pipe()
	var writer sync.WaitGroup
	writer.Go(func() {
		_, err := k.Store.Backup(ctx, sink)
		sink.CloseWithError(err)
	})
	about, err := Save(path, source, nil)
	_ = source.Close()
	if writer.Wait(); err != nil {
		return err
	}
	k.made(about.Time)
	k.Log.Info("backed up", "file", path, "revision", about.Revision)
	kept := k.list(r.Dir)
	for _, old := range kept[:max(len(kept)-r.Keep, 0)] {
		if !old.Before(now) { // The clock has been set back.
			break
		}
		if err := os.Remove(filepath.Join(r.Dir, Name(k.Store.ID(), old))); err != nil {
			k.Log.Warn("an old backup stays", "error", err)
		}
	}
	return nil
}

// list gives the times of this registry's backups in a folder, oldest first.
func (k *Keeper) list(dir string) (times []time.Time) {
	entries, _ := os.ReadDir(dir) // If it cannot be read, writing to it will say why.
	for _, entry := range entries {
		stamp := strings.TrimSuffix(strings.TrimPrefix(entry.Name(), namePrefix(k.Store.ID())), nameSuffix)
		if at, err := time.Parse(timeLayout, stamp); err == nil && entry.Name() == Name(k.Store.ID(), at) {
			times = append(times, at)
		}
	}
	return times
}

// removeDrafts removes what a crash has left half written. A recent draft may be
// that of another node of the same registry.
func (k *Keeper) removeDrafts(r Rotation) {
	entries, _ := os.ReadDir(r.Dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), "."+namePrefix(k.Store.ID())) || !strings.HasSuffix(entry.Name(), draftSuffix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(filepath.Join(r.Dir, entry.Name()))
		}
	}
}
