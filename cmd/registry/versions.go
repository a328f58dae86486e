package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/internal/api"
)

type versionsCommand struct {
	Subject string     `arg:"" help:"The subject."`
	Deleted bool       `help:"List soft-deleted versions too."`
	Past    pastFlag   `embed:""`
	Output  textOrJSON `embed:""`
	Remote  remote     `embed:"" group:"Connection"`
}

func (*versionsCommand) examples() string {
	return `registry versions orders-value
registry versions orders-value --deleted --format json`
}

func (c *versionsCommand) Run(ctx context.Context, std streams) error {
	registry, err := c.Remote.connect()
	if err != nil {
		return err
	}
	visible := client.Visibility{Deleted: c.Deleted, AsOf: c.Past.AsOf}
	numbers, err := registry.Versions(ctx, c.Subject, visible)
	if err != nil {
		return err
	}
	live := numbers
	if c.Deleted { // Not every registry says in a version whether it is deleted.
		live, err = registry.Versions(ctx, c.Subject, client.Visibility{AsOf: c.Past.AsOf})
		if err != nil && !client.NotFound(err) {
			return err
		}
	}
	versions := make([]api.Schema, len(numbers))
	for i, number := range numbers {
		versions[i], err = registry.Version(ctx, c.Subject, fmt.Sprint(number), visible)
		if err != nil {
			return err
		}
		versions[i].Deleted = new(!slices.Contains(live, number))
	}
	if c.Output.json() {
		return render.JSON(std.out, versions)
	}
	return render.Versions(std.out, versions)
}
