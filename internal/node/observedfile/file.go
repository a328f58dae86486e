// Package observedfile keeps the observations of a registry without a cluster in a bbolt
// file beside its database. A file that is missing or damaged is replaced by an empty one.
package observedfile

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/schemaregistry/schema-registry/internal/registry/observed"
)

// Name is the file's name in the data folder.
const Name = "observations.db"

// A value in the bucket is: CRC-32C of the key and the rest | time noted | the row's value
const (
	checksumBytes = 4
	headerBytes   = checksumBytes + 8
)

var (
	bucketName = []byte("rows")
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	errDamaged = errors.New("the file of observations is damaged")
)

// File is an [observed.Backend].
type File struct {
	path string
	log  *slog.Logger
	// updating makes updates take turns.
	updating sync.Mutex

	mu     sync.Mutex // guards the rest
	db     *bolt.DB   // nil until the first use, and after damage
	closed bool
}

// New returns the file of a data folder. It is opened on first use, so that no fault of it stops a start.
func New(dir string, log *slog.Logger) *File {
	return &File{path: filepath.Join(dir, Name), log: log}
}

// Shared implements [observed.Backend].
func (*File) Shared() bool { return false }

// Close implements [observed.Backend].
func (f *File) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	if f.db == nil {
		return nil
	}
	return f.db.Close()
}

// Read implements [observed.Backend].
func (f *File) Read(_ context.Context, prefixes []string) (rows []observed.Row, err error) {
	read := func(db *bolt.DB) error {
		rows, err = reader{db: db}.Read(prefixes)
		return err
	}
	err = f.use(read)
	if errors.Is(err, errDamaged) {
		err = f.use(read) // The file has been replaced.
	}
	return rows, err
}

// Update implements [observed.Backend].
func (f *File) Update(_ context.Context, fn func(observed.Tx) ([]observed.Row, error)) error {
	f.updating.Lock()
	defer f.updating.Unlock()
	return f.use(func(db *bolt.DB) error {
		rows, err := fn(reader{db: db})
		if err != nil || len(rows) == 0 {
			return err
		}
		// In any other order, bbolt takes quadratic time over a large update.
		slices.SortFunc(rows, func(a, b observed.Row) int { return strings.Compare(a.Key, b.Key) })
		return guard(func() error {
			return db.Update(func(tx *bolt.Tx) error { return write(tx, rows) })
		})
	})
}

// use calls fn with the open file, and discards the file if fn finds it damaged.
func (f *File) use(fn func(*bolt.DB) error) error {
	db, err := f.open()
	if err != nil {
		return err
	}
	err = fn(db)
	if !errors.Is(err, errDamaged) {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.db == db {
		f.db = nil
		go db.Close() // After a panic, bbolt may hold a lock that Close would wait for.
		f.discard(err)
	}
	return err
}

func (f *File) open() (*bolt.DB, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return nil, fs.ErrClosed
	}
	if f.db != nil {
		return f.db, nil
	}
	open := func() (err error) {
		f.db, err = bolt.Open(f.path, 0o600, &bolt.Options{Timeout: time.Second})
		return err
	}
	err := guard(open)
	// A full disk, a lack of permission or another process's lock says nothing about the content.
	_, fromSystem := errors.AsType[syscall.Errno](err)
	if err != nil && !fromSystem && !errors.Is(err, bolterrors.ErrTimeout) {
		f.discard(err)
		err = guard(open)
	}
	return f.db, err
}

func (f *File) discard(cause error) {
	f.log.Warn("replacing the file of observations, so usage is counted from now", "path", f.path, "error", cause)
	_ = os.Remove(f.path) // If it stays, the next use finds the damage again.
}

// guard turns a panic in bbolt, or a fault on the mapped file, into errDamaged.
func guard(fn func() error) (err error) {
	previous := debug.SetPanicOnFault(true)
	defer debug.SetPanicOnFault(previous)
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errDamaged, cause)
		}
	}()
	return fn()
}

func write(tx *bolt.Tx, rows []observed.Row) error {
	bucket, err := tx.CreateBucketIfNotExists(bucketName)
	if err != nil {
		return err
	}
	for _, row := range rows {
		key := []byte(row.Key)
		if row.Value == nil {
			err = bucket.Delete(key)
		} else {
			err = bucket.Put(key, seal(key, row))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func seal(key []byte, row observed.Row) []byte {
	sealed := make([]byte, checksumBytes, headerBytes+len(row.Value))
	sealed = binary.BigEndian.AppendUint64(sealed, uint64(row.Noted))
	sealed = append(sealed, row.Value...)
	binary.BigEndian.PutUint32(sealed, checksum(key, sealed))
	return sealed
}

func checksum(key, sealed []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, sealed[checksumBytes:])
}

// reader is an [observed.Tx]. It needs no transaction of its own, since updates take turns.
type reader struct{ db *bolt.DB }

func (reader) Now() time.Time { return time.Now() }

func (r reader) Read(prefixes []string) ([]observed.Row, error) { return r.scan(prefixes, bytes.Clone) }

func (r reader) List(prefixes []string) ([]observed.Row, error) {
	return r.scan(prefixes, func([]byte) []byte { return nil })
}

// scan lists rows. keep returns what a row gets of a value, whose bytes are valid only during the call.
func (r reader) scan(prefixes []string, keep func(value []byte) []byte) (rows []observed.Row, err error) {
	collect := func(tx *bolt.Tx) error {
		bucket := tx.Bucket(bucketName)
		if bucket == nil {
			return nil
		}
		cursor := bucket.Cursor()
		for _, text := range prefixes {
			prefix := []byte(text)
			for key, sealed := cursor.Seek(prefix); bytes.HasPrefix(key, prefix); key, sealed = cursor.Next() {
				if len(sealed) < headerBytes || binary.BigEndian.Uint32(sealed) != checksum(key, sealed) {
					return fmt.Errorf("%w: a checksum is wrong", errDamaged)
				}
				rows = append(rows, observed.Row{
					Key:   string(key),
					Noted: int64(binary.BigEndian.Uint64(sealed[checksumBytes:])),
					Value: keep(sealed[headerBytes:]),
					Size:  len(sealed) - headerBytes,
				})
			}
		}
		return nil
	}
	err = guard(func() error { return r.db.View(collect) })
	return rows, err
}
