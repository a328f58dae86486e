package backup

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const (
	nameSuffix = ".backup"
	timeLayout = "20060102T150405.000Z"
	// retryAfter is the longest wait after a backup has failed.
	retryAfter = time.Minute
	// abandonedAfter is how long a draft must be untouched before it is removed.
	abandonedAfter = time.Hour
)

// Rotation says where backups are written, how often, and how many are kept.
type Rotation struct {
	Dir   string
	Every time.Duration
	Keep  int
}

// Name is the usual name of a backup. It holds part of the registry's UUID, so
// that a registry that starts empty by mistake does not delete the backups of the real one.
func Name(id string, at time.Time) string {
	return namePrefix(id) + at.UTC().Format(timeLayout) + nameSuffix
}

func namePrefix(id string) string { return "registry-" + id[:min(8, len(id))] + "-" }

// Rotate writes backups and deletes old ones until ctx ends. The schedule follows from
// the newest backup in the directory, so restarts neither skip a backup nor add one.
func (k *Keeper) Rotate(ctx context.Context, r Rotation) {
	var wait time.Duration
	if kept := k.list(r.Dir); len(kept) > 0 {
		newest := kept[len(kept)-1]
		k.recordSuccess(newest)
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
			k.recordFailure(err)
			wait = min(wait, retryAfter)
		}
	}
}

// rotateOnce writes one backup, and deletes old ones only if that has worked.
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
	summary, err := Save(path, source, nil)
	_ = source.Close() // This stops the writer if Save gave up early.
	writer.Wait()
	if err != nil {
		return err
	}
	k.recordSuccess(summary.Time)
	k.Log.Info("backed up", "file", path, "revision", summary.Revision)
	k.removeOld(r, now)
	return nil
}

// removeOld deletes all but the newest r.Keep backups. now is the time of the one just written.
func (k *Keeper) removeOld(r Rotation, now time.Time) {
	kept := k.list(r.Dir)
	surplus := max(len(kept)-r.Keep, 0)
	for _, old := range kept[:surplus] {
		if !old.Before(now) {
			// The clock has been set back, so the backup just written sorts among the old ones.
			break
		}
		if err := os.Remove(filepath.Join(r.Dir, Name(k.Store.ID(), old))); err != nil {
			k.Log.Warn("an old backup stays", "error", err)
		}
	}
}

// list gives the times of this registry's backups in a directory, oldest first.
func (k *Keeper) list(dir string) (times []time.Time) {
	entries, _ := os.ReadDir(dir) // If it cannot be read, writing to it will say why.
	for _, entry := range entries {
		stamp := strings.TrimPrefix(entry.Name(), namePrefix(k.Store.ID()))
		stamp = strings.TrimSuffix(stamp, nameSuffix)
		at, err := time.Parse(timeLayout, stamp)
		if err == nil && entry.Name() == Name(k.Store.ID(), at) {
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
		isOurs := strings.HasPrefix(entry.Name(), "."+namePrefix(k.Store.ID()))
		isDraft := strings.HasSuffix(entry.Name(), draftSuffix)
		if !isOurs || !isDraft {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(filepath.Join(r.Dir, entry.Name()))
		}
	}
}
