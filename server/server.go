// Package server is the registry's HTTP API: Confluent's routes, with
// Confluent's statuses, codes and keys, and our own under /ext/v1/.
//
// A [Server] is an http.Handler made from a plain [Config], so a Go program or
// test can embed a whole registry.
//
// This package only wires the parts together. internal/transport carries requests
// to handlers, and each API is a table of routes in a folder of its own:
// internal/confluent, internal/ext and internal/glue.
package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/node/backup"
	"github.com/schemaregistry/schema-registry/internal/node/cluster"
	"github.com/schemaregistry/schema-registry/internal/node/notify"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/association"
	"github.com/schemaregistry/schema-registry/internal/registry/consumer"
	"github.com/schemaregistry/schema-registry/internal/registry/deprecation"
	"github.com/schemaregistry/schema-registry/internal/registry/glue"
	"github.com/schemaregistry/schema-registry/internal/registry/impact"
	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
	"github.com/schemaregistry/schema-registry/internal/registry/rollback"
	"github.com/schemaregistry/schema-registry/internal/registry/sources"
	"github.com/schemaregistry/schema-registry/internal/registry/tables"
	"github.com/schemaregistry/schema-registry/internal/schema/formats"
	"github.com/schemaregistry/schema-registry/server/internal/metrics"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
	"github.com/schemaregistry/schema-registry/server/internal/transport/admission"
	"github.com/schemaregistry/schema-registry/storage"
)

// Config describes a registry. Only DataDir is required.
type Config struct {
	// DataDir is the folder of the database file. It is created if need be.
	DataDir string
	// Logger defaults to slog's default.
	Logger *slog.Logger
	// TracerProvider has requests traced with OpenTelemetry. Without one, none is.
	TracerProvider trace.TracerProvider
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
	// NoUsage keeps the registry from noting which clients use which versions.
	NoUsage bool
	// InUseFor is how long a version counts as in use after a client has asked for it; 30 days by default.
	InUseFor time.Duration

	// DefaultLevel applies wherever no stored config has a level; BACKWARD by default.
	// It is not stored, so every node of a cluster needs the same.
	DefaultLevel compat.Level
	// ImmutableModes refuses every request to set or delete a mode.
	ImmutableModes bool
	// RejectEmptySubjects refuses schemas under a context's empty name, such as ":.eu:".
	RejectEmptySubjects bool
	// EnableThrift lets the registry take schemas of the type THRIFT, which Confluent's does not.
	// Versions that are already stored can be read without it.
	EnableThrift bool

	// Network may be nil. It is a pointer so that a Config stays comparable.
	Network *Network
}

// Network says how the registry deals with browsers and with the receivers of webhooks.
type Network struct {
	// AllowedHosts lists the names, beside localhost and IP addresses, under which browsers
	// may reach a registry without an AccessFile; "*" allows any. If it is empty, only
	// connections to a loopback address are checked.
	AllowedHosts []string
	// WebhookHosts lists the names, addresses and networks that webhooks may go to, or is "*" or
	// "none". The default is "*" with an AccessFile, and "none" without one.
	WebhookHosts []string
	CORS         CORS
	// ResponseHeaders are added to every answer. A header that the registry sets itself keeps the registry's value.
	ResponseHeaders http.Header
}

// CORS lets web pages of other origins call the registry. The zero value lets none.
type CORS struct {
	// Origins lists origins such as https://ui.example.com. Each may hold one "*", and "*" alone allows any.
	Origins []string
	// Methods lists what those pages may use; GET, HEAD and POST by default.
	Methods []string
	// Headers lists what they may send; by default Accept, Authorization, Content-Type, Origin and X-Requested-With.
	Headers []string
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
	config    Config
	log       *slog.Logger
	store     *storage.Store
	sharedLog *cluster.Log // nil for a registry on its own
	observed  observations
	registry  *registry.Registry
	metrics   *metrics.Metrics
	bodies    *admission.Bodies
	backups   *backup.Keeper
	notifier  *notify.Notifier
	gate      *transport.Gate
	router    *transport.Router

	// stop ends the work in the background: watching the access file, rotating backups,
	// sending webhooks, flushing observations and deleting old sessions.
	stop       context.CancelFunc
	background sync.WaitGroup
}

