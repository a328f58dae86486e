package storage

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	bolt "go.etcd.io/bbolt"
)

// Compact rewrites the database in a folder that no store has open, and returns
// its size before and after. The new file has no free pages, and so none of the
// bytes of erased blobs. The old one is verified first, and replaced in one step.
func Compact(ctx context.Context, dir string, progress Progress) (before, after int64, err error) {
	path, err := filepath.EvalSymlinks(filepath.Join(dir, fileName))
	if err != nil {
		return 0, 0, err
	}
	// Nothing is written to the old file. Opening it this way takes the exclusive lock.
	db, about, err := openToWrite(path)
	if err != nil {
		return 0, 0, err
	}
	defer db.Close()
	if _, err := verify(ctx, db, about.id, progress); err != nil {
		return 0, 0, err
	}
	removeDrafts(path)
	const bytesPerTransaction = 32 << 20
	draft, err := draftFile(path, func(compacted *bolt.DB) error {
		return bolt.Compact(compacted, db, bytesPerTransaction)
	})
	if err != nil {
		return 0, 0, err
	}
	defer os.Remove(draft)
	old, oldErr := os.Stat(path)
	compacted, denseErr := os.Stat(draft)
	if err := errors.Join(oldErr, denseErr, ctx.Err()); err != nil {
		return 0, 0, err
	}
	if err := errors.Join(copyOwner(draft, old), os.Chmod(draft, old.Mode())); err != nil {
		return 0, 0, err
	}
	if runtime.GOOS == "windows" {
		// Windows cannot rename over an open file. Giving up the lock is safe: if
		// another process opens the file now, the rename fails.
		_ = db.Close()
	}
	if err := os.Rename(draft, path); err != nil {
		return 0, 0, err
	}
	return old.Size(), compacted.Size(), syncDir(filepath.Dir(path))
}

// removeDrafts removes what a killed restore or compaction has left beside a
// file, since it may hold erased blobs.
func removeDrafts(path string) {
	dir, name := filepath.Split(path)
	entries, _ := os.ReadDir(filepath.Clean(dir))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), name+".") && strings.HasSuffix(entry.Name(), draftSuffix) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
