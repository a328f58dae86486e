package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/migrate"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

// maxMismatches is how many clashes or differences are printed.
const maxMismatches = 20

type migrateCommand struct {
	From     string        `group:"Source" placeholder:"URL" xor:"source" help:"The registry to copy. It is only read."`
	FromDump string        `placeholder:"FILE" xor:"source,lasting" help:"A dump of its _schemas topic instead, or - for standard input."`
	DryRun   bool          `xor:"how" help:"Say what would be copied, and write nothing."`
	Follow   bool          `xor:"how,lasting" help:"Keep copying, deletes included. The target refuses other writes until --cut-over."`
	CutOver  bool          `xor:"how,lasting" help:"End following: copy the rest, compare, and let the target take writes. Without --from, only lift that lock."`
	Interval time.Duration `default:"5s" help:"The pause between the passes of --follow."`

	Remote remote `embed:"" group:"Target"`
	Source login  `embed:"" prefix:"from-" group:"Source"`
}

func (*migrateCommand) examples() string {
	return `registry migrate --from http://old.example.com:8081 --dry-run
registry migrate --from https://old.example.com --from-user KEY --follow
registry migrate --from https://old.example.com --from-user KEY --cut-over
registry migrate --from-dump schemas.txt --url http://127.0.0.1:8081`
}

// Help follows the summary.
func (*migrateCommand) Help() string {
	return "Exits with 0 if the target has all that the source has, 1 after a clash or a difference, and 2 if it could not finish."
}

func (c *migrateCommand) Run(ctx context.Context, std streams) error {
	target, err := c.Remote.connect()
	if err != nil {
		return err
	}
	if c.CutOver && c.From == "" {
		return endFollowing(ctx, target, std.out)
	}
	source, err := c.source(std.in)
	if err != nil {
		return err
	}
	progress := terminal.NewProgress(std.err)
	o := migrate.Options{Source: source, Target: target, Progress: progress.Report}
	var report migrate.Report
	switch {
	case c.Follow:
		return c.follow(ctx, o, std, progress)
	case c.DryRun:
		report, err = migrate.DryRun(ctx, o)
	case c.CutOver:
		report, err = migrate.CutOver(ctx, o)
	default:
		report, err = migrate.Run(ctx, o)
	}
	progress.Done()
	if err != nil {
		return explainMigration(err)
	}
	return c.print(std.out, report)
}

func endFollowing(ctx context.Context, target *client.Client, out io.Writer) error {
	switch err := migrate.Release(ctx, target); {
	case errors.Is(err, migrate.ErrNotFollowing):
		fmt.Fprintln(out, "The target follows no registry, so there is nothing to cut over. It takes writes.")
	case err != nil:
		return explainMigration(err)
	default:
		fmt.Fprintln(out, "The target takes writes again. It was not compared with the source.")
	}
	return nil
}

func explainMigration(err error) error {
	switch {
	case errors.Is(err, migrate.ErrNotFollowing): // A script would take success as leave to move the clients.
		return fmt.Errorf("%w, so nothing was copied or compared; check --url, and unless it has been cut over already, run the command without --cut-over", err)
	case errors.Is(err, context.Canceled):
		return errors.New("interrupted; what was copied stays, and running the command again resumes")
	default:
		return err
	}
}

func (c *migrateCommand) source(in io.Reader) (*migrate.Source, error) {
	var data []byte
	var err error
	switch {
	case c.From != "":
		registry, err := client.New(c.Source.options(c.From))
		if err != nil {
			return nil, fmt.Errorf("--from: %w", err)
		}
		return migrate.FromRegistry(registry), nil
	case c.FromDump == "":
		return nil, errors.New("name the source with --from URL or --from-dump FILE")
	case c.FromDump == "-":
		data, err = io.ReadAll(in)
	default:
		data, err = os.ReadFile(c.FromDump)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the dump: %w", err)
	}
	source, err := migrate.FromDump(data)
	if err != nil {
		return nil, fmt.Errorf("nothing was imported from %s:\n%w", c.FromDump, err)
	}
	return source, nil
}

