package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/sources"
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
	file, err := readTyped(c.File, c.Type)
	if err != nil {
		return model.Content{}, err
	}
	content := model.Content{Type: file.Format.Name(), Text: file.Text}
	for _, text := range c.Reference {
		name, subject, _ := strings.Cut(text, "=")
		reference := model.Reference{Name: name, Subject: subject, Version: registry.Latest}
		if at := strings.LastIndexByte(subject, '@'); at >= 0 {
			if number, err := strconv.ParseInt(subject[at+1:], 10, 32); err == nil {
				reference.Subject, reference.Version = subject[:at], int32(number)
			}
		}
		if reference.Name == "" || reference.Subject == "" {
			return content, fmt.Errorf("%q is not a reference; write it like --reference money.proto=money@2", text)
		}
		content.References = append(content.References, reference)
	}
	return content, nil
}

// readTyped reads a schema's file as the --type flag says, which may be empty.
func readTyped(path, typeName string) (file *sources.File, err error) {
	var format compat.Format
	if typeName != "" {
		if format, err = sources.Named(typeName); err != nil {
			return nil, err
		}
	}
	if file, err = sources.Read(path, format); errors.Is(err, sources.ErrUnknownFormat) {
		err = fmt.Errorf("%w; add --type", err)
	}
	return file, err
}
