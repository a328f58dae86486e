package server

import (
	"context"
	"errors"
	"net/http"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/node/seeding"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

// seedingActor is who the history names for a change made by [seeding.Apply].
const seedingActor = "serve --apply"

func init() {
	seeding.Apply = func(ctx context.Context, server http.Handler, manifest plan.Manifest) (plan.Plan, error) {
		return server.(*Server).apply(ctx, manifest)
	}
}

func (s *Server) apply(ctx context.Context, manifest plan.Manifest) (plan.Plan, error) {
	// A node that is behind its cluster could take the manifest for applied already.
	ctx = s.store.Confirm(ctx)
	if stale := storage.Stale(ctx); stale != nil {
		return plan.Plan{}, stale
	}
	ctx = registry.WithCaller(ctx, registry.Caller{Name: seedingActor})
	job := plan.Job{
		Manifest: manifest,
		Registry: s.registry,
		Context:  storage.DefaultContext,
		Explain:  check.Options{Steps: s.config.Limits.CheckSteps},
	}
	applied, err := plan.Apply(ctx, job)
	if !errors.Is(err, errcode.Conflict) {
		return applied, err
	}
	refused, planErr := plan.Make(ctx, job)
	return refused, errors.Join(err, planErr)
}
