package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/google/uuid"
	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	fileName = "registry.db"
	// lockTimeout ends bbolt's wait for a file that another process has open.
	lockTimeout = 500 * time.Millisecond
)

// The file has five buckets. Every value but the format starts with a checksum.
const (
	metaBucket   = "meta"    // the format version and the registry's UUID
	stateBucket  = "state"   // records and indexes; its sequence is the revision
	pastBucket   = "past"    // entries that were replaced or removed
	blobBucket   = "blobs"   // by digest
	changeBucket = "changes" // by revision

	formatKey = "format"
	idKey     = "id"
)

func bucket(file *bolt.Tx, name string) *bolt.Bucket {
	b := file.Bucket([]byte(name))
	if b == nil {
		panic(damaged("the bucket %q is missing", name))
	}
	return b
}

// description is the registry's UUID and the latest revision, as read from a file.
type description struct {
	id       string
	revision uint64
}

// openFile opens the file in a folder for writing, and creates both if need be.
func openFile(dir string) (*bolt.DB, description, error) {
	path := filepath.Join(dir, fileName)
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		if err := restoringMark.check(dir); err != nil {
			return nil, description{}, err
		}
		// If the file exists by now, another process has just created it.
		err := createFile(dir, uuid.NewString(), nil)
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, description{}, err
		}
	}
	return openToWrite(path)
}

// openToWrite opens a file for writing, under an exclusive lock. It first checks the
// headers and the format read-only, so that a refused file is left untouched.
func openToWrite(path string) (*bolt.DB, description, error) {
	readOnly, _, err := openToRead(path)
	if err != nil {
		return nil, description{}, err
	}
	err = withPages(readOnly, (*pages).checkHead)
	err = errors.Join(err, readOnly.Close())
	if err != nil {
		return nil, description{}, err
	}
	db, err := openBolt(path, bolt.Options{InitialMmapSize: generousMapping(), FreelistType: bolt.FreelistMapType})
	if errors.Is(err, syscall.ENOMEM) { // The address space is limited.
		db, err = openBolt(path, bolt.Options{FreelistType: bolt.FreelistMapType})
	}
	if err != nil {
		return nil, description{}, err
	}
	db.AllocSize = 4 << 20 // The file grows in steps of this size.
	about, err := describe(db)
	if err == nil {
		// A process that was killed may have left its last commit in the page
		// cache only, and no answer may be based on a commit that is not on disk.
		err = db.Sync()
	}
	if err != nil {
		return nil, description{}, errors.Join(err, db.Close())
	}
	return db, about, nil
}

// openToRead opens a file of our format, and keeps any writer out of it.
func openToRead(path string) (*bolt.DB, description, error) {
	db, err := openBolt(path, bolt.Options{ReadOnly: true})
	if err != nil {
		return nil, description{}, err
	}
	about, err := describe(db)
	if err != nil {
		return nil, description{}, errors.Join(err, db.Close())
	}
	return db, about, nil
}

// inspect calls fn with the latest snapshot of a file that no store has open.
func inspect(db *bolt.DB, fn func(*Snapshot) error) error {
	return guard(func() error {
		return db.View(func(file *bolt.Tx) error { return fn(snapshotOf(file)) })
	})
}

// generousMapping is the size of the memory mapping. It is so large that bbolt never
// remaps, which would make the writer and every new reader wait for the slowest read. It
// is 0, bbolt's default, on 32-bit systems and on Windows, which would grow the file to
// that size.
func generousMapping() int {
	if runtime.GOOS == "windows" || math.MaxInt == math.MaxInt32 {
		return 0
	}
	return min(64<<30, math.MaxInt)
}

// openBolt opens a file that exists, and translates bbolt's errors into ours. It refuses
// an empty file, which bbolt would set up as a new database.
func openBolt(path string, options bolt.Options) (db *bolt.DB, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.Size() == 0 {
		return nil, fmt.Errorf("%w: it is empty", ErrDamaged)
	}
	var file *os.File
	options.Timeout = lockTimeout
	options.NoStatistics = true
	options.OpenFile = func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
		file, err = os.OpenFile(name, flag&^os.O_CREATE, mode)
		return file, err
	}
	err = guard(func() (err error) {
		db, err = bolt.Open(path, 0o600, &options)
		return err
	})
	if err != nil && file != nil {
		_ = file.Close() // A panic leaves it open, and so locked.
	}
	if err == nil && replaced(file) {
		// A compaction replaced the file while we waited for the lock. Writes to the
		// old file would be lost.
		return nil, errors.Join(ErrLocked, db.Close())
	}
	// An error that is not the operating system's is bbolt rejecting the content.
	_, fromSystem := errors.AsType[syscall.Errno](err)
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, ErrLocked
	case err != nil && !errors.Is(err, ErrDamaged) && !fromSystem:
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return db, err
}

