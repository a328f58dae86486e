package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/upstream"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

type registerCommand struct {
	Subject   string      `arg:"" help:"The subject."`
	File      string      `arg:"" help:"The schema's file."`
	Files     schemaFiles `embed:""`
	Reference []string    `placeholder:"NAME=SUBJECT[@VERSION]" sep:"none" help:"The version behind an import, where it cannot be inferred."`
	Normalize bool        `help:"Store the normalized text."`
	Force     bool        `help:"Register the schema even if it is incompatible. This needs --message, and the configure grant."`
	Message   string      `short:"m" placeholder:"TEXT" help:"Why the break is made, for the history."`
	Output    textOrJSON  `embed:""`
	Remote    remote      `embed:"" group:"Connection"`
}

func (*registerCommand) examples() string {
	return `registry register orders-value order.avsc
registry register orders-value order.proto --reference money.proto=money@2
registry register orders-value order.avsc --force --message 'No consumer reads the old id'`
}

func (c *registerCommand) Run(ctx context.Context, std streams) error {
	if err := c.checkFlags(); err != nil {
		return err
	}
	registry, err := c.Remote.connect()
	if err != nil {
		return err
	}
	proposal, err := c.proposal()
	if err != nil {
		return err
	}
	content, err := upstream.New(registry).Content(ctx, proposal)
	if err != nil {
		return err
	}
	request := api.SchemaRequest{Content: content}
	if registry.KeepsSources(ctx, c.Subject) {
		request.Source = proposal.File.AuthorSource()
	}
	schema, err := c.send(ctx, registry.CheckingUse(c.Remote.warn), request)
	switch {
	case errors.Is(err, errcode.InvalidSchema): // An invalid file exits with 2, whichever side notices it.
		return locateInvalid(ctx, registry, proposal, err)
	case err != nil:
		return asRefusal(std, err)
	case c.Output.json():
		return render.JSON(std.out, schema)
	case schema.ID == nil:
		return fmt.Errorf("the answer of %s has no id; check that the URL is a schema registry's", registry.URL())
	case schema.Version == 0: // Older registries answer only the id.
		fmt.Fprintf(std.out, "%s has the schema with id %d\n", terminal.Line(c.Subject), *schema.ID)
	default:
		fmt.Fprintf(std.out, "%s has the schema as version %d with id %d\n", terminal.Line(c.Subject), schema.Version, *schema.ID)
	}
	return nil
}

func (c *registerCommand) checkFlags() error {
	switch hasMessage := strings.TrimSpace(c.Message) != ""; {
	case c.Force && !hasMessage:
		return errors.New("--force needs a reason for the history; add --message")
	case hasMessage && !c.Force:
		return errors.New("--message is the reason for a deliberate break; add --force, or leave it out")
	}
	return nil
}

func (c *registerCommand) send(ctx context.Context, registry *client.Client, request api.SchemaRequest) (api.Schema, error) {
	if c.Force {
		return registry.Force(ctx, c.Subject, request, c.Normalize, c.Message)
	}
	return registry.Register(ctx, c.Subject, request, c.Normalize)
}

// proposal reads the file and the flags that go with it.
func (c *registerCommand) proposal() (upstream.Proposal, error) {
	file, err := c.Files.loader().Read(c.File)
	if err != nil {
		return upstream.Proposal{}, err
	}
	references, err := parseReferences(c.Reference)
	if err != nil {
		return upstream.Proposal{}, err
	}
	return upstream.Proposal{
		Subject:    c.Subject,
		File:       file,
		Search:     files.Search{Under: c.Files.Include},
		References: references,
		Normalize:  c.Normalize,
	}, nil
}

// locateInvalid adds the file to a registry's refusal of an invalid schema. The registry counts
// lines in the text that it got, so for a translated file a check finds the author's line.
func locateInvalid(ctx context.Context, registry *client.Client, p upstream.Proposal, refusal error) error {
	if p.File.Language != "" {
		_, err := upstream.New(registry).Check(ctx, p)
		if located, ok := errors.AsType[*files.Error](err); ok {
			return located
		}
	}
	return fmt.Errorf("%s: %w", p.File.Path, refusal)
}
