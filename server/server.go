// Package server is the registry's HTTP API: Confluent's routes, with
// Confluent's statuses, codes and keys, and our own under /ext/v1/.
//
// A [Server] is an http.Handler made from a plain [Config], so a Go program or
// test can embed a whole registry.
//
// Inside, every route is a row of one table, from which the router, the OpenAPI
// description and the tests of access are all built. A handler reads its
// parameters, makes one call and returns a value; errors become answers in one
// place.
package server

import (
	"cmp"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/schemaregistry/schema-registry/internal/node/backup"
	"github.com/schemaregistry/schema-registry/internal/node/cluster"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/association"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	"github.com/schemaregistry/schema-registry/internal/registry/tables"
	"github.com/schemaregistry/schema-registry/internal/schema/formats"
	"github.com/schemaregistry/schema-registry/server/internal/admission"
	"github.com/schemaregistry/schema-registry/server/internal/metrics"
	"github.com/schemaregistry/schema-registry/storage"
)

// Config describes a registry. Only DataDir is required.
type Config struct {
	// DataDir is the folder of the database file. It is created if need be.
	DataDir string
	// Logger defaults to slog's default.
	Logger *slog.Logger
	// Version is the release that the registry reports.
	Version string
	// AccessFile is a YAML file of users and grants, which is reloaded when it
	// changes. Without one, anyone may do anything.
	AccessFile string
	Postgres   Postgres
	// AccessLog has every request logged.
	AccessLog bool
	Backups   Backups
	Limits    Limits
}

// Limits bounds what clients may ask for. A zero field means its default.
type Limits struct {
	// RequestBytes bounds a request's body; 16 MiB by default.
	RequestBytes int
	// SchemaBytes bounds a schema with its metadata and rules; 4 MiB by default.
	SchemaBytes int
	// References bounds a schema's direct and indirect references; 1,000 by default.
	References int
	// CheckSteps is the work budget of a compatibility check; 5 million by default.
	CheckSteps int
	// WaitingWrites bounds the queue of writes; 1,024 by default.
	WaitingWrites int
	// Rate bounds the requests a second of each user, or without logins of each
	// address. By default there is no bound.
	Rate int
	// ClientTimeout is how long a client may take over each 64 KiB of a body or an
	// answer; 30 seconds by default.
	ClientTimeout time.Duration
}

const (
	defaultRequestBytes  = 16 << 20
	defaultClientTimeout = 30 * time.Second
)

// Server is a running registry.
type Server struct {
	config   Config
	log      *slog.Logger
	store    *storage.Store
	shared   *cluster.Log // nil for a registry on its own
	registry *registry.Registry
	router   *echo.Echo
	answers  answerCache
	gate     gate

	refusals  history.Refusals
	shutdowns shutdowns

	bodies      *admission.Bodies
	rate        *admission.Rate // nil without a limit
	metrics     *metrics.Metrics
	census      atomic.Pointer[census]
	backups     *backup.Keeper
	stopBackups func()
	// stoppedWrites is set once the log has said that writes have stopped.
	stoppedWrites atomic.Bool
}

// New opens the data folder and returns a registry that is ready to serve.
func New(c Config) (*Server, error) {
	if c.DataDir == "" {
		return nil, errors.New("server.Config needs a DataDir")
	}
	c.Limits.RequestBytes = cmp.Or(c.Limits.RequestBytes, defaultRequestBytes)
	c.Limits.ClientTimeout = cmp.Or(c.Limits.ClientTimeout, defaultClientTimeout)
	s := &Server{config: c, log: cmp.Or(c.Logger, slog.Default()), bodies: admission.NewBodies(c.Limits.RequestBytes), metrics: metrics.New(c.Version)}
	if c.Limits.Rate > 0 {
		s.rate = admission.NewRate(c.Limits.Rate)
	}
	err := errors.Join(s.gate.load(c.AccessFile), c.Backups.prepare())
	if err != nil {
		return nil, err
	}
	if s.store, err = s.openStore(storage.Options{MaxWaiting: c.Limits.WaitingWrites, OnCommit: s.metrics.Commit}); err != nil {
		return nil, err
	}
	s.registry = registry.New(registry.Config{
		Store:   s.store,
		Formats: formats.All(),
		Limits:  registry.Limits{SchemaBytes: c.Limits.SchemaBytes, References: c.Limits.References, Steps: c.Limits.CheckSteps},
		Hooks: registry.Hooks{
			Protections: []registry.Protection{association.Protects},
			Demands:     []registry.Demand{policy.Demand},
			BeforePurge: []registry.PurgeHook{tables.BeforePurge},
			Admissions:  []registry.Admission{mirror.Admit},
		},
	})
	s.router = s.newRouter()
	s.watchAccess()
	s.stopBackups = s.keepBackups()
	return s, nil
}

// Close waits for the commit in progress and closes the database file. Stop
// sending requests first.
func (s *Server) Close() error {
	s.gate.stop()
	defer s.leaveCluster()
	s.stopBackups()
	return s.store.Close()
}
