package client

import (
	"context"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
)

// GlobalConfig reads the config that applies where no other is set.
func (c *Client) GlobalConfig(ctx context.Context) (model.Config, error) {
	return Get[model.Config](ctx, c, "/config")
}

// EffectiveConfig reads a subject's config, or the one that it inherits. Some
// registries ignore the second half, and answer 404 for a subject without its own.
func (c *Client) EffectiveConfig(ctx context.Context, subject string) (model.Config, error) {
	return Get[model.Config](ctx, c, Path("config", subject)+"?defaultToGlobal=true")
}

// EffectivePolicy reads the policy that applies to a subject. Only our registry has policies.
func (c *Client) EffectivePolicy(ctx context.Context, subject string) (model.Policy, error) {
	scoped, err := Get[policy.Scoped](ctx, c, extPath("policies", subject)+"?effective=true")
	return scoped.Policy, err
}
