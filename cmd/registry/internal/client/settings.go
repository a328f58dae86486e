package client

import (
	"context"
	"net/http"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
)

// GlobalConfig reads the config that applies where no other is set.
func (c *Client) GlobalConfig(ctx context.Context) (model.Config, error) {
	return Get[model.Config](ctx, c, "/config")
}

// OwnConfig reads the config that is set on a subject itself. The answer is 404 if there is none.
func (c *Client) OwnConfig(ctx context.Context, subject string) (model.Config, error) {
	return Get[model.Config](ctx, c, Path("config", subject))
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

// SetConfig updates the config of a scope: a subject, a context, or "" for the default context.
func (c *Client) SetConfig(ctx context.Context, scope string, config model.Config) error {
	return write(ctx, c, http.MethodPut, SettingPath("config", scope), api.UpdatedConfig(config))
}

// ForceMode sets a scope's mode. Without force, entering IMPORT would purge soft-deleted versions.
func (c *Client) ForceMode(ctx context.Context, scope string, mode model.Mode) error {
	request := api.Mode{Mode: model.Set(new(string(mode)))}
	return write(ctx, c, http.MethodPut, SettingPath("mode", scope)+"?force=true", request)
}

// DeleteMode removes a scope's own mode, so that it inherits one.
func (c *Client) DeleteMode(ctx context.Context, scope string) error {
	return c.remove(ctx, SettingPath("mode", scope))
}

// SettingPath is the path of a scope's setting. The route is "config" or "mode".
func SettingPath(route, scope string) string {
	if scope == "" {
		return Path(route)
	}
	return Path(route, scope)
}