// replaced reports whether an open file's path now leads to a different file.
func replaced(file *os.File) bool {
	opened, _ := file.Stat()
	named, _ := os.Stat(file.Name())
	return !os.SameFile(opened, named)
}

// describe reads a file's description, after checking its size and format version.
func describe(db *bolt.DB) (about description, err error) {
	info, err := os.Stat(db.Path())
	if err != nil {
		return about, err
	}
	err = guard(func() error {
		return db.View(func(file *bolt.Tx) error {
			if file.Size() > info.Size() {
				return fmt.Errorf("%w: it is cut short, with %d of %d bytes", ErrDamaged, info.Size(), file.Size())
			}
			switch format := formatOf(file); {
			case format > formatVersion:
				return fmt.Errorf("%w: its format is %d, and this release reads up to %d", ErrNewerFormat, format, formatVersion)
			case format == 0:
				return fmt.Errorf("%w: it has no format version", ErrDamaged)
			}
			id := unseal([]byte(idKey), bucket(file, metaBucket).Get([]byte(idKey)))
			about = description{id: string(id), revision: checkedRevision(file)}
			return nil
		})
	})
	return about, err
}

// checkedRevision returns the state's revision. That number has no checksum, so it is
// compared with the revision of the last change.
func checkedRevision(file *bolt.Tx) uint64 {
	snapshot := snapshotOf(file)
	after, _ := bucket(file, changeBucket).Cursor().Seek(revisionKey(snapshot.revision + 1))
	if after != nil || snapshot.header(snapshot.revision).Revision != snapshot.revision {
		panic(damaged("the history does not end at revision %d", snapshot.revision))
	}
	return snapshot.revision
}

// createFile builds a database under a temporary name, lets fill add to it, and only then
// gives it its final name, so that a crash leaves no half-made file. If the folder has a
// database, it fails with fs.ErrExist. fill may be nil.
func createFile(dir, id string, fill func(*bolt.DB) error) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	path := filepath.Join(dir, fileName)
	draft, err := draftFile(path, func(db *bolt.DB) error {
		if err := layOut(db, id); err != nil || fill == nil {
			return err
		}
		return fill(db)
	})
	if err != nil {
		return err
	}
	defer os.Remove(draft)
	return publish(draft, path)
}

const draftSuffix = ".tmp"

// unsynced holds the options for a draft or scratch file. Such a file is thrown away after
// a crash, so its commits need no sync.
var unsynced = bolt.Options{NoSync: true, NoGrowSync: true, FreelistType: bolt.FreelistMapType}

// draftFile builds a database beside path, syncs it once, and returns its name.
func draftFile(path string, fill func(*bolt.DB) error) (string, error) {
	draft := path + "." + uuid.NewString() + draftSuffix
	db, err := bolt.Open(draft, 0o600, &unsynced)
	if err == nil {
		err = guard(func() error { return fill(db) })
		if err == nil {
			err = db.Sync()
		}
		err = errors.Join(err, db.Close())
	}
	if err != nil {
		_ = os.Remove(draft)
		return "", err
	}
	return draft, nil
}

// layOut creates the buckets of a new file, and stores its format version and UUID.
func layOut(db *bolt.DB, id string) error {
	return db.Update(func(file *bolt.Tx) error {
		for _, name := range []string{metaBucket, stateBucket, pastBucket, blobBucket, changeBucket} {
			if _, err := file.CreateBucket([]byte(name)); err != nil {
				return err
			}
		}
		if err := putFormat(file, firstFormat); err != nil {
			return err
		}
		return putID(file, id)
	})
}

// putID stores the registry's UUID.
func putID(file *bolt.Tx, id string) error {
	key := []byte(idKey)
	value := append(unsealed(len(id)), id...)
	return bucket(file, metaBucket).Put(key, seal(key, value))
}

// publish durably gives a finished draft its final name. It uses a hard link, because a
// rename would replace a file that has that name already.
func publish(draft, path string) error {
	err := os.Link(draft, path)
	if err != nil && !errors.Is(err, fs.ErrExist) { // Some file systems have no links.
		if _, err = os.Lstat(path); err == nil {
			return fs.ErrExist
		}
		err = os.Rename(draft, path)
	}
	if err != nil {
		return err
	}
	dir := filepath.Dir(path)
	if err := syncDir(dir); err != nil {
		return err
	}
	_ = syncDir(filepath.Dir(dir)) // The folder may be new too, but its parent need not be readable.
	return nil
}

func syncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil // It cannot sync a folder, and journals the name anyway.
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
