package main

import (
	"context"
	"fmt"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
)

type blocksCommand struct {
	Prefix string     `arg:"" optional:"" help:"Only the subjects that start like this."`
	Output textOrJSON `embed:""`
	Remote remote     `embed:"" group:"Connection"`
}

func (*blocksCommand) examples() string {
	return `registry blocks
registry blocks orders-value`
}

func (c *blocksCommand) Run(ctx context.Context, std streams) error {
	registry, err := c.Remote.connect()
	if err != nil {
		return err
	}
	blocks, err := registry.Blocks(ctx, c.Prefix)
	switch {
	case err != nil:
		return err
	case c.Output.json():
		return render.JSON(std.out, blocks)
	case len(blocks) == 0:
		fmt.Fprintln(std.err, "No schema is blocked.")
	}
	render.Blocks(std.out, "Blocked", blocks)
	return nil
}

type unblockCommand struct {
	Subject string     `arg:"" help:"The subject."`
	Version int32      `arg:"" help:"The version that had the schema, as registry blocks lists it."`
	Output  textOrJSON `embed:""`
	Remote  remote     `embed:"" group:"Connection"`
}

func (*unblockCommand) examples() string { return "registry unblock orders-value 4" }

func (c *unblockCommand) Run(ctx context.Context, std streams) error {
	registry, err := c.Remote.connect()
	if err != nil {
		return err
	}
	lifted, err := registry.Unblock(ctx, c.Subject, c.Version)
	if err != nil {
		return asRefusal(std, err)
	}
	if c.Output.json() {
		return render.JSON(std.out, lifted)
	}
	render.Blocks(std.out, "Unblocked", lifted)
	return nil
}
