// Package backup puts backups into files and keeps a folder of them. What a
// backup holds is the business of package storage.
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

const draftSuffix = ".partial"

// Save writes what source yields to a file that only its owner can read, and
// replaces one of that name only if all of it is a sound backup.
func Save(path string, source io.Reader, progress storage.Progress) (storage.Summary, error) {
	dir := filepath.Dir(path)
	draft, err := os.CreateTemp(dir, "."+filepath.Base(path)+".*"+draftSuffix)
	if err != nil {
		return storage.Summary{}, err
	}
	defer os.Remove(draft.Name())
	about, err := Copy(draft, source, progress)
	if err == nil {
		err = draft.Sync()
	}
	if err = errors.Join(err, draft.Close()); err != nil {
		return about, err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return about, err
	}
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync() // Windows and some network file systems cannot.
		_ = folder.Close()
	}
	return about, nil
}

// Copy copies a backup and checks it on the way.
func Copy(to io.Writer, source io.Reader, progress storage.Progress) (storage.Summary, error) {
	out := &watchedWriter{Writer: to}
	about, err := storage.CheckBackup(io.TeeReader(source, out), progress)
	if out.err != nil {
		return about, out.err // A full disk is not the backup's fault.
	}
	return about, err
}

type watchedWriter struct {
	io.Writer
	err error
}

func (w *watchedWriter) Write(p []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.Writer.Write(p)
	}
	return n, w.err
}
