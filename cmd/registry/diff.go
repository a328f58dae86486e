package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/consult"
	"github.com/schemaregistry/schema-registry/internal/diff"
	"github.com/schemaregistry/schema-registry/internal/explain"
	"github.com/schemaregistry/schema-registry/internal/formats"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/sources"
	"github.com/schemaregistry/schema-registry/internal/terminal"
	"github.com/schemaregistry/schema-registry/internal/wire"
)

type diffCommand struct {
	Subject string      `arg:"" help:"The subject, or the older of two files."`
	From    string      `arg:"" optional:"" help:"The older version (by default the one before TO), or a file to compare with the first argument."`
	To      string      `arg:"" optional:"" help:"The newer version; the latest by default."`
	Lines   bool        `help:"Show the changed lines of the text too."`
	Past    pastFlag    `embed:""`
	Files   schemaFiles `embed:""`
	Output  textOrJSON  `embed:""`
	Remote  remote      `embed:"" group:"Connection"`
}

func (*diffCommand) examples() string {
	return `registry diff orders-value
registry diff orders-value 1 3 --lines
registry diff orders-value order.avsc
registry diff old/order.avsc order.avsc`
}

func (c *diffCommand) Run(ctx context.Context, std streams) error {
	compare := c.compareVersions
	if c.To == "" && (sources.FormatOf(c.From) != nil || c.Files.Type != "") {
		compare = c.compareWithFile
	}
	answer, err := compare(ctx)
	switch {
	case err != nil:
		return err
	case c.Output.json():
		return printIndented(std.out, answer)
	case answer.From == nil:
		fmt.Fprintf(std.out, "Version %d has no live version before it.\n", answer.To.Version)
		return nil
	case answer.To.Subject != "":
		fmt.Fprintf(std.out, "%s: version %d -> %d\n", terminal.Line(answer.To.Subject), answer.From.Version, answer.To.Version)
	}
	c.print(std.out, answer)
	return nil
}

func (c *diffCommand) print(out io.Writer, answer wire.Diff) {
	for _, d := range answer.Differences {
		fmt.Fprintln(out, terminal.Line(diff.Line(d)))
	}
	if len(answer.Differences) == 0 {
		fmt.Fprintln(out, "No field differs.")
	} else if !c.Lines {
		return
	}
	for _, line := range explain.Diff(formats.LaidOut(answer.From.Text), formats.LaidOut(answer.To.Text)) {
		fmt.Fprintln(out, strings.TrimRight(fmt.Sprintf("  %c %s", max(line.Mark, ' '), terminal.Line(line.Text)), " "))
	}
}

func (c *diffCommand) compareVersions(ctx context.Context) (wire.Diff, error) {
	registry, err := c.Remote.connect()
	if err != nil {
		return wire.Diff{}, err
	}
	return client.Get[wire.Diff](ctx, registry,
		withQuery(client.Path("ext", "v1", "subjects", c.Subject, "diff"), "from", c.From, "to", c.To, "asOf", c.Past.AsOf))
}

// compareWithFile sets a file against an older one, or else against a subject's
// latest version.
func (c *diffCommand) compareWithFile(ctx context.Context) (wire.Diff, error) {
	if c.Past.AsOf != "" {
		return wire.Diff{}, errors.New("--as-of compares two versions of a subject; leave it out to compare with a file")
	}
	file, err := c.Files.read(c.From, nil)
	if err != nil {
		return wire.Diff{}, err
	}
	next, err := c.Files.parse(ctx, file, file, true)
	if err != nil {
		return wire.Diff{}, err
	}
	from, old, err := c.older(ctx, file)
	if err != nil {
		return wire.Diff{}, err
	}
	return wire.Diff{From: &from, To: unregistered(next), Differences: diff.Schemas(old, next)}, nil
}

func (c *diffCommand) older(ctx context.Context, newer *sources.File) (wire.Schema, compat.Schema, error) {
	if info, err := os.Stat(c.Subject); err == nil && !info.IsDir() {
		old, err := c.Files.readOld(ctx, c.Subject, newer)
		if err != nil {
			return wire.Schema{}, nil, err
		}
		return unregistered(old), old, nil
	}
	registry, err := c.Remote.connect()
	if err != nil {
		return wire.Schema{}, nil, err
	}
	latest, old, err := consult.New(registry).Latest(ctx, c.Subject)
	if err != nil {
		err = fmt.Errorf("%s is no file, and cannot be read as a subject: %w", c.Subject, err)
	}
	return latest, old, err
}

func unregistered(schema compat.Schema) wire.Schema {
	return wire.Schema{Content: model.Content{Type: schema.Format().Name(), Text: schema.Text()}}
}
