package storage

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
)

var (
	// ErrLocked means that another process has the file open.
	ErrLocked = errors.New("the data folder is in use by another process")
	// ErrDamaged means that the file is empty, cut short or altered.
	ErrDamaged = errors.New("the database file is damaged")
	// ErrBadBackup means that a backup is cut short or altered, or is not a backup.
	ErrBadBackup = errors.New("the backup cannot be used")
	// ErrNewerFormat means that a later release wrote the file.
	ErrNewerFormat = errors.New("the data was written by a newer release")
	// ErrWritesStopped means that a commit failed, this one or an earlier one.
	ErrWritesStopped = errors.New("writes are stopped after a failed commit")
	// ErrBusy means that the queue of writes is full. Nothing was written.
	ErrBusy = errors.New("too many writes are waiting")
	// ErrClosed means that the store has been closed.
	ErrClosed = errors.New("the store is closed")
	// ErrRehearse is for a write's function to return when [Tx.InWriter] is true and
	// expensive work is left. The write then starts over in the caller's goroutine, where
	// that work delays no other write.
	ErrRehearse = errors.New("the write must be rehearsed again")
)

// damage is the value that reading code panics with when it finds corrupt data. guard
// turns it into ErrDamaged, so that a Snapshot's methods need no error results.
type damage struct{ what string }

func damaged(format string, args ...any) damage {
	return damage{what: fmt.Sprintf(format, args...)}
}

// guard runs fn and turns the three ways in which a bad file shows into
// ErrDamaged: our own checks, a fault on the mapped file, and a panic in bbolt.
func guard(fn func() error) (err error) {
	previous := debug.SetPanicOnFault(true)
	defer debug.SetPanicOnFault(previous)
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case damage:
			err = fmt.Errorf("%w: %s", ErrDamaged, cause.what)
		case interface{ Addr() uintptr }: // The runtime's error for a memory fault.
			err = fmt.Errorf("%w: a page lies outside the file", ErrDamaged)
		default:
			if !panickedInBolt() {
				panic(cause)
			}
			err = fmt.Errorf("%w: %v", ErrDamaged, cause)
		}
	}()
	return fn()
}

// panickedInBolt reports whether bbolt raised the current panic, which it did if the
// innermost frame outside the standard library is bbolt's. It must be called directly from
// guard's deferred function.
func panickedInBolt() bool {
	const ownFrames = 3 // runtime.Callers, this function and the deferred one
	var callers [32]uintptr
	n := runtime.Callers(ownFrames, callers[:])
	frames := runtime.CallersFrames(callers[:n])
	for {
		frame, more := frames.Next()
		// Import paths outside the standard library start with a host name.
		host, _, hasPath := strings.Cut(frame.Function, "/")
		outsideStdlib := hasPath && strings.Contains(host, ".")
		if outsideStdlib || !more {
			return strings.HasPrefix(frame.Function, "go.etcd.io/bbolt")
		}
	}
}
