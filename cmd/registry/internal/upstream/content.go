package upstream

import (
	"cmp"
	"context"
	"fmt"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// Content is what to register for a proposal. It has the references that
// [Registry.Check] judges it with, so the two agree.
func (r *Registry) Content(ctx context.Context, p Proposal) (model.Content, error) {
	if len(p.File.Outline.Needs) == 0 {
		return model.Content{Type: p.File.Format.Name(), Text: p.File.Text, References: p.References}, nil
	}
	c, content, err := r.prepare(ctx, p)
	if err != nil {
		return model.Content{}, err
	}
	if len(c.unregistered) > 0 {
		missing := c.unregistered[0]
		return model.Content{}, fmt.Errorf("%s; if another subject has it, add --reference %s=SUBJECT; "+
			"otherwise register it first, or list both in a registry.yaml", missing, missing.Name)
	}
	return content, nil
}

// Latest fetches and parses a subject's latest version.
func (r *Registry) Latest(ctx context.Context, subject string) (api.Schema, compat.Schema, error) {
	latest, err := r.version(ctx, subject, registry.Latest)
	if err != nil {
		return latest, nil, err
	}
	schema, err := r.parse(ctx, cmp.Or(latest.Subject, subject), latest.Content)
	return latest, schema, err
}