func (c *migrateCommand) follow(ctx context.Context, o migrate.Options, std streams, progress *terminal.Progress) error {
	const stillLocked = "The target refuses other writes until `registry migrate --cut-over`."
	if c.Interval <= 0 {
		return errors.New("--interval must be above zero, such as 5s")
	}
	var noted []string
	started, last := false, ""
	report, err := migrate.Follow(ctx, o, c.Interval, func(report migrate.Report, err error) {
		progress.Done()
		if !started {
			started = true
			fmt.Fprintln(std.out, "Following.", stillLocked)
		}
		const inStep = "In step with the source."
		stream, line := std.out, cmp.Or(migrated(report, "Copied", "changed", "removed"), inStep)
		if err != nil {
			stream, line = std.err, "Will try again: "+terminal.Line(err.Error())
		}
		if line != last || err == nil && line != inStep {
			fmt.Fprintln(stream, time.Now().Format(time.TimeOnly), line)
		}
		for _, note := range report.Notes {
			if !slices.Contains(noted, note) {
				noted = append(noted, note)
				fmt.Fprintln(std.out, "Note:", terminal.Line(note))
			}
		}
		last = line
	})
	progress.Done()
	switch {
	case errors.Is(err, context.Canceled) && started:
		fmt.Fprintln(std.out, "Stopped. Run the command again to go on.", stillLocked)
	case err != nil:
		return explainMigration(err)
	case report.OK():
		fmt.Fprintln(std.out, "Stopped, since the migration was cut over or another run took over.")
	default:
		err = c.print(std.out, report)
		if started {
			fmt.Fprintln(std.out, stillLocked)
		}
	}
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// migrated says what was added, changed and removed, in the given verbs.
func migrated(r migrate.Report, add, change, remove string) string {
	if len(r.Added)+len(r.Changed)+len(r.Removed) == 0 {
		return ""
	}
	parts := []string{add + " " + r.Added.String()}
	if len(r.Changed) > 0 {
		parts = append(parts, change+" "+r.Changed.String())
	}
	if len(r.Removed) > 0 {
		parts = append(parts, remove+" "+r.Removed.String())
	}
	return strings.Join(parts, "; ") + "."
}

func (c *migrateCommand) print(out io.Writer, r migrate.Report) error {
	fmt.Fprintf(out, "The source holds %s.\n", r.Source)
	switch {
	case len(r.Clashes) > 0:
		fmt.Fprintln(out, "Stopped before writing, since the target's own data clashes with it:")
		printMismatches(out, r.Clashes)
		fmt.Fprintln(out, "Make these agree, or migrate into an empty registry.")
		return errRefused
	case c.DryRun:
		fmt.Fprintln(out, cmp.Or(migrated(r, "Would copy", "change", "remove"), "There is nothing to copy."))
	default:
		fmt.Fprintln(out, cmp.Or(migrated(r, "Copied", "changed", "removed"), "There was nothing to copy."))
	}
	if len(r.Extra) > 0 {
		fmt.Fprintf(out, "The target keeps %s that the source lacks.\n", r.Extra)
	}
	for _, note := range r.Notes {
		fmt.Fprintln(out, "Note:", terminal.Line(note))
	}
	switch {
	case len(r.Differences) > 0:
		fmt.Fprintln(out, "Compared both sides, and they differ:")
		printMismatches(out, r.Differences)
		fmt.Fprintln(out, "Do not switch clients yet. If the source is being written to, make it read-only, and run the command again.")
		return errRefused
	case !c.DryRun:
		fmt.Fprintln(out, "Compared both sides: the target has all that the source has.")
	}
	if c.CutOver {
		fmt.Fprintln(out, "Cut over: the target follows no more.")
	}
	return nil
}

func printMismatches(out io.Writer, findings []string) {
	for _, finding := range findings[:min(len(findings), maxMismatches)] {
		fmt.Fprintln(out, "  "+terminal.Line(finding))
	}
	if more := len(findings) - maxMismatches; more > 0 {
		fmt.Fprintf(out, "  And %d more.\n", more)
	}
}
