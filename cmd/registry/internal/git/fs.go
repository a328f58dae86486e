package git

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
	"time"
)

// maxLinks is how many links one path may pass, which ends a loop of links.
const maxLinks = 8

var (
	errEscapes  = errors.New("path escapes from parent")
	errLinkLoop = errors.New("too many levels of symbolic links")
)

// entry is a file, link or directory. It implements [fs.FileInfo].
type entry struct {
	name string
	mode fs.FileMode
	// object and size are those of the blob of a file or link.
	object   string
	size     int64
	children []fs.DirEntry
}

func (e *entry) Name() string       { return e.name }
func (e *entry) Size() int64        { return e.size }
func (e *entry) Mode() fs.FileMode  { return e.mode }
func (e *entry) ModTime() time.Time { return time.Time{} }
func (e *entry) IsDir() bool        { return e.mode.IsDir() }
func (e *entry) Sys() any           { return nil }

// add puts an entry at a path, and makes the directories above it.
func (r *Revision) add(name string, e *entry) {
	dir := path.Dir(name)
	if r.entries[dir] == nil {
		r.add(dir, &entry{mode: fs.ModeDir})
	}
	e.name = path.Base(name)
	r.entries[name] = e
	r.entries[dir].children = append(r.entries[dir].children, fs.FileInfoToDirEntry(e))
}

// find returns the entry at a path, after following the links on the way.
func (r *Revision) find(name string, links int) (*entry, error) {
	if links > maxLinks {
		return nil, errLinkLoop
	}
	at := "."
	steps := strings.Split(name, "/")
	for i, step := range steps {
		at = path.Join(at, step)
		e := r.entries[at]
		if e == nil {
			return nil, fs.ErrNotExist
		}
		if e.mode != fs.ModeSymlink {
			continue
		}
		target, err := r.blob(e)
		if err != nil {
			return nil, err
		}
		next := path.Join(path.Dir(at), string(target), path.Join(steps[i+1:]...))
		if path.IsAbs(string(target)) || !fs.ValidPath(next) {
			return nil, errEscapes
		}
		return r.find(next, links+1)
	}
	return r.entries[at], nil
}

// Open implements [fs.FS].
func (r *Revision) Open(name string) (fs.File, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	e, err := r.find(name, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return &file{revision: r, entry: e, unlisted: e.children}, nil
}

// file is an open entry. It implements [fs.ReadDirFile].
type file struct {
	revision *Revision
	entry    *entry
	// contents is nil until the first read.
	contents *bytes.Reader
	unlisted []fs.DirEntry
}

func (f *file) Stat() (fs.FileInfo, error) { return f.entry, nil }
func (f *file) Close() error               { return nil }

func (f *file) Read(p []byte) (int, error) {
	if f.entry.IsDir() {
		return 0, &fs.PathError{Op: "read", Path: f.entry.name, Err: errors.New("is a directory")}
	}
	if f.contents == nil {
		data, err := f.revision.blob(f.entry)
		if err != nil {
			return 0, &fs.PathError{Op: "read", Path: f.entry.name, Err: err}
		}
		f.contents = bytes.NewReader(data)
	}
	return f.contents.Read(p)
}

func (f *file) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(f.unlisted) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.unlisted) {
		n = len(f.unlisted)
	}
	listed := append([]fs.DirEntry(nil), f.unlisted[:n]...)
	f.unlisted = f.unlisted[n:]
	return listed, nil
}
