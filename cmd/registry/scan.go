package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/kafka"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/scan"
	"github.com/schemaregistry/schema-registry/internal/registry/scans"
	"github.com/schemaregistry/schema-registry/internal/text/phrase"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

type scanCommand struct {
	Topic   []string `placeholder:"TOPIC" help:"A topic to scan; repeat it for more. By default all that the login can see."`
	Context string   `placeholder:"CONTEXT" help:"The context in which the ids count. By default that of the topic's last scan."`
	Full    bool     `xor:"full" help:"Count every record again, which makes upper bounds exact."`
	Rate    int      `placeholder:"RECORDS" help:"Read at most this many records a second."`
	DryRun  bool     `xor:"dry" help:"Print the result, and let the registry keep nothing."`
	Show    bool     `xor:"full,dry" help:"Print the scans that the registry has, without asking Kafka."`
	Forget  string   `xor:"full,dry" placeholder:"CLUSTER" help:"Remove the scans of the Kafka cluster with this id, without asking Kafka."`

	textOrJSON `embed:""`
	Remote     remote  `embed:"" group:"Connection"`
	Kafka      brokers `embed:"" group:"Kafka"`
}

// brokers is the flags of the commands that read topics.
type brokers struct {
	Brokers     string `placeholder:"BROKERS" help:"The Kafka brokers, such as kafka-1:9092,kafka-2:9092. They are only read."`
	kafka.Flags `embed:"" prefix:"kafka-"`
}

func (b brokers) connect() (*kafka.Cluster, error) {
	if b.Brokers == "" {
		return nil, errors.New("name Kafka's brokers, as in --brokers kafka-1:9092,kafka-2:9092")
	}
	return b.Connect(b.Brokers)
}

func (*scanCommand) examples() string {
	return `registry scan --brokers localhost:9092
registry scan --brokers kafka:9093 --kafka-tls --topic orders --topic payments --rate 50000
registry scan --show --topic orders`
}

// Help is the text that kong prints under the command's summary.
func (*scanCommand) Help() string {
	return "Exits with 0 if all was read, 1 if a value names a schema that the registry lacks, and 2 if something could not be read."
}

func (c *scanCommand) Run(ctx context.Context, std streams) error {
	if c.Rate < 0 {
		return errors.New("--rate must be above zero, such as 50000")
	}
	registry, err := c.Remote.connect()
	if err != nil {
		return err
	}
	switch {
	case c.Show:
		return c.show(ctx, registry, std.out)
	case c.Forget != "":
		return c.forget(ctx, registry, std.out)
	}
	cluster, err := c.Kafka.connect()
	if err != nil {
		return err
	}
	defer cluster.Close()
	catalog, err := cluster.Catalog(ctx)
	if err != nil {
		return fmt.Errorf("cannot reach Kafka at %s: %w", cluster, err)
	}
	names, err := c.chooseTopics(ctx, registry, catalog)
	if err != nil {
		return err
	}

	progress := terminal.NewProgress(std.err)
	run := scanRun{
		scanCommand: c,
		std:         std,
		registry:    registry,
		scanner:     scan.New(ctx, cluster, scan.Options{Full: c.Full, Rate: c.Rate, Progress: progress.Report}),
		progress:    progress,
		reports:     []scans.Report{},
	}
	for _, name := range names {
		if ctx.Err() != nil {
			break
		}
		if err := run.scanTopic(ctx, scans.Topic{Cluster: catalog.ID, Name: name}); err != nil {
			return fmt.Errorf("topic %s: %w", name, err)
		}
	}
	return run.finish(ctx, catalog.ID)
}

