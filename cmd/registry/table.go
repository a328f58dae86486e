package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/table"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

type tableCommand struct {
	Files   []string `arg:"" optional:"" name:"file" help:"The versions, oldest first, in place of --subject."`
	Subject string   `placeholder:"SUBJECT" help:"The subject in a registry."`
	Version string   `placeholder:"N" help:"The version to give the table at; the latest by default."`
	As      string   `placeholder:"FORM" help:"iceberg or delta for the schema's JSON, spark-sql or trino-sql for DDL."`
	Since   string   `placeholder:"N" help:"Print the ALTER TABLE statements that lead on from this version."`
	Table   string   `placeholder:"FORMAT" help:"The table's format, by default the policy's: iceberg-v2 (or iceberg), iceberg-v3, delta, delta-mapping, delta-widening or delta-mapping-widening."`
	Name    string   `placeholder:"NAME" help:"The table's name in SQL, such as lake.sales.orders."`

	schemaFiles `embed:""`
	Output      textOrJSON `embed:""`
	Remote      remote     `embed:"" group:"Connection"`
}

func (*tableCommand) examples() string {
	return `registry table --subject orders-value --as iceberg
registry table --subject orders-value --as spark-sql --since 3 --name lake.sales.orders
registry table v1.proto v2.proto --as delta --table delta-mapping`
}

// Help follows the summary.
func (*tableCommand) Help() string {
	return "Exits with 1 if the version has no table, or no statements lead to it."
}

func (c *tableCommand) Run(ctx context.Context, std streams, line *kong.Context) error {
	derive := c.fromFiles
	switch {
	case c.Subject == "" && (len(c.Files) == 0 || given(line, "url")):
		return errors.New("give --subject for a table from a registry, or only schema files, oldest first")
	case len(c.Files) == 0:
		derive = c.fromRegistry
	case c.Subject != "":
		return errors.New("with --subject the registry has the versions; name no files")
	}
	derived, err := derive(ctx)
	switch {
	case err != nil:
		return err
	case c.Output.json():
		err = printIndented(std.out, derived)
	default:
		err = printTable(std, derived)
	}
	if err == nil && len(derived.Findings) > 0 {
		return errRefused
	}
	return err
}

// printTable keeps all but the schema or script off the standard output, which
// an engine may be reading.
func printTable(std streams, derived table.Table) error {
	list := func(severity string, findings []table.Finding) {
		for _, f := range findings {
			fmt.Fprintf(std.err, "%s %s in version %d: %s\n  advice: %s\n",
				severity, terminal.Line(f.ErrorType), f.Version, terminal.Line(f.Message), terminal.Line(f.Advice))
		}
	}
	list("warning", derived.Warnings)
	list("error", derived.Findings)
	for _, note := range derived.Notes {
		fmt.Fprintln(std.err, "note:", terminal.Line(note))
	}
	if derived.Text == "" && len(derived.Findings) == 0 {
		fmt.Fprintf(std.err, "note: No column changes from version %d to version %d.\n", derived.Since, derived.Version)
	}
	if terminal.Is(std.out) {
		derived.Text = terminal.Lines(derived.Text)
	}
	_, err := io.WriteString(std.out, derived.Text)
	return err
}

func (c *tableCommand) fromRegistry(ctx context.Context) (table.Table, error) {
	connection, err := c.Remote.connect()
	if err != nil {
		return table.Table{}, err
	}
	return client.Get[table.Table](ctx, connection, withQuery(client.Path("ext", "v1", "subjects", c.Subject, "table"),
		"version", c.Version, "as", c.As, "since", c.Since, "table", c.Table, "name", c.Name))
}

func (c *tableCommand) fromFiles(ctx context.Context) (_ table.Table, err error) {
	last, badVersion := c.number("--version", cmp.Or(c.Version, "latest"))
	since, badSince := c.number("--since", c.Since)
	if err := cmp.Or(badVersion, badSince); err != nil {
		return table.Table{}, err
	}
	newest, err := c.read(c.Files[len(c.Files)-1], nil)
	if err != nil {
		return table.Table{}, err
	}
	history := make(table.History, last)
	for i := range history {
		history[i].Number = i + 1
		if history[i].Schema, err = c.readOld(ctx, c.Files[i], newest); err != nil {
			return table.Table{}, err
		}
	}
	name := cmp.Or(c.Name, table.DefaultName(strings.TrimSuffix(filepath.Base(newest.Path), filepath.Ext(newest.Path))))
	request := table.Request{As: c.As, Format: c.Table, Since: since, Name: name}
	return table.Describe(history, request, compat.NewBudget(ctx, check.DefaultSteps))
}

// number reads a flag that counts the files, and gives 0 for an empty one.
func (c *tableCommand) number(flag, text string) (int, error) {
	if strings.EqualFold(text, "latest") {
		return len(c.Files), nil
	}
	n, err := strconv.Atoi(text)
	if text != "" && (err != nil || n < 1 || n > len(c.Files)) {
		return 0, fmt.Errorf("%s %.80q is not one of the files, which count from 1 to %d", flag, text, len(c.Files))
	}
	return n, nil
}
