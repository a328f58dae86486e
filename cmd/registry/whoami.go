package main

import (
	"context"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
)

type whoamiCommand struct {
	Output textOrJSON `embed:""`
	Remote remote     `embed:"" group:"Connection"`
}

func (*whoamiCommand) examples() string {
	return `registry whoami
registry whoami --user ci --format json`
}

func (c *whoamiCommand) Run(ctx context.Context, std streams) error {
	registry, err := c.Remote.connect()
	if err != nil {
		return err
	}
	identity, err := registry.WhoAmI(ctx)
	if err != nil {
		return err
	}
	if c.Output.json() {
		return render.JSON(std.out, identity)
	}
	render.Identity(std.out, identity)
	return nil
}
