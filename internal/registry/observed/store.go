package observed

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/storage"
)

const (
	// flushInterval is how much a crash can lose, and how far a node lags behind the others'
	// observations, apart from what a [Collector] holds back.
	flushInterval = 2 * time.Second
	// lastFlushTimeout keeps a database that hangs from delaying a shutdown. It leaves time
	// to wait for the flushes of other nodes that stop at the same moment.
	lastFlushTimeout = 5 * time.Second
)

// Config is what a store is made of. Only the backend is required.
type Config struct {
	Backend Backend
	Log     *slog.Logger
	// Writable, unless it is nil, is asked before each update. A node uses it to stay
	// out of a database whose log it does not follow.
	Writable func(context.Context) error
	// LeaseTime is how long a job waits for a node that has died; 15 seconds by default.
	LeaseTime time.Duration
}

// Store holds the tables of one node. It is safe for concurrent use.
type Store struct {
	config Config
	// node tells this process from the others that want a lease.
	node string
	// hurry asks for a flush before its time.
	hurry chan struct{}

	// flushing is locked while values move from memory to the backend. Reads share it, so
	// that they see each value exactly once. It also guards the two lists.
	flushing   sync.RWMutex
	tables     []flusher
	collectors []Collector
}

// flusher is a [Table] of any type.
type flusher interface {
	// take empties the table's memory. It returns nil if there is nothing to flush.
	take() *batch
}

// batch is what one table has to flush.
type batch struct {
	// merge returns the rows to write.
	merge func(Tx) ([]Row, error)
	// putBack returns the values to memory after a failure.
	putBack func()
}

// New makes a store. Declare its tables, and then call [Store.Run]. The backend stays the caller's to close.
func New(config Config) *Store {
	config.Log = cmp.Or(config.Log, slog.Default())
	config.LeaseTime = cmp.Or(config.LeaseTime, defaultLeaseTime)
	return &Store{config: config, node: uuid.NewString(), hurry: make(chan struct{}, 1)}
}

// Collector is an owner that counts in a faster form of its own, and passes the sums to [Table.Note].
type Collector interface {
	// Collect is called before each flush. It may hold some sums back for a later one.
	Collect()
	// Drain passes on all that was held back. It calls flush whenever it needs room for more.
	Drain(flush func() error) error
}

// CollectFrom adds a collector.
func (s *Store) CollectFrom(collector Collector) {
	s.flushing.Lock()
	defer s.flushing.Unlock()
	s.collectors = append(s.collectors, collector)
}

// Shared reports whether other nodes add to the same tables.
func (s *Store) Shared() bool { return s.config.Backend.Shared() }

// Hurry asks for a flush soon, because memory is filling up. It does not wait.
func (s *Store) Hurry() {
	select {
	case s.hurry <- struct{}{}:
	default:
	}
}

// Run flushes every few seconds until the context ends, and then all that is left.
func (s *Store) Run(ctx context.Context) {
	// A flush that is under way at the end is not cancelled, since it might be stored and then repeated.
	flushes, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	context.AfterFunc(ctx, func() { time.AfterFunc(lastFlushTimeout, stop) })

	ticker := time.NewTicker(flushInterval)
	defer ticker.Stop()
	failing := false
	for ctx.Err() == nil {
		err := s.Flush(flushes)
		if err != nil && !failing {
			s.config.Log.Warn("observations are kept in memory until they can be stored", "error", err)
		}
		failing = err != nil
		hurry := s.hurry
		if failing {
			hurry = nil // Memory stays full, so hurrying would never pause.
		}
		select {
		case <-ticker.C:
		case <-hurry:
		case <-ctx.Done():
		}
	}
	err := flushes.Err() // A database that has let one flush time out gets no second wait.
	if err == nil {
		err = s.flushAll(context.WithoutCancel(ctx))
	}
	if err != nil {
		s.config.Log.Warn("the latest observations are lost", "error", err)
	}
}

// flushAll empties the tables and the collectors. Each part has a timeout of its own, so
// that a slow database gets them all and one that hangs costs only one wait.
func (s *Store) flushAll(ctx context.Context) error {
	flush := func() error {
		ctx, cancel := context.WithTimeout(ctx, lastFlushTimeout)
		defer cancel()
		return s.Flush(ctx)
	}
	// The tables may be too full for more.
	if err := flush(); err != nil {
		return err
	}
	s.flushing.RLock()
	collectors := s.collectors
	s.flushing.RUnlock()
	for _, collector := range collectors {
		if err := collector.Drain(flush); err != nil {
			return err
		}
	}
	return flush()
}

// Flush merges all that was noted into the backend. After a failure it stays in memory.
// If the context ends during the commit, the values may be stored and still be merged again later.
func (s *Store) Flush(ctx context.Context) error {
	s.flushing.Lock()
	defer s.flushing.Unlock()
	for _, collector := range s.collectors {
		collector.Collect()
	}
	var batches []*batch
	for _, table := range s.tables {
		if b := table.take(); b != nil {
			batches = append(batches, b)
		}
	}
	if len(batches) == 0 {
		return nil
	}
	err := s.update(ctx, func(tx Tx) ([]Row, error) {
		var writes []Row
		for _, b := range batches {
			rows, err := b.merge(tx)
			if err != nil {
				return nil, err
			}
			writes = append(writes, rows...)
		}
		return writes, nil
	})
	if err != nil {
		for _, b := range batches {
			b.putBack()
		}
	}
	return err
}

func (s *Store) update(ctx context.Context, fn func(Tx) ([]Row, error)) error {
	if s.config.Writable != nil {
		if err := s.config.Writable(ctx); err != nil {
			return unavailable(err)
		}
	}
	return unavailable(s.config.Backend.Update(ctx, fn))
}

// reachable fails at once in a request that has found its node cut off from the database.
func reachable(ctx context.Context) error { return unavailable(storage.Stale(ctx)) }

// unavailable gives a backend's error a code. An error that has one is the caller's own.
func unavailable(err error) error {
	if err == nil || errcode.Of(err) != 0 {
		return err
	}
	return errcode.Unavailable.Errorf("The registry cannot reach its observations: %v. Try again shortly.", err)
}
