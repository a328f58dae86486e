package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/diff"
	"github.com/schemaregistry/schema-registry/internal/explain"
	"github.com/schemaregistry/schema-registry/internal/formats"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/sources"
	"github.com/schemaregistry/schema-registry/internal/terminal"
	"github.com/schemaregistry/schema-registry/internal/wire"
)

type diffCommand struct {
	Subject string     `arg:"" help:"The subject, or the older of two files."`
	From    string     `arg:"" optional:"" help:"The older version (by default the one before TO), or the newer of two files."`
	To      string     `arg:"" optional:"" help:"The newer version; the latest by default."`
	Lines   bool       `help:"Show the changed lines of the text too."`
	Output  textOrJSON `embed:""`
	Remote  remote     `embed:"" group:"Connection"`
}

func (*diffCommand) examples() string {
	return `registry diff orders-value
registry diff orders-value 1 3 --lines
registry diff old/order.avsc order.avsc`
}

func (c *diffCommand) Run(ctx context.Context, std streams) error {
	compare := c.compareVersions
	if sources.FormatOf(c.From) != nil && c.To == "" {
		compare = c.compareFiles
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
	return client.Get[wire.Diff](ctx, registry, withQuery(client.Path("ext", "v1", "subjects", c.Subject, "diff"), "from", c.From, "to", c.To))
}

func (c *diffCommand) compareFiles(ctx context.Context) (wire.Diff, error) {
	var schemas [2]compat.Schema
	var sides [2]wire.Schema
	for i, path := range [...]string{c.Subject, c.From} {
		file, err := sources.Read(path, nil)
		if err == nil {
			err = sources.Link(file, sources.Search{})
		}
		if err == nil {
			schemas[i], err = file.Parse(ctx, true)
		}
		if err != nil {
			return wire.Diff{}, err
		}
		sides[i].Content = model.Content{Type: file.Format.Name(), Text: schemas[i].Text()}
	}
	return wire.Diff{From: &sides[0], To: sides[1], Differences: diff.Schemas(schemas[0], schemas[1])}, nil
}
