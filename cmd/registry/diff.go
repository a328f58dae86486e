package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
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
)

type diffCommand struct {
	Subject string      `arg:"" help:"The subject, a context such as :.eu:, or the older of two files."`
	From    string      `arg:"" optional:"" help:"The older version (by default the one before TO), or a file, subject or context to compare with the first argument."`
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
registry diff old/order.avsc order.avsc
registry diff :.prod:orders-value :.staging:orders-value
registry diff :.prod: :.staging:`
}

func (c *diffCommand) Run(ctx context.Context, std streams, line *kong.Context) error {
	c.urlGiven = given(line, "url")
	compare := c.compareVersions
	fromIsFile := files.FormatOf(c.From) != nil || c.Files.Type != ""
	if c.fromIsSubject(fromIsFile) {
		return c.compareSubjects(ctx, std.out)
	}
	if fromIsFile && c.To == "" {
		compare = c.compareWithFile
	}
	answer, err := compare(ctx)
	if err != nil {
		return err
	}
	if c.Output.json() {
		return render.JSON(std.out, answer)
	}
	render.Differences(std.out, answer, c.Lines)
	return nil
}

func (c *diffCommand) compareVersions(ctx context.Context) (api.Diff, error) {
	registry, err := c.Remote.connect()
	if err != nil {
		return api.Diff{}, err
	}
	return registry.Diff(ctx, c.Subject, client.DiffOptions{From: c.From, To: c.To, AsOf: c.Past.AsOf})
}

// compareWithFile compares a file with an older file, or with a subject's latest version.
func (c *diffCommand) compareWithFile(ctx context.Context) (api.Diff, error) {
	if c.Past.AsOf != "" {
		return api.Diff{}, errors.New("--as-of compares two versions of a subject; leave it out to compare with a file")
	}
	loader := c.Files.loader()
	file, err := loader.Read(c.From)
	if err != nil {
		return api.Diff{}, err
	}
	newer, err := loader.Parse(ctx, file, file)
	if err != nil {
		return api.Diff{}, err
	}
	from, older, err := c.readOlder(ctx, file)
	if err != nil {
		return api.Diff{}, err
	}
	return api.Diff{From: &from, To: unregistered(newer), Differences: diff.Schemas(older, newer)}, nil
}

// readOlder reads the first argument, as a file or as a subject. Subjects are often named
// like files, as those of Protobuf's imports are, so a file of that name does not settle it.
func (c *diffCommand) readOlder(ctx context.Context, newer *files.File) (api.Schema, compat.Schema, error) {
	if !couldBeOlderFile(c.Subject, newer.Path) {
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
		case err == nil: // The URL is from the environment, so it does not show what is meant.
			const advice = "%s is both a file and a subject; write ./%[1]s for the file, or add --url for the subject"
			return api.Schema{}, nil, fmt.Errorf(advice, c.Subject)
		}
	}
	old, err := c.Files.loader().ReadOld(ctx, c.Subject, newer)
	if err != nil {
		return api.Schema{}, nil, err
	}
	return unregistered(old), old, nil
}

// couldBeOlderFile reports whether an argument names a file to compare the newer one with. The newer
// file itself counts only if the argument is plainly a path: absolute, or starting with ./ or ../.
func couldBeOlderFile(argument, newer string) bool {
	reader := files.Reader{}
	if _, typeName := reader.Split(argument); typeName != "" {
		return true
	}
	info, err := os.Stat(argument)
	if err != nil || info.IsDir() {
		return false
	}
	first, _, _ := strings.Cut(filepath.ToSlash(argument), "/")
	if filepath.IsAbs(argument) || first == "." || first == ".." {
		return true
	}
	newerInfo, err := os.Stat(newer)
	return err != nil || !os.SameFile(info, newerInfo)
}

func (c *diffCommand) latest(ctx context.Context) (api.Schema, compat.Schema, error) {
	registry, err := c.Remote.connect()
	if err != nil {
		return api.Schema{}, nil, err
	}
	return upstream.New(registry).Latest(ctx, c.Subject)
}

// unregistered describes a file's schema as the API would, without a subject or version.
func unregistered(schema compat.Schema) api.Schema {
	return api.Schema{Content: model.Content{Type: schema.Format().Name(), Text: schema.Text()}}
}
