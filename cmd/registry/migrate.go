package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/awsglue"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/kafka"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/migrate"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

type migrateCommand struct {
	From      string        `group:"Source" placeholder:"URL" xor:"source" help:"The registry to copy. It is only read."`
	FromDump  string        `placeholder:"FILE" xor:"source,lasting" help:"A dump of its _schemas topic instead, or - for standard input."`
	FromKafka string        `placeholder:"BROKERS" xor:"source,lasting" help:"The Kafka brokers that hold its topic instead. They are only read."`
	FromTopic string        `placeholder:"TOPIC" default:"_schemas" help:"The topic for --from-kafka."`
	FromGlue  bool          `xor:"source,lasting" help:"AWS Glue instead, with the key and region in AWS's environment variables. It is only read."`
	DryRun    bool          `xor:"how" help:"Say what would be copied, and write nothing."`
	Follow    bool          `xor:"how,lasting" help:"Keep copying, deletes included. The target refuses other writes until --cut-over."`
	CutOver   bool          `xor:"how,lasting" help:"End following: copy the rest, compare, and let the target take writes. Without --from, only lift that lock."`
	Interval  time.Duration `default:"5s" help:"The pause between the passes of --follow."`

	GlueRegistry []string `group:"Glue" placeholder:"NAME" help:"A registry for --from-glue; repeat it for more. By default all."`
	GlueEndpoint string   `group:"Glue" placeholder:"URL" help:"The address for --from-glue, if it is not the region's own."`

	Remote remote      `embed:"" group:"Target"`
	Source login       `embed:"" prefix:"from-" group:"Source"`
	Kafka  kafka.Flags `embed:"" prefix:"kafka-" group:"Kafka"`
}

func (*migrateCommand) examples() string {
	return `registry migrate --from http://old.example.com:8081 --dry-run
registry migrate --from https://old.example.com --from-user KEY --follow
registry migrate --from https://old.example.com --from-user KEY --cut-over
registry migrate --from-kafka kafka:9093 --kafka-tls --kafka-sasl PLAIN --kafka-user KEY
registry migrate --from-glue --glue-registry shop
registry migrate --from-dump schemas.txt --url http://127.0.0.1:8081`
}

// Help is the text that kong prints under the command's summary.
func (*migrateCommand) Help() string {
	return "Exits with 0 if the target has all that the source has, 1 after a clash, a difference or a loss, " +
		"and 2 if it could not finish."
}

func (c *migrateCommand) Run(ctx context.Context, std streams) error {
	if !c.FromGlue && (c.GlueEndpoint != "" || len(c.GlueRegistry) > 0) {
		return errors.New("--glue-registry and --glue-endpoint need --from-glue")
	}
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
	defer source.Close()
	progress := terminal.NewProgress(std.err)
	options := migrate.Options{Source: source, Target: target, Progress: progress.Report}
	var report migrate.Report
	switch {
	case c.Follow:
		return c.follow(ctx, options, std, progress)
	case c.DryRun:
		report, err = migrate.DryRun(ctx, options)
	case c.CutOver:
		report, err = migrate.CutOver(ctx, options)
	default:
		report, err = migrate.Run(ctx, options)
	}
	progress.Done()
	if err != nil {
		return adviseMigration(err)
	}
	render.Migration(std.out, report, c.DryRun)
	if !report.OK() {
		return errRefused
	}
	if c.CutOver {
		fmt.Fprintln(std.out, "Cut over: the target follows no more.")
	}
	return nil
}

// endFollowing unlocks the target without reading the source, which may be gone.
func endFollowing(ctx context.Context, target *client.Client, out io.Writer) error {
	err := migrate.Release(ctx, target)
	switch {
	case errors.Is(err, migrate.ErrNotFollowing):
		fmt.Fprintln(out, "The target follows no registry, so there is nothing to cut over. It takes writes.")
	case err != nil:
		return adviseMigration(err)
	default:
		fmt.Fprintln(out, "The target takes writes again. It was not compared with the source.")
	}
	return nil
}

// adviseMigration adds the next step to the error of a migration.
func adviseMigration(err error) error {
	switch {
	case errors.Is(err, migrate.ErrNotFollowing): // This must fail, or a script would go on to move the clients.
		return fmt.Errorf("%w, so nothing was copied or compared; "+
			"check --url, and unless it has been cut over already, run the command without --cut-over", err)
	case errors.Is(err, context.Canceled):
		return errors.New("interrupted; what was copied stays, and running the command again resumes")
	default:
		return err
	}
}

// source opens the source that the flags name. A dump is read at once.
func (c *migrateCommand) source(stdin io.Reader) (*migrate.Source, error) {
	if c.FromGlue {
		glue, err := awsglue.New(c.GlueEndpoint, os.Getenv)
		if err != nil {
			return nil, fmt.Errorf("--from-glue: %w", err)
		}
		return migrate.FromGlue(glue, c.GlueRegistry), nil
	}
	if c.From != "" {
		registry, err := client.New(c.Source.options(c.From))
		if err != nil {
			return nil, fmt.Errorf("--from: %w", err)
		}
		return migrate.FromRegistry(registry), nil
	}
	if c.FromKafka != "" {
		cluster, err := c.Kafka.Connect(c.FromKafka)
		if err != nil {
			return nil, fmt.Errorf("--from-kafka: %w", err)
		}
		return migrate.FromKafka(cluster, c.FromTopic), nil
	}
	if c.FromDump == "" {
		return nil, errors.New("name the source with --from URL, --from-kafka BROKERS, --from-dump FILE or --from-glue")
	}
	data, folder, err := c.readDump(stdin)
	if err != nil {
		return nil, fmt.Errorf("cannot read the dump: %w", err)
	}
	source, err := migrate.FromDump(data, folder)
	if err != nil {
		return nil, fmt.Errorf("nothing was imported from %s:\n%w", c.FromDump, err)
	}
	return source, nil
}

// readDump also returns the dump's folder, which is nil for standard input.
func (c *migrateCommand) readDump(stdin io.Reader) ([]byte, fs.FS, error) {
	if c.FromDump == "-" {
		data, err := io.ReadAll(stdin)
		return data, nil, err
	}
	data, err := os.ReadFile(c.FromDump)
	return data, os.DirFS(filepath.Dir(c.FromDump)), err
}

// follow keeps copying until it is interrupted, cut over, or stopped by a clash.
func (c *migrateCommand) follow(ctx context.Context, options migrate.Options, std streams, progress *terminal.Progress) error {
	if c.Interval <= 0 {
		return errors.New("--interval must be above zero, such as 5s")
	}
	log := render.FollowLog{Out: std.out, Err: std.err}
	report, err := migrate.Follow(ctx, options, c.Interval, func(report migrate.Report, err error) {
		progress.Done()
		log.Pass(report, err)
	})
	progress.Done()
	switch {
	case errors.Is(err, context.Canceled) && log.Started():
		fmt.Fprintln(std.out, "Stopped. Run the command again to go on.", render.StillLocked)
		return nil
	case err != nil:
		return adviseMigration(err)
	case report.OK():
		fmt.Fprintln(std.out, "Stopped, since the migration was cut over or another run took over.")
		return nil
	}
	render.Migration(std.out, report, false)
	if log.Started() {
		fmt.Fprintln(std.out, render.StillLocked)
	}
	return errRefused
}
