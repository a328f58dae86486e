package main

import (
	"context"
	"fmt"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
)

type impactCommand struct {
	Subject string     `arg:"" help:"The subject."`
	Field   string     `placeholder:"PATH" help:"Only what depends on this field, such as customer.email."`
	Output  textOrJSON `embed:""`
	Remote  remote     `embed:"" group:"Connection"`
}

func (*impactCommand) examples() string {
	return `registry impact money
registry impact orders-value --field customer.email`
}

func (c *impactCommand) Run(ctx context.Context, std streams) error {
	registry, err := c.Remote.connect()
	if err != nil {
		return err
	}
	impact, err := registry.Impact(ctx, c.Subject, c.Field)
	switch {
	case err != nil:
		return err
	case c.Output.json():
		return render.JSON(std.out, impact)
	}
	render.Impact(std.out, impact)
	return nil
}

type deprecationsCommand struct {
	Prefix string     `arg:"" optional:"" help:"Only the subjects that start like this."`
	Output textOrJSON `embed:""`
	Remote remote     `embed:"" group:"Connection"`
}

func (*deprecationsCommand) examples() string {
	return `registry deprecations
registry deprecations orders-value`
}

func (c *deprecationsCommand) Run(ctx context.Context, std streams) error {
	registry, err := c.Remote.connect()
	if err != nil {
		return err
	}
	uses, err := registry.DeprecatedUse(ctx, c.Prefix)
	switch {
	case err != nil:
		return err
	case c.Output.json():
		return render.JSON(std.out, uses)
	case len(uses) == 0:
		fmt.Fprintln(std.err, "Nothing is deprecated.")
	}
	render.DeprecatedUse(std.out, uses)
	return nil
}
