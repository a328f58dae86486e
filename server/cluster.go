package server

import (
	"cmp"
	"errors"
	"net/http"
	"time"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/node/cluster"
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
}

// openStore opens the data folder, as a replica if there is a database.
func (s *Server) openStore(options storage.Options) (store *storage.Store, err error) {
	if p := s.config.Postgres; p.URL != "" {
		options.LogPatience, options.OnStale = cmp.Or(p.Timeout, cluster.DefaultTimeout), s.logStaleness
		if s.shared, err = cluster.Open(p.URL, options.LogPatience); err != nil {
			return nil, err
		}
		options.Log = s.shared
	}
	if store, err = storage.Open(s.config.DataDir, options); err != nil {
		s.leaveCluster()
	} else if failure := store.Failure(); errors.Is(failure, storage.ErrClusterMember) {
		s.log.Error(envelope(failure).Message)
	}
	return store, err
}

func (s *Server) leaveCluster() {
	if s.shared != nil {
		s.shared.Close()
	}
}

func (s *Server) logStaleness(stale error) {
	if stale == nil {
		s.log.Info("following the database again")
		return
	}
	s.log.Warn("serving only stale reads", "error", stale, "next", remedy(stale))
}

// answerAsNode has the whole request rest on one confirmation of the log's head.
func (s *Server) answerAsNode(route *route, r *request) ([]byte, error) {
	if s.shared == nil {
		return s.answer(route, r)
	}
	if !route.public { // A probe of liveness must not wait for the database.
		_ = r.confirm() // It is read from the context below.
	}
	answer, err := s.answer(route, r)
	if err == nil {
		return answer, nil
	}
	switch stale, code := storage.Stale(r.ctx()), errcode.Of(err); {
	case errors.Is(err, storage.ErrOutcomeUnknown):
		err = errcode.Unavailable.Errorf("The database was lost in mid-commit, so %v. Read the state back, or repeat the request.", err)
	case errors.Is(err, storage.ErrStale):
		err = errcode.Unavailable.Errorf("Nothing was done: %v. %s", err, remedy(err))
	case stale != nil && code != errcode.NoRoute && code.Status() == http.StatusNotFound:
		// Clients take a 404 as final, and another node may know better.
		err = errcode.Unavailable.Errorf("That is not known here, but may exist: %v. %s", stale, remedy(stale))
	default:
		return nil, err
	}
	r.echo.Response().Header().Set("Retry-After", "1")
	return nil, err
}

// confirm brings a node up to date for the rest of the request. If that fails,
// it marks the answer and says why.
func (r *request) confirm() (stale error) {
	r.echo.SetRequest(r.echo.Request().WithContext(r.server.store.Confirm(r.ctx())))
	if stale = storage.Stale(r.ctx()); stale != nil {
		r.echo.Response().Header().Set(api.StaleHeader, "true")
	}
	return stale
}

func remedy(stale error) string {
	switch {
	case errors.Is(stale, storage.ErrNewerFormat):
		return "Upgrade this node."
	case errors.Is(stale, storage.ErrDiverged):
		return "The node's file is untouched. Point --postgres at the right database, or fill an empty one with `registry seed`."
	default:
		return "Try again shortly; if it lasts, check the database, --postgres and --postgres-timeout."
	}
}
