package main

import (
	"context"
	"fmt"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
)

type configCommand struct {
	Scope  *string    `arg:"" optional:"" help:"A subject, or a context such as :.eu:; the context of --url by default."`
	Keys   keyFlags   `embed:""`
	Own    bool       `help:"Print only the scope's own config, and not one that it inherits."`
	Output textOrJSON `embed:""`
	Remote remote     `embed:"" group:"Connection"`
}

func (*configCommand) examples() string {
	return `registry config orders-value
registry config orders-value --set compatibility=FULL --set normalize=true
registry config :.eu: --set 'defaultMetadata={"properties": {"region": "eu"}}'
registry config orders-value --delete`
}

// Run makes the changes, if there are any, and prints the config that results.
func (c *configCommand) Run(ctx context.Context, std streams) error {
	scope, err := scopeName(c.Scope)
	if err != nil {
		return err
	}
	registry, err := c.Remote.connect()
	if err != nil {
		return err
	}
	switch {
	case c.Keys.Delete:
		err = registry.DeleteConfig(ctx, scope)
	case c.Keys.changesKeys():
		err = c.update(ctx, std, registry, scope)
	}
	if err != nil {
		return asRefusal(std, err)
	}
	config, err := registry.Config(ctx, scope, c.Own && !c.Keys.Delete)
	if err != nil {
		return err
	}
	// The level is printed under the key that sets it.
	shown := api.UpdatedConfig(config)
	if c.Output.json() {
		return render.JSON(std.out, shown)
	}
	return render.Keys(std.out, shown)
}

// update patches the config, and warns of inherited keys that a scope's first own config hides.
func (c *configCommand) update(ctx context.Context, std streams, registry *client.Client, scope string) error {
	var patch model.ConfigPatch
	if err := applyKeys(c.Keys, &patch); err != nil {
		return err
	}
	before, err := registry.Config(ctx, scope, false)
	if err != nil && !client.NotFound(err) {
		return err
	}
	if err := registry.PatchConfig(ctx, scope, patch); err != nil {
		return err
	}
	after, err := registry.Config(ctx, scope, false)
	if err != nil {
		return err
	}
	expected, invalid := patch.Apply(before)
	if invalid == nil && model.Encode(expected.InForce()) != model.Encode(after.InForce()) {
		fmt.Fprintln(std.err, "warning: a scope with a config of its own inherits no key. Set again what you need of the config that it had:")
		return render.Keys(std.err, api.UpdatedConfig(before))
	}
	return nil
}
