package server

import (
	"context"
	"errors"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

// seedingActor is who the history names for a change made by [Server.Apply].
const seedingActor = "serve --apply"

// Apply carries a manifest out as one change, with every permission. If the manifest is
// refused, the plan that says why is returned with the error.
//
// It serves `registry serve --apply`, and its types are internal. Other programs
// send POST /ext/v1/apply.
func (s *Server) Apply(ctx context.Context, manifest plan.Manifest) (plan.Plan, error) {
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
