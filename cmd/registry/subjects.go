package main

import (
	"context"
	"fmt"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

type subjectsCommand struct {
	Prefix  string     `arg:"" optional:"" help:"The start of the names, such as orders or :.eu: for a context."`
	Deleted bool       `help:"List soft-deleted subjects too."`
	Past    pastFlag   `embed:""`
	Output  textOrJSON `embed:""`
	Remote  remote     `embed:"" group:"Connection"`
}

func (*subjectsCommand) examples() string {
	return `registry subjects
registry subjects orders --deleted
registry subjects --as-of 2026-01-31T09:00:00Z`
}

func (c *subjectsCommand) Run(ctx context.Context, std streams) error {
	names, err := c.list(ctx)
	if err != nil {
		return err
	}
	if c.Output.json() {
		return render.JSON(std.out, names)
	}
	for _, name := range names {
		fmt.Fprintln(std.out, terminal.Line(name))
	}
	return nil
}

func (c *subjectsCommand) list(ctx context.Context) ([]string, error) {
	registry, err := c.Remote.connect()
	if err != nil {
		return nil, err
	}
	return registry.Subjects(ctx, c.Prefix, client.Visibility{Deleted: c.Deleted, AsOf: c.Past.AsOf})
}
