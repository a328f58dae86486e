package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/table"
)

type tableCommand struct {
	Files   []string `arg:"" optional:"" name:"file" help:"The versions, oldest first, in place of --subject."`
	Subject string   `placeholder:"SUBJECT" help:"The subject in a registry."`
	Version string   `placeholder:"N" help:"The version to give the table at; the latest by default."`
	As      string   `placeholder:"FORM" help:"iceberg or delta for the schema's JSON, spark-sql or trino-sql for DDL."`
	Since   string   `placeholder:"N" help:"Print the statements that lead on from this version, or say that a live table has its names."`
	Table   string   `placeholder:"FORMAT" help:"The table's format, by default the policy's: ${table_formats}."`
	Name    string   `placeholder:"NAME" help:"The table's name in SQL or in the catalog, such as sales.orders."`

	Live        liveFlags    `embed:"" group:"Live table"`
	Catalog     catalogLogin `embed:"" group:"Catalog" prefix:"catalog-"`
	schemaFiles `embed:""`
	Output      textOrJSON `embed:""`
	Remote      remote     `embed:"" group:"Connection"`
}

func (*tableCommand) examples() string {
	return `registry table --subject orders-value --as iceberg
registry table --subject orders-value --as spark-sql --since 3 --name lake.sales.orders
registry table v1.proto v2.proto --as delta --table delta-mapping
registry table --subject orders-value --catalog https://catalog.example.com --name sales.orders --sync
registry table --subject orders-value --delta-log /lake/orders`
}

// Help is the text that kong prints under the command's summary.
func (*tableCommand) Help() string {
	return "Exits with 1 if the version has no table, no statements lead to it, or a live table has drifted."
}

func (c *tableCommand) Run(ctx context.Context, std streams, line *kong.Context) error {
	hasSubject := c.Subject != ""
	hasFiles := len(c.Files) > 0
	switch {
	case !hasSubject && (!hasFiles || given(line, "url")):
		return errors.New("give --subject for a table from a registry, or only schema files, oldest first")
	case hasSubject && hasFiles:
		return errors.New("with --subject the registry has the versions; name no files")
	}
	if err := c.checkLiveFlags(); err != nil {
		return err
	}
	derive := c.fromFiles
	var registry *client.Client
	if hasSubject {
		var err error
		registry, err = c.Remote.connect()
		if err != nil {
			return err
		}
		if c.Live.Sync {
			registry = registry.Fresh() // A stale node might take the table back to an earlier version.
		}
		derive = func(ctx context.Context, o client.TableOptions) (table.Table, error) {
			return registry.Table(ctx, c.Subject, o)
		}
	}
	if c.Live.isNamed() {
		return c.runLive(ctx, std, registry, derive)
	}
	derived, err := derive(ctx, client.TableOptions{Version: c.Version, As: c.As, Format: c.Table, Since: c.Since, Name: c.Name})
	if err != nil {
		return err
	}
	return c.printTable(std, derived)
}

// deriver gives a table from a registry or from files.
type deriver func(context.Context, client.TableOptions) (table.Table, error)

// printTable prints a derived table, and returns errRefused if it has findings.
func (c *tableCommand) printTable(std streams, derived table.Table) (err error) {
	if c.Output.json() {
		err = render.JSON(std.out, derived)
	} else {
		err = render.Table(std.out, std.err, derived)
	}
	if err == nil && len(derived.Findings) > 0 {
		return errRefused
	}
	return err
}

// fromFiles takes the files for the versions of a subject, numbered from 1.
func (c *tableCommand) fromFiles(ctx context.Context, o client.TableOptions) (table.Table, error) {
	last, err := c.fileNumber("--version", cmp.Or(o.Version, "latest"))
	if err != nil {
		return table.Table{}, err
	}
	since, err := c.fileNumber("--since", o.Since)
	if err != nil {
		return table.Table{}, err
	}
	loader := c.loader()
	newest, err := loader.Read(c.Files[len(c.Files)-1])
	if err != nil {
		return table.Table{}, err
	}
	var versions table.History
	for i, path := range c.Files[:last] {
		schema, err := loader.ReadOld(ctx, path, newest)
		// As in a check, only the last file must be valid throughout. The others need readable types.
		if err == nil && (i == last-1 || table.IsGuess(schema)) {
			schema, err = loader.ReadValid(ctx, path, newest)
		}
		if err != nil {
			return table.Table{}, err
		}
		versions = append(versions, table.Version{Number: i + 1, Schema: schema})
	}
	name := cmp.Or(o.Name, table.DefaultName(newest.Stem()))
	request := table.Request{As: o.As, Format: o.Format, Since: since, Name: name, WithNames: o.WithNames}
	return table.Describe(versions, request, compat.NewBudget(ctx, check.DefaultSteps))
}

// fileNumber reads a flag that names a file by its position. An empty flag gives 0.
func (c *tableCommand) fileNumber(flag, text string) (int, error) {
	if text == "" {
		return 0, nil
	}
	if strings.EqualFold(text, "latest") {
		return len(c.Files), nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > len(c.Files) {
		return 0, fmt.Errorf("%s %.80q is not one of the files, which count from 1 to %d", flag, text, len(c.Files))
	}
	return n, nil
}
