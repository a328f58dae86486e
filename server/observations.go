package server

import (
	"cmp"
	"context"

	"github.com/schemaregistry/schema-registry/internal/node/cluster"
	"github.com/schemaregistry/schema-registry/internal/node/observedfile"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/internal/registry/impact"
	"github.com/schemaregistry/schema-registry/internal/registry/observed"
	"github.com/schemaregistry/schema-registry/internal/registry/scans"
	"github.com/schemaregistry/schema-registry/internal/registry/usage"
)

// observations is what the node has seen, as opposed to the facts in its store.
type observations struct {
	backend  observed.Backend
	store    *observed.Store
	refusals *history.Refusals
	usage    *usage.Tracker
	scans    *scans.Store
}

// openObservations keeps observations in the cluster's database, or without one in the data folder.
func (s *Server) openObservations() (err error) {
	config := observed.Config{Backend: observedfile.New(s.config.DataDir, s.log), Log: s.log}
	if postgres := s.config.Postgres; postgres.URL != "" {
		config.Backend, err = cluster.OpenObservations(postgres.URL, cmp.Or(postgres.Timeout, cluster.DefaultTimeout))
		if err != nil {
			return err
		}
		config.Writable = func(ctx context.Context) error {
			_, stale := s.store.Revision(ctx)
			return stale
		}
	}
	store := observed.New(config)
	s.observed = observations{
		backend:  config.Backend,
		store:    store,
		refusals: history.NewRefusals(store),
		usage:    usage.New(store, usage.Options{Off: s.config.NoUsage}),
		scans:    scans.NewStore(store),
	}
	return nil
}

// evidence is what the rules may ask about who uses a subject.
func (s *Server) evidence() impact.Evidence {
	return impact.Evidence{Usage: s.observed.usage, Scans: s.observed.scans, Window: s.config.InUseFor}
}
