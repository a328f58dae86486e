// Package backup puts backups into files and keeps a directory of them. Package
// storage defines what a backup holds.
//
// A file gets its name only once it is whole, checked and on disk, so whatever
// has a backup's name can be restored.
package backup

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/schemaregistry/schema-registry/storage"
)

// draftSuffix ends the name of a file that is still being written.
const draftSuffix = ".partial"

// Save writes a backup to a file that only its owner can read. An existing file is
// replaced only once the new one has been checked and synced to disk.
func Save(path string, source io.Reader, progress storage.Progress) (storage.Summary, error) {
	dir := filepath.Dir(path)
	draft, err := os.CreateTemp(dir, "."+filepath.Base(path)+".*"+draftSuffix)
	if err != nil {
		return storage.Summary{}, err
	}
	defer os.Remove(draft.Name())
	summary, err := Copy(draft, source, progress)
	if err == nil {
		err = draft.Sync()
	}
	if err = errors.Join(err, draft.Close()); err != nil {
		return summary, err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return summary, err
	}
	syncDirectory(dir)
	return summary, nil
}

// syncDirectory makes a rename survive a power failure. It ignores errors, since
// Windows and some network file systems cannot sync a directory.
func syncDirectory(path string) {
	dir, err := os.Open(path)
	if err != nil {
		return
	}
	_ = dir.Sync()
	_ = dir.Close()
}

// Copy copies a backup and checks it on the way.
func Copy(to io.Writer, source io.Reader, progress storage.Progress) (storage.Summary, error) {
	out := &recordingWriter{Writer: to}
	summary, err := storage.CheckBackup(io.TeeReader(source, out), progress)
	if out.err != nil {
		// Report a full disk as such, and not as a damaged backup.
		return summary, out.err
	}
	return summary, err
}

// recordingWriter keeps the first error of its writer, and writes nothing after it.
type recordingWriter struct {
	io.Writer
	err error
}

func (w *recordingWriter) Write(p []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.Writer.Write(p)
	}
	return n, w.err
}
