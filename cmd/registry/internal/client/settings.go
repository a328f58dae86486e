package client

import (
	"context"
	"net/http"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry/catalog"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
)

// GlobalConfig reads the config that applies where no other is set.
func (c *Client) GlobalConfig(ctx context.Context) (model.Config, error) {
	return Get[model.Config](ctx, c, "/config")
}

// OwnConfig reads the config that is set on a subject itself. The answer is 404 if there is none.
func (c *Client) OwnConfig(ctx context.Context, subject string) (model.Config, error) {
	return c.Config(ctx, subject, true)
}

// EffectiveConfig reads a subject's config, or the one that it inherits. Some
// registries ignore the second half, and answer 404 for a subject without its own.
func (c *Client) EffectiveConfig(ctx context.Context, subject string) (model.Config, error) {
	return c.Config(ctx, subject, false)
}

// EffectivePolicy reads the policy that applies to a subject. Only our registry has policies.
func (c *Client) EffectivePolicy(ctx context.Context, subject string) (model.Policy, error) {
	scoped, err := c.Policy(ctx, subject, false)
	return scoped.Policy, err
}

// Policy reads the policy that applies to a scope, or with own only the scope's own.
func (c *Client) Policy(ctx context.Context, scope string, own bool) (policy.Scoped, error) {
	params := query{"effective": ifTrue(!own)}
	return Get[policy.Scoped](ctx, c, extPath("policies", scope)+params.encode())
}

// Settings reads all that applies to a subject in our registry.
func (c *Client) Settings(ctx context.Context, subject string) (catalog.SubjectSettings, error) {
	return Get[catalog.SubjectSettings](ctx, c, extPath("subjects", subject, "settings"))
}

// Policies lists all policies.
func (c *Client) Policies(ctx context.Context) ([]policy.Scoped, error) {
	return Get[[]policy.Scoped](ctx, c, extPath("policies"))
}

// SetPolicy replaces a scope's own policy.
func (c *Client) SetPolicy(ctx context.Context, scope string, p model.Policy) (policy.Scoped, error) {
	return Send[policy.Scoped](ctx, c, http.MethodPut, extPath("policies", scope), p)
}

// DeletePolicy removes a scope's own policy, and returns what it was.
func (c *Client) DeletePolicy(ctx context.Context, scope string) (policy.Scoped, error) {
	return Delete[policy.Scoped](ctx, c, extPath("policies", scope))
}

// Config reads the config that applies to a scope, or with own only the scope's own.
func (c *Client) Config(ctx context.Context, scope string, own bool) (model.Config, error) {
	params := query{"defaultToGlobal": ifTrue(!own)}
	return Get[model.Config](ctx, c, SettingPath("config", scope)+params.encode())
}

// PatchConfig sets or removes some keys of a scope's config.
func (c *Client) PatchConfig(ctx context.Context, scope string, patch model.ConfigPatch) error {
	return write(ctx, c, http.MethodPut, SettingPath("config", scope), patch)
}

// DeleteConfig removes a scope's own config, so that it inherits one.
func (c *Client) DeleteConfig(ctx context.Context, scope string) error {
	return c.remove(ctx, SettingPath("config", scope))
}

// SetConfig updates the config of a scope: a subject, a context, or "" for the default context.
func (c *Client) SetConfig(ctx context.Context, scope string, config model.Config) error {
	return write(ctx, c, http.MethodPut, SettingPath("config", scope), api.UpdatedConfig(config))
}

// ForceMode sets a scope's mode. Without force, entering IMPORT would purge soft-deleted versions.
func (c *Client) ForceMode(ctx context.Context, scope string, mode model.Mode) error {
	return c.SetMode(ctx, scope, mode, true)
}

// SetMode sets a scope's mode.
func (c *Client) SetMode(ctx context.Context, scope string, mode model.Mode, force bool) error {
	params := query{"force": ifTrue(force)}
	request := api.Mode{Mode: model.Set(new(string(mode)))}
	return write(ctx, c, http.MethodPut, SettingPath("mode", scope)+params.encode(), request)
}

// Mode reads the mode that applies to a scope, or with own only the scope's own.
func (c *Client) Mode(ctx context.Context, scope string, own bool) (api.Mode, error) {
	params := query{"defaultToGlobal": ifTrue(!own)}
	return Get[api.Mode](ctx, c, SettingPath("mode", scope)+params.encode())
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
