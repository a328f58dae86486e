package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/upstream"
	"github.com/schemaregistry/schema-registry/internal/registry/consumer"
)

type consumeCommand struct {
	Subject   string      `arg:"" help:"The subject."`
	File      string      `arg:"" optional:"" help:"The reader schema. It needs only the fields that are read."`
	As        string      `required:"" placeholder:"NAME" help:"The consumer's name."`
	At        int32       `placeholder:"VERSION" help:"Read with this version of the subject, in place of a file."`
	Contact   string      `placeholder:"TEXT" help:"How to reach the team, such as a channel."`
	Expires   string      `placeholder:"DATE" help:"When the declaration stops counting: a date, or a period from now such as 90d."`
	Withdraw  bool        `help:"Remove the declaration."`
	Files     schemaFiles `embed:""`
	Reference []string    `placeholder:"NAME=SUBJECT[@VERSION]" sep:"none" help:"The version behind an import, where it cannot be inferred."`
	Output    textOrJSON  `embed:""`
	Remote    remote      `embed:"" group:"Connection"`
}

func (*consumeCommand) examples() string {
	return `registry consume orders-value billing-order.avsc --as billing --contact '#billing' --expires 180d
registry consume orders-value --at 3 --as shipping
registry consume orders-value --as shipping --withdraw`
}

func (c *consumeCommand) Run(ctx context.Context, std streams) error {
	if c.As == "" {
		return errors.New("--as is empty; give the consumer a name")
	}
	if countTrue(c.File != "", c.At != 0, c.Withdraw) != 1 {
		return errors.New("give one of a schema's file, --at and --withdraw")
	}
	registry, err := c.Remote.connect()
	if err != nil {
		return err
	}
	var shown consumer.Consumer
	if c.Withdraw {
		shown, err = registry.WithdrawConsumer(ctx, c.Subject, c.As)
	} else {
		shown, err = c.declare(ctx, registry)
	}
	switch {
	case err != nil:
		return asRefusal(std, err)
	case c.Output.json():
		return render.JSON(std.out, shown)
	case c.Withdraw:
		fmt.Fprintln(std.out, "This declaration was withdrawn:")
	}
	return render.Consumers(std.out, shown)
}

func countTrue(conditions ...bool) (count int) {
	for _, holds := range conditions {
		if holds {
			count++
		}
	}
	return count
}

func (c *consumeCommand) declare(ctx context.Context, registry *client.Client) (consumer.Consumer, error) {
	expires, err := dateOrPeriod("--expires", c.Expires)
	if err != nil {
		return consumer.Consumer{}, err
	}
	declaration := consumer.Declaration{Version: c.At, Contact: c.Contact, Expires: expires}
	if c.File != "" {
		if err := c.readSchema(ctx, registry, &declaration); err != nil {
			return consumer.Consumer{}, err
		}
	}
	return registry.DeclareConsumer(ctx, c.Subject, c.As, declaration)
}

// readSchema puts the file into a declaration, with references as a registration would find them.
func (c *consumeCommand) readSchema(ctx context.Context, registry *client.Client, d *consumer.Declaration) error {
	file, err := c.Files.loader().Read(c.File)
	if err != nil {
		return err
	}
	references, err := parseReferences(c.Reference)
	if err != nil {
		return err
	}
	proposal := upstream.Proposal{Subject: c.Subject, File: file, Search: files.Search{Under: c.Files.Include}, References: references}
	content, err := upstream.New(registry).Content(ctx, proposal)
	d.Type = content.Type
	d.Text = content.Text
	d.References = content.References
	return err
}

type consumersCommand struct {
	Prefix string     `arg:"" optional:"" help:"Only the subjects that start like this."`
	Output textOrJSON `embed:""`
	Remote remote     `embed:"" group:"Connection"`
}

func (*consumersCommand) examples() string {
	return `registry consumers
registry consumers orders-value`
}

func (c *consumersCommand) Run(ctx context.Context, std streams) error {
	registry, err := c.Remote.connect()
	if err != nil {
		return err
	}
	consumers, err := registry.Consumers(ctx, c.Prefix)
	switch {
	case err != nil:
		return err
	case c.Output.json():
		return render.JSON(std.out, consumers)
	case len(consumers) == 0:
		fmt.Fprintln(std.err, "No consumer is declared.")
		return nil
	}
	return render.Consumers(std.out, consumers...)
}
