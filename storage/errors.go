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
	// ErrBadBackup means that a backup is cut short or altered, or is none.
	ErrBadBackup = errors.New("the backup cannot be used")
	// ErrNewerFormat means that a later release wrote the file.
	ErrNewerFormat = errors.New("the data was written by a newer release")
	// ErrWritesStopped means that a commit failed, this one or an earlier one.
	ErrWritesStopped = errors.New("writes are stopped after a failed commit")
	// ErrBusy means that the queue of writes is full. Nothing was written.
	ErrBusy = errors.New("too many writes are waiting")
	// ErrClosed means that the store has been closed.
	ErrClosed = errors.New("the store is closed")
	// ErrRehearse is for a write's function to return when [Tx.InWriter] is
	// true and expensive work is left. The write then starts over.
	ErrRehearse = errors.New("the write must be rehearsed again")
)

// damage is the panic value that unwinds a transaction on bad data.
type damage struct{ what string }

func damaged(format string, args ...any) damage {
	return damage{fmt.Sprintf(format, args...)}
}

// guard runs fn and turns the three ways in which a bad file shows into
// ErrDamaged: our own checks, a fault on the mapped file, and a panic in bbolt.
func guard(fn func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case damage:
			err = fmt.Errorf("%w: %s", ErrDamaged, cause.what)
		case interface{ Addr() uintptr }:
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

// panickedInBolt reports, inside a deferred call, whether bbolt raised the panic.
func panickedInBolt() bool {
	var callers [32]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for {
		frame, more := frames.Next()
		if !more || strings.Contains(strings.SplitN(frame.Function, "/", 2)[0], ".") && strings.Contains(frame.Function, "/") {
			return strings.HasPrefix(frame.Function, "go.etcd.io/bbolt")
		}
	}
}