// New opens the data folder and returns a registry that is ready to serve.
func New(c Config) (*Server, error) {
	if c.DataDir == "" {
		return nil, errors.New("server.Config needs a DataDir")
	}
	if c.InUseFor < 0 {
		return nil, errors.New("server.Config has a negative InUseFor, under which no version would be in use")
	}
	log := cmp.Or(c.Logger, slog.Default())
	c.Network = cmp.Or(c.Network, &Network{})
	gate, gateErr := transport.LoadGate(transport.GateConfig{
		AccessFile:   c.AccessFile,
		AllowedHosts: c.Network.AllowedHosts,
		CORS:         transport.CORS(c.Network.CORS),
		Log:          log,
	})
	headers, headersErr := transport.NewFixedHeaders(c.Network.ResponseHeaders)
	level, levelErr := compat.ParseLevel(string(cmp.Or(c.DefaultLevel, model.DefaultLevel)))
	hosts, hostsErr := webhookHosts(c)
	if err := errors.Join(gateErr, hostsErr, headersErr, levelErr, c.Backups.prepare()); err != nil {
		return nil, err
	}
	c.DefaultLevel = level
	s := &Server{
		config:  c,
		log:     log,
		gate:    gate,
		metrics: metrics.New(c.Version),
		bodies:  admission.NewBodies(cmp.Or(c.Limits.RequestBytes, defaultRequestBytes)),
	}
	if err := s.openStore(); err != nil {
		return nil, err
	}
	if err := s.openObservations(); err != nil {
		defer s.leaveCluster()
		return nil, errors.Join(err, s.store.Close())
	}
	gate.KeepSessionsIn(s.observed.store)
	s.registry = newRegistry(s.store, s.evidence(), c)
	s.backups = &backup.Keeper{Store: s.store, Log: s.log, OnFailure: s.metrics.BackupFailure}
	s.notifier = s.newNotifier(hosts)
	shared := transport.New(transport.Config{
		Registry:      s.registry,
		Store:         s.store,
		Clustered:     s.sharedLog != nil,
		Gate:          gate,
		Headers:       headers,
		Bodies:        s.bodies,
		Rate:          c.Limits.Rate,
		ClientTimeout: cmp.Or(c.Limits.ClientTimeout, defaultClientTimeout),
		Usage:         s.observed.usage,
		Metrics:       s.metrics,
		Tracing:       c.TracerProvider,
		Log:           s.log,
		AccessLog:     c.AccessLog,
	})
	s.router = shared.NewRouter(s.newSite())

	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	go gate.Watch(ctx)
	s.background.Go(func() { s.observed.store.Run(ctx) })
	s.background.Go(func() { gate.SweepSessions(ctx) })
	s.background.Go(func() { s.notifier.Run(ctx) })
	if c.Backups.Dir != "" {
		s.background.Go(func() { s.backups.Rotate(ctx, c.Backups.rotation()) })
	}
	return s, nil
}

// newRegistry puts the registry's rules over a store, with the hooks by which
// associations, policies, tables and migrations take part in its writes.
func newRegistry(store *storage.Store, evidence impact.Evidence, c Config) *registry.Registry {
	limits := c.Limits
	return registry.New(registry.Config{
		Store:   store,
		Formats: formats.All(),
		Limits:  registry.Limits{SchemaBytes: limits.SchemaBytes, References: limits.References, Steps: limits.CheckSteps},
		Hooks: registry.Hooks{
			Protections:  []registry.Protection{association.Protects},
			Demands:      []registry.Demand{policy.Demand, rollback.Demand, glue.Demand, evidence.Demand},
			Floors:       evidence.Floors(),
			Reservations: []registry.NumberHook{glue.Reserved},
			Checkpoints:  []registry.NumberHook{glue.Checkpoint},
			Removals:     []registry.RemovalHook{evidence.CheckRemoval},
			BeforePurge: []registry.PurgeHook{
				tables.BeforePurge, sources.BeforePurge, deprecation.BeforePurge, consumer.BeforePurge, glue.BeforePurge,
			},
			Admissions: []registry.Admission{mirror.Admit, policy.Admit},
		},
		Conduct: registry.Conduct{
			DefaultLevel:        c.DefaultLevel,
			ImmutableModes:      c.ImmutableModes,
			RejectEmptySubjects: c.RejectEmptySubjects,
			DisabledTypes:       c.disabledTypes(),
		},
		WholeConfigs: c.Postgres.URL != "" && !c.Postgres.Upgraded,
	})
}

// disabledTypes names the formats that are off unless they are asked for, and were not.
func (c Config) disabledTypes() []string {
	if c.EnableThrift {
		return nil
	}
	return []string{"THRIFT"}
}

// ServeHTTP answers one request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.router.ServeHTTP(w, r) }

// Glue returns a handler for the schema registry's part of the AWS Glue API, over the same
// schemas, logins and limits. It needs an address of its own, since all its requests go to /.
func (s *Server) Glue() http.Handler { return s.router.NewRouter(s.newGlueSite()) }

// Reload reads the access file now, where a change would otherwise take up to a second
// to be noticed. If the file is bad, the error is logged and the old grants stay.
func (s *Server) Reload() { s.gate.Reload() }

// Close stores the latest observations, waits for the commit in progress and closes the
// database file. Stop sending requests first.
func (s *Server) Close() error {
	defer s.leaveCluster()
	s.stop()
	s.background.Wait()
	return errors.Join(s.observed.backend.Close(), s.store.Close())
}
