package server

import (
	"cmp"
	"errors"
	"time"

	"github.com/schemaregistry/schema-registry/internal/node/cluster"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
	"github.com/schemaregistry/schema-registry/storage"
)

// Postgres makes a registry one of several nodes that share a database. The
// zero value is a registry on its own.
type Postgres struct {
	// URL is the database's, as postgres://USER:PASSWORD@HOST:PORT/DATABASE.
	URL string
	// Timeout is how long a read waits for the database before the node answers
	// from its own file; 2 seconds by default.
	Timeout time.Duration
	// Upgraded promises that no node runs the first release any more. The node may then
	// store a config's large values once, in a form that the first release cannot follow.
	Upgraded bool
}

// openStore opens the data folder, as one node of a cluster if there is a database.
func (s *Server) openStore() error {
	options := storage.Options{MaxWaiting: s.config.Limits.WaitingWrites, OnCommit: s.metrics.Commit}
	if s.config.TracerProvider != nil {
		options.Trace = traceStore
	}
	if postgres := s.config.Postgres; postgres.URL != "" {
		timeout := cmp.Or(postgres.Timeout, cluster.DefaultTimeout)
		sharedLog, err := cluster.Open(postgres.URL, timeout)
		if err != nil {
			return err
		}
		s.sharedLog = sharedLog
		options.Log = sharedLog
		options.LogPatience = timeout
		options.OnStale = s.logStaleness
	}
	store, err := storage.Open(s.config.DataDir, options)
	if err != nil {
		s.leaveCluster()
		return err
	}
	s.store = store
	// A node's folder that is opened without its database serves only reads.
	if failure := store.Failure(); errors.Is(failure, storage.ErrClusterMember) {
		s.log.Error(transport.Envelope(failure).Message)
	}
	return nil
}

func (s *Server) leaveCluster() {
	if s.sharedLog != nil {
		s.sharedLog.Close()
	}
}

// logStaleness is told why the node cannot follow its cluster, and nil when it can again.
func (s *Server) logStaleness(stale error) {
	if stale == nil {
		s.log.Info("following the database again")
		return
	}
	s.log.Warn("serving only stale reads", "error", stale, "next", transport.StaleAdvice(stale))
}
