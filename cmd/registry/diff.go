package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/upstream"
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/schema/diff"
	"github.com/schemaregistry/schema-registry/internal/schema/formats"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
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

	// urlGiven is set if --url is on the command line, and not just in the environment.
	urlGiven bool
}

func (*diffCommand) examples() string {
	return `registry diff orders-value
registry diff orders-value 1 3 --lines
registry diff orders-value order.avsc
registry diff old/order.avsc order.avsc`
}

func (c *diffCommand) Run(ctx context.Context, std streams, line *kong.Context) error {
	c.urlGiven = given(line, "url")
	compare := c.compareVersions
	if c.To == "" && (files.FormatOf(c.From) != nil || c.Files.Type != "") {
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

func (c *diffCommand) print(out io.Writer, answer api.Diff) {
	for _, d := range answer.Differences {
		fmt.Fprintln(out, terminal.Line(diff.Line(d)))
	}
	if len(answer.Differences) == 0 {
		fmt.Fprintln(out, "No field differs.")
	} else if !c.Lines {
		return
	}
	for _, line := range render.Diff(formats.LaidOut(answer.From.Text), formats.LaidOut(answer.To.Text)) {
		fmt.Fprintln(out, strings.TrimRight(fmt.Sprintf("  %c %s", max(line.Mark, ' '), terminal.Line(line.Text)), " "))
	}
}

func (c *diffCommand) compareVersions(ctx context.Context) (api.Diff, error) {
	registry, err := c.Remote.connect()
	if err != nil {
		return api.Diff{}, err
	}
	return client.Get[api.Diff](ctx, registry,
		withQuery(client.Path("ext", "v1", "subjects", c.Subject, "diff"), "from", c.From, "to", c.To, "asOf", c.Past.AsOf))
}

// compareWithFile sets a file against an older one, or else against a subject's
// latest version.
func (c *diffCommand) compareWithFile(ctx context.Context) (api.Diff, error) {
	if c.Past.AsOf != "" {
		return api.Diff{}, errors.New("--as-of compares two versions of a subject; leave it out to compare with a file")
	}
	file, err := c.Files.read(c.From, nil)
	if err != nil {
		return api.Diff{}, err
	}
	next, err := c.Files.parse(ctx, file, file, true)
	if err != nil {
		return api.Diff{}, err
	}
	from, old, err := c.older(ctx, file)
	if err != nil {
		return api.Diff{}, err
	}
	return api.Diff{From: &from, To: unregistered(next), Differences: diff.Schemas(old, next)}, nil
}

// older reads the first argument. Subjects are often named like files, as those of
// Protobuf's imports are, so a file of that name does not settle which is meant.
func (c *diffCommand) older(ctx context.Context, newer *files.File) (api.Schema, compat.Schema, error) {
	info, err := os.Stat(c.Subject)
	isFile := err == nil && !info.IsDir()
	newerInfo, err := os.Stat(newer.Path)
	sameFile := isFile && err == nil && os.SameFile(info, newerInfo)
	if !isFile || sameFile {
		latest, old, err := c.latest(ctx)
		if err != nil {
			err = fmt.Errorf("%s is no file to compare with, and cannot be read as a subject: %w", c.Subject, err)
		}
		return latest, old, err
	}
	if c.Remote.URL != "" {
		latest, old, err := c.latest(ctx)
		switch {
		case c.urlGiven && !errors.Is(err, errcode.SubjectNotFound):
			return latest, old, err
		case err == nil:
			return latest, old, fmt.Errorf("%s is both a file and a subject; write ./%[1]s for the file, or add --url for the subject", c.Subject)
		}
	}
	old, err := c.Files.readOld(ctx, c.Subject, newer)
	if err != nil {
		return api.Schema{}, nil, err
	}
	return unregistered(old), old, nil
}

func (c *diffCommand) latest(ctx context.Context) (api.Schema, compat.Schema, error) {
	registry, err := c.Remote.connect()
	if err != nil {
		return api.Schema{}, nil, err
	}
	return upstream.New(registry).Latest(ctx, c.Subject)
}

func unregistered(schema compat.Schema) api.Schema {
	return api.Schema{Content: model.Content{Type: schema.Format().Name(), Text: schema.Text()}}
}
