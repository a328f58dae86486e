package main

import (
	"context"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
)

type getCommand struct {
	Subject string     `arg:"" help:"The subject."`
	Version string     `arg:"" optional:"" default:"latest" help:"A version's number; the latest by default."`
	Deleted bool       `help:"Find a soft-deleted version too."`
	Past    pastFlag   `embed:""`
	Output  textOrJSON `embed:""`
	Remote  remote     `embed:"" group:"Connection"`
}

func (*getCommand) examples() string {
	return `registry get orders-value > order.avsc
registry get orders-value 3 --format json
registry get orders-value --as-of 41`
}

func (c *getCommand) Run(ctx context.Context, std streams) error {
	registry, err := c.Remote.connect()
	if err != nil {
		return err
	}
	schema, err := registry.Version(ctx, c.Subject, c.Version, client.Visibility{Deleted: c.Deleted, AsOf: c.Past.AsOf})
	if err != nil {
		return err
	}
	if c.Output.json() {
		return render.JSON(std.out, schema)
	}
	return render.Schema(std.out, schema.Text)
}
