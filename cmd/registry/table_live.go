package main

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/deltalog"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/iceberg"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/internal/schema/table"
)

// liveFlags is the flags of table that compare with a table which exists.
type liveFlags struct {
	Catalog  string   `xor:"live" placeholder:"URL" help:"Compare with the table --name in this Iceberg REST catalog."`
	DeltaLog string   `xor:"live" placeholder:"DIR" help:"Compare with the Delta table in this folder, and print the statements that mend it."`
	Sync     bool     `help:"Create the catalog's table, or evolve it in one commit."`
	Follow   bool     `help:"Do it again whenever the subject changes, until interrupted."`
	Drop     bool     `help:"Also drop the columns whose fields the subject has dropped."`
	Ignore   []string `sep:"none" placeholder:"COLUMN" help:"An extra column that is meant to be there; repeat it for more."`
	Strict   bool     `help:"Count a column as drift if it is optional or wider where its field is not."`
}

func (f liveFlags) isNamed() bool { return f.Catalog != "" || f.DeltaLog != "" }

// checkLiveFlags refuses a flag that would have no effect, since a user would rely on it.
func (c *tableCommand) checkLiveFlags() error {
	f := c.Live
	isDelta := f.DeltaLog != ""
	switch {
	case !f.isNamed() && (f.Sync || f.Follow || f.Drop || f.Strict || len(f.Ignore) > 0):
		return errors.New("--sync, --follow, --drop, --ignore and --strict are about a live table; add --catalog or --delta-log")
	case !f.isNamed():
		return nil
	case isDelta && f.Sync:
		return errors.New("--sync changes only tables in an Iceberg catalog; run the statements that are printed without it")
	case isDelta && c.Table != "":
		return errors.New("the log says which features the table has; leave out --table")
	case isDelta && c.As != "" && !c.printsOnlySQL():
		return errors.New("the statements for a Delta log are Spark's; give --as spark-sql, or leave it out")
	case !isDelta && c.As != "":
		return errors.New("a catalog's table is changed with --sync, and not by statements; leave out --as")
	case (f.Sync || f.Follow) && c.Subject == "":
		return errors.New("--sync and --follow need a subject's whole history; give --subject in place of files")
	case f.Follow && c.Version != "":
		return errors.New("--follow goes with the latest version; leave out --version")
	}
	return nil
}

func (c *tableCommand) printsOnlySQL() bool { return strings.EqualFold(c.As, "spark-sql") }

// runLive compares the subject with a live table, once or for good. registry is nil for files.
func (c *tableCommand) runLive(ctx context.Context, std streams, registry *client.Client, derive deriver) error {
	live := &liveTable{tableCommand: c, derive: derive}
	defer live.disconnect()
	if c.Live.Follow {
		return live.follow(ctx, std, registry)
	}
	drift, err := live.visit(ctx)
	if missing, ok := errors.AsType[*noTableError](err); ok {
		return c.printTable(std, missing.derived)
	}
	if err == nil {
		err = c.printDrift(std, drift)
	}
	if err == nil && !drift.InStep {
		return errRefused
	}
	return err
}

func (c *tableCommand) printDrift(std streams, drift table.Drift) error {
	switch {
	case c.Output.json() && c.Live.Follow:
		return render.JSONLine(std.out, drift)
	case c.Output.json():
		return render.JSON(std.out, drift)
	case c.printsOnlySQL():
		render.Drift(std.err, std.err, drift)
	default:
		render.Drift(std.out, std.err, drift)
	}
	render.Statements(std.out, drift.Statements)
	return nil
}

// noTableError says that the subject's version has no table to compare with.
type noTableError struct{ derived table.Table }

func (e *noTableError) Error() string {
	return "the version has no table: " + e.derived.Findings[0].Message
}

// liveTable is the table that the flags name.
type liveTable struct {
	*tableCommand
	derive deriver
	// catalog is nil until it is needed, and after a failure.
	catalog *iceberg.Catalog
}

// visit compares the table with the subject, and syncs it if the flags say so.
func (l *liveTable) visit(ctx context.Context) (table.Drift, error) {
	if l.Live.DeltaLog != "" {
		return l.visitDelta(ctx)
	}
	name, err := iceberg.ParseName(l.Name)
	if err != nil {
		return table.Drift{}, err
	}
	if l.catalog == nil {
		l.catalog, err = l.Catalog.connect(ctx, l.Live.Catalog, l.Remote.Timeout)
		if err != nil {
			return table.Drift{}, err
		}
	}
	judge := func(ctx context.Context, live *table.Live) (table.Plan, error) {
		return l.judge(ctx, "iceberg", name, live)
	}
	if l.Live.Sync {
		return l.catalog.Sync(ctx, name, judge)
	}
	return l.catalog.Drift(ctx, name, judge)
}

func (l *liveTable) disconnect() {
	if l.catalog != nil {
		l.catalog.Close()
		l.catalog = nil
	}
}

func (l *liveTable) visitDelta(ctx context.Context) (table.Drift, error) {
	live, folder, err := deltalog.Read(l.Live.DeltaLog)
	if err != nil {
		return table.Drift{}, err
	}
	name := []string{"delta", folder} // That is how Spark names a table by its place.
	if l.Name != "" {
		name = strings.Split(l.Name, ".")
	}
	plan, err := l.judge(ctx, "delta", name, live)
	plan.Drift.Table = cmp.Or(l.Name, l.Live.DeltaLog)
	return plan.Drift, err
}

// judge derives the subject's table in the live one's format, and compares the two. family is iceberg or delta.
func (l *liveTable) judge(ctx context.Context, family string, name []string, live *table.Live) (table.Plan, error) {
	options := client.TableOptions{Version: l.Version, As: family, Format: l.Table, WithNames: true}
	subject, err := l.derive(ctx, options)
	if err == nil && live != nil && live.FormatFor(subject.Format) != subject.Format {
		options.Format = live.FormatFor(subject.Format)
		subject, err = l.derive(ctx, options)
	}
	if err != nil {
		return table.Plan{}, err
	}
	if len(subject.Findings) > 0 {
		return table.Plan{}, &noTableError{derived: subject}
	}

	with := table.Comparison{Name: name, Subject: subject, Drop: l.Live.Drop, Strict: l.Live.Strict, Ignore: l.Live.Ignore}
	with.Pinned = l.Version != "" && !strings.EqualFold(l.Version, "latest")
	if l.Since != "" {
		with.Since, err = l.derive(ctx, client.TableOptions{Version: l.Since, As: family, Format: subject.Format})
		if err != nil {
			return table.Plan{}, err
		}
	}
	return table.Compare(live, with)
}
