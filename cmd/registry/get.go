package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/internal/api"
)

type getCommand struct {
	Subject string     `arg:"" optional:"" help:"The subject. With --id, it only says which context the id counts in."`
	Version string     `arg:"" optional:"" help:"A version's number; the latest by default."`
	ID      *int32     `name:"id" placeholder:"N" help:"Print the schema that has this id, as a Kafka message carries it."`
	Deleted bool       `help:"Find a soft-deleted version too."`
	Source  bool       `help:"Print the schema as its author wrote it, with its comments."`
	Past    pastFlag   `embed:""`
	Output  textOrJSON `embed:""`
	Remote  remote     `embed:"" group:"Connection"`
}

func (*getCommand) examples() string {
	return `registry get orders-value > order.avsc
registry get orders-value 3 --format json
registry get orders-value --source > order.avdl
registry get orders-value --as-of 41
registry get --id 17`
}

func (c *getCommand) Run(ctx context.Context, std streams) error {
	registry, err := c.Remote.connect()
	if err != nil {
		return err
	}
	if c.Source && c.ID != nil {
		return errors.New("a source belongs to a version, and not to an id; name the subject in place of --id")
	}
	schema, err := c.read(ctx, registry)
	if err != nil {
		return err
	}
	if c.Source {
		return c.printSource(ctx, std, registry, schema.Version)
	}
	if c.Output.json() {
		return render.JSON(std.out, schema)
	}
	return render.Schema(std.out, schema.Text)
}

func (c *getCommand) printSource(ctx context.Context, std streams, registry *client.Client, version int32) error {
	original, err := registry.Source(ctx, c.Subject, version, c.Past.AsOf)
	if err != nil {
		return err
	}
	if c.Output.json() {
		return render.JSON(std.out, original)
	}
	return render.Source(std.out, std.err, original)
}

func (c *getCommand) read(ctx context.Context, registry *client.Client) (api.Schema, error) {
	switch {
	case c.ID == nil && c.Subject == "":
		return api.Schema{}, errors.New("<subject> is empty; give it a value, or use --id")
	case c.ID == nil:
		visible := client.Visibility{Deleted: c.Deleted, AsOf: c.Past.AsOf}
		return registry.Version(ctx, c.Subject, cmp.Or(c.Version, client.Latest), visible)
	case c.Version != "" || c.Past.AsOf != "":
		return api.Schema{}, errors.New("an id always has the same schema; leave out the version and --as-of")
	default:
		return registry.SchemaByID(ctx, *c.ID, c.Subject)
	}
}
