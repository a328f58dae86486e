package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/internal/registry/catalog"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

type searchCommand struct {
	Text        string   `arg:"" optional:"" help:"Part of a name, in any letter case. Without it, --by lists every field or tag."`
	By          []string `enum:"subject,field,tag,id" placeholder:"ASPECT" help:"Search by subject, field or tag (default: all three), or by id."`
	Exact       bool     `help:"Match whole names only."`
	AllVersions bool     `help:"Search every live version, and not only each subject's latest."`
	Deleted     bool     `help:"Search what is soft-deleted too."`
	Format      string   `enum:"text,json,csv" default:"text" placeholder:"FORMAT" help:"Print text, json or csv."`
	Remote      remote   `embed:"" group:"Connection"`
}

func (*searchCommand) examples() string {
	return `registry search email
registry search ssn --by field --exact --all-versions
registry search PII --by tag --format csv`
}

func (c *searchCommand) Run(ctx context.Context, std streams) error {
	if strings.TrimSpace(c.Text) == "" && (len(c.By) == 0 || c.Exact) {
		return errors.New("give a text to search for, or list every tagged field with --by tag alone")
	}
	registry, err := c.Remote.connect()
	if err != nil {
		return err
	}
	options := client.SearchOptions{Text: c.Text, By: c.By, Exact: c.Exact, AllVersions: c.AllVersions, Deleted: c.Deleted}
	found, err := registry.Search(ctx, options)
	if err != nil {
		return err
	}
	if err := c.print(std, found); err != nil {
		return err
	}
	for _, gap := range found.Gaps {
		fmt.Fprintf(std.err, "warning: %s version %d: %s\n", terminal.Line(gap.Subject), gap.Version, terminal.Line(gap.Reason))
	}
	if len(found.Gaps) > 0 {
		return fmt.Errorf("the list may be incomplete: %s could not be searched in full", phrase.Count(len(found.Gaps), "version"))
	}
	return nil
}

func (c *searchCommand) print(std streams, found catalog.SearchPage) error {
	switch c.Format {
	case "json":
		return render.JSON(std.out, found)
	case "csv":
		return render.SearchCSV(std.out, found)
	default:
		return render.Search(std.out, found)
	}
}
