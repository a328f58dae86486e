package observed

import (
	"context"
	"time"
)

// Backend stores rows by key. It knows nothing of tables, merging or bounds.
type Backend interface {
	// Read lists the rows whose keys start with any of the prefixes, as of one moment.
	Read(ctx context.Context, prefixes []string) ([]Row, error)
	// Update calls fn once and stores all the rows that it returns, or none. A row without
	// a value is deleted. No other update runs meanwhile, on any node.
	Update(ctx context.Context, fn func(Tx) ([]Row, error)) error
	// Shared reports whether other nodes use the same rows.
	Shared() bool
	Close() error
}

// Tx reads the rows as they are before an update.
type Tx interface {
	Read(prefixes []string) ([]Row, error)
	// List is Read without the values.
	List(prefixes []string) ([]Row, error)
	// Now is the time on a clock that all nodes share.
	Now() time.Time
}

// Row is one stored value.
type Row struct {
	// Key is at most [MaxKeyBytes] long, and need not be text.
	Key string
	// Noted is when the value was last added to, in Unix microseconds.
	Noted int64
	Value []byte
	// Size is the length of the value. A backend sets it when it reads or lists.
	Size int
}

// MaxKeyBytes bounds the key of a row.
const MaxKeyBytes = 64

// rowOverhead is roughly what a backend needs for a row beside its key and its value.
const rowOverhead = 48

// cost is what a row counts towards [Spec.MaxBytes].
func (r Row) cost() int { return rowOverhead + len(r.Key) + r.Size }
