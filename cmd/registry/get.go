package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/schema/formats"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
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
	schema, err := client.Get[api.Schema](ctx, registry,
		withQuery(client.Path("subjects", c.Subject, "versions", c.Version), "deleted", whenSet(c.Deleted), "asOf", c.Past.AsOf))
	if err != nil {
		return err
	}
	if c.Output.json() {
		return printIndented(std.out, schema)
	}
	text := formats.LaidOut(schema.Text)
	if terminal.Is(std.out) { // A file must get the text itself.
		text = terminal.Lines(text)
	}
	_, err = fmt.Fprintln(std.out, strings.TrimSuffix(text, "\n"))
	return err
}