// chooseTopics gives those of --topic, or else all. Topics that were scanned before are asked for
// even if the brokers no longer list them, to learn whether they are gone or only forbidden.
func (c *scanCommand) chooseTopics(ctx context.Context, registry *client.Client, catalog kafka.Catalog) ([]string, error) {
	names := slices.Clone(c.Topic)
	if len(names) == 0 {
		earlier, err := registry.ScanReports(ctx, catalog.ID)
		if err != nil {
			return nil, err
		}
		names = catalog.Topics
		for _, report := range earlier {
			names = append(names, report.Name)
		}
	}
	if len(names) == 0 {
		return nil, errors.New("the brokers list no topic; check --brokers, and that the login has Describe and Read on the topics")
	}
	for _, name := range names {
		if err := (scans.Topic{Cluster: catalog.ID, Name: name}).Validate(); err != nil {
			return nil, err
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// scanRun is one run of the command over its topics.
type scanRun struct {
	*scanCommand
	std      streams
	registry *client.Client
	scanner  *scan.Scanner
	progress *terminal.Progress

	reports []scans.Report
	// missing lists the topics of --topic that do not exist.
	missing []string
}

// scanTopic scans one topic and reports it at once, so that a later failure loses nothing.
func (r *scanRun) scanTopic(ctx context.Context, topic scans.Topic) error {
	previous, err := r.registry.Scan(ctx, topic)
	if err != nil {
		return err
	}
	previous.Context = cmp.Or(r.Context, previous.Context)
	result, err := r.scanner.Scan(ctx, previous)
	r.progress.Done()
	if err != nil {
		return r.topicIsGone(ctx, previous)
	}
	report, err := r.registry.ReportScan(context.WithoutCancel(ctx), result, r.DryRun)
	if err != nil {
		return err
	}
	r.reports = append(r.reports, report)
	if !r.json() {
		render.ScanReport(r.std.out, report)
	}
	return nil
}

// topicIsGone forgets the scan of a deleted topic, whose records no longer keep a version in use.
func (r *scanRun) topicIsGone(ctx context.Context, previous scans.Scan) error {
	if previous.Time.IsZero() {
		if len(r.Topic) > 0 {
			r.missing = append(r.missing, previous.Name)
		}
		return nil
	}
	if r.DryRun {
		fmt.Fprintf(r.std.err, "The topic %s no longer exists, so its scan would be forgotten.\n", previous.Name)
		return nil
	}
	fmt.Fprintf(r.std.err, "The topic %s no longer exists, so its scan is forgotten.\n", previous.Name)
	return r.registry.ForgetScan(ctx, previous.Topic)
}

// finish sums the run up, and chooses its exit status.
func (r *scanRun) finish(ctx context.Context, clusterID string) error {
	var incomplete []string
	unknown, filtered := false, false
	for _, report := range r.reports {
		if len(report.Gaps) > 0 || report.GroupsError != "" {
			incomplete = append(incomplete, report.Name)
		}
		unknown = unknown || slices.ContainsFunc(report.Holdings, func(h scans.Holding) bool { return h.Unknown && h.Part == scans.Value })
		filtered = filtered || report.GroupsFiltered
	}
	if r.json() {
		if err := render.JSON(r.std.out, r.reports); err != nil {
			return err
		}
	} else {
		fmt.Fprintf(r.std.out, "Read %s in %s of the cluster %s.\n",
			phrase.Count(int(r.scanner.Records()), "record"), phrase.Count(len(r.reports), "topic"), terminal.Line(clusterID))
	}
	if filtered {
		fmt.Fprintln(r.std.err, "warning: without Describe on the cluster, the login sees only the groups that it may describe")
	}
	switch {
	case ctx.Err() != nil && r.DryRun:
		return errors.New("interrupted")
	case ctx.Err() != nil:
		return errors.New("interrupted; the registry has what was read, and running the command again resumes")
	case len(r.missing) > 0:
		return fmt.Errorf("%s: %w", phrase.List(r.missing, "and"), kafka.ErrNoTopic)
	case len(incomplete) > 0:
		return fmt.Errorf("the scan of %s is incomplete; mend the cause and run the command again",
			phrase.Clip(phrase.List(incomplete, "and"), 300))
	case unknown:
		return errRefused
	}
	return nil
}

// stored lists the registry's reports of a cluster, or with "" of all, as far as --topic selects them.
func (c *scanCommand) stored(ctx context.Context, registry *client.Client, cluster string) ([]scans.Report, error) {
	reports, err := registry.ScanReports(ctx, cluster)
	if err != nil || len(c.Topic) == 0 {
		return reports, err
	}
	for _, name := range c.Topic {
		if !slices.ContainsFunc(reports, func(r scans.Report) bool { return r.Name == name }) {
			return nil, fmt.Errorf("the registry has no scan of the topic %.300q that you may see; --show alone lists them", name)
		}
	}
	return slices.DeleteFunc(reports, func(r scans.Report) bool { return !slices.Contains(c.Topic, r.Name) }), nil
}

func (c *scanCommand) show(ctx context.Context, registry *client.Client, out io.Writer) error {
	reports, err := c.stored(ctx, registry, "")
	if err != nil {
		return err
	}
	if c.json() {
		return render.JSON(out, reports)
	}
	render.ScanReports(out, reports)
	return nil
}

func (c *scanCommand) forget(ctx context.Context, registry *client.Client, out io.Writer) error {
	reports, err := c.stored(ctx, registry, c.Forget)
	if err != nil {
		return err
	}
	if len(reports) == 0 {
		return fmt.Errorf("the registry has no scan of the cluster %.300q; --show lists the clusters' ids", c.Forget)
	}
	for _, report := range reports {
		if err := registry.ForgetScan(ctx, report.Topic); err != nil {
			return err
		}
	}
	if c.json() {
		return render.JSON(out, reports)
	}
	fmt.Fprintf(out, "Forgot %s.\n", phrase.Count(len(reports), "scan"))
	return nil
}
