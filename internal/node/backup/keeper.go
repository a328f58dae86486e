package backup

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/storage"
)

// Keeper makes the backups of one store, and knows when it last did.
type Keeper struct {
	Store *storage.Store
	Log   *slog.Logger
	// OnFailure is called for each backup that could not be written.
	OnFailure func()

	// spooling lets only one backup be written to a temporary file at a time.
	spooling sync.Mutex
	// last is the time of the newest known backup in Unix milliseconds, or 0.
	last atomic.Int64
}

// Last is when the newest known backup was made, if one is known.
func (k *Keeper) Last() (time.Time, bool) {
	last := k.last.Load()
	return time.UnixMilli(last), last != 0
}

func (k *Keeper) recordSuccess(at time.Time) {
	k.last.Store(max(k.last.Load(), at.UnixMilli()))
}

// Spool writes a backup to a temporary file in the first of some directories that has
// room, and lets send read it from there. That way a slow download does not keep a
// transaction of the store open.
func (k *Keeper) Spool(
	ctx context.Context, dirs []string, send func(summary storage.Summary, size int64, content io.Reader) error,
) error {
	var failures error
	for _, dir := range dirs {
		file, err := os.CreateTemp(dir, "registry-*"+draftSuffix)
		if err != nil {
			failures = errors.Join(failures, err)
			continue
		}
		// On Unix an open file can be removed, and then not even a crash leaves it behind.
		_ = os.Remove(file.Name())
		summary, size, err := k.writeTo(ctx, file)
		if _, diskFailed := errors.AsType[*os.PathError](err); diskFailed {
			failures = errors.Join(failures, err)
			discard(file)
			continue
		}
		if err == nil {
			err = send(summary, size, io.NewSectionReader(file, 0, size))
		}
		discard(file)
		if err == nil {
			k.recordSuccess(summary.Time)
		}
		return err
	}
	k.recordFailure(failures)
	return errcode.Unavailable.Errorf(
		"The registry has no room to prepare a backup; its log says why. Free space in its data folder or its TMPDIR.")
}

// discard closes a temporary file, and removes it if that was not possible while it was open.
func discard(file *os.File) {
	_ = file.Close()
	_ = os.Remove(file.Name())
}

// writeTo writes a backup to a file, and returns its summary and its size.
func (k *Keeper) writeTo(ctx context.Context, file *os.File) (storage.Summary, int64, error) {
	k.spooling.Lock()
	defer k.spooling.Unlock()
	summary, err := k.Store.Backup(ctx, file)
	if err != nil {
		return summary, 0, err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	return summary, size, err
}

func (k *Keeper) recordFailure(err error) {
	k.Log.Error("a backup failed", "error", err)
	k.OnFailure()
}
