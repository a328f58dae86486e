package main

import (
	"context"
	"fmt"
	"net/http"

	"github.com/schemaregistry/schema-registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/terminal"
	"github.com/schemaregistry/schema-registry/internal/wire"
)

type registerCommand struct {
	Subject   string     `arg:"" help:"The subject."`
	File      string     `arg:"" help:"The schema's file."`
	Type      string     `placeholder:"TYPE" help:"avro, protobuf or json, where the extension does not tell."`
	Reference []string   `placeholder:"NAME=SUBJECT[@VERSION]" sep:"none" help:"What an import, a type's name or a $$ref stands for; the latest version by default. Repeatable."`
	Normalize bool       `help:"Store the normalized text."`
	Output    textOrJSON `embed:""`
	Remote    remote     `embed:"" group:"Connection"`
}

func (*registerCommand) examples() string {
	return `registry register orders-value order.avsc
registry register orders-value order.proto --reference money.proto=money@2`
}

func (c *registerCommand) Run(ctx context.Context, std streams) error {
	content, err := c.content()
	if err != nil {
		return err
	}
	server, err := c.Remote.connect()
	if err != nil {
		return err
	}
	schema, err := client.Send[wire.Schema](ctx, server, http.MethodPost,
		withQuery(client.Path("subjects", c.Subject, "versions"), "normalize", whenSet(c.Normalize)), wire.SchemaRequest{Content: content})
	switch {
	case err != nil:
		return asRefusal(std, err)
	case c.Output.json():
		return printIndented(std.out, schema)
	case schema.ID == nil:
		return fmt.Errorf("the answer of %s has no id; check that the URL is a schema registry's", server.URL())
	case schema.Version == 0: // Older registries answer only the id.
		fmt.Fprintf(std.out, "%s has the schema with id %d\n", terminal.Line(c.Subject), *schema.ID)
	default:
		fmt.Fprintf(std.out, "%s has the schema as version %d with id %d\n", terminal.Line(c.Subject), schema.Version, *schema.ID)
	}
	return nil
}

func (c *registerCommand) content() (model.Content, error) {
	file, err := schemaFiles{Type: c.Type}.read(c.File, nil)
	if err != nil {
		return model.Content{}, err
	}
	references, err := parseReferences(c.Reference)
	return model.Content{Type: file.Format.Name(), Text: file.Text, References: references}, err
}
