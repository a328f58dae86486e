package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/internal/registry/scans"
	"github.com/schemaregistry/schema-registry/internal/registry/usage"
	"github.com/schemaregistry/schema-registry/internal/text/when"
)

var errUsageOff = errors.New("this registry keeps no usage; start it without --no-usage")

// period is a flag's length of time, such as 90d or 12h. It is above zero.
type period time.Duration

// UnmarshalText implements [encoding.TextUnmarshaler].
func (p *period) UnmarshalText(text []byte) error {
	length, err := when.Period(string(text))
	*p = period(length)
	return err
}

type usageCommand struct {
	Subject   string     `arg:"" optional:"" help:"Only this subject."`
	Prefix    string     `placeholder:"TEXT" help:"Only the subjects that start like this."`
	UnusedFor *string    `placeholder:"PERIOD" help:"Only the versions that were watched and not used for this long, such as 90d or 12h."`
	Output    textOrJSON `embed:""`
	Remote    remote     `embed:"" group:"Connection"`
}

func (*usageCommand) examples() string {
	return `registry usage orders-value
registry usage --unused-for 90d`
}

func (c *usageCommand) Run(ctx context.Context, std streams) error {
	if c.Subject != "" && c.Prefix != "" {
		return errors.New("a subject and --prefix exclude each other; leave one out")
	}
	// An empty period is refused too. It would otherwise list the versions in use as unused.
	unusedFor := ""
	if c.UnusedFor != nil {
		unusedFor = *c.UnusedFor
		length, err := when.Period(unusedFor)
		if err != nil {
			return fmt.Errorf("--unused-for: %w", err)
		}
		if length < usage.MaxLag {
			fmt.Fprintf(std.err, "warning: in a cluster or after a crash, a last use can be %.0f minutes behind, "+
				"so a shorter period may list a version that is in use\n", usage.MaxLag.Minutes())
		}
	}
	registry, err := c.Remote.connect()
	if err != nil {
		return err
	}
	page, err := c.read(ctx, registry, unusedFor)
	switch {
	case err != nil:
		return err
	case page.Off:
		return errUsageOff
	}
	retained, err := readRetained(ctx, registry, page)
	switch {
	case err != nil:
		return err
	case c.Output.json():
		return render.JSON(std.out, usageAndRetained{Page: page, Retained: retained})
	case unusedFor != "":
		render.Unused(std.out, page, unusedFor)
	default:
		err = render.Usage(std.out, page)
	}
	for _, subject := range page.Subjects {
		retention := retained[string(subject.Subject)]
		render.Retention(std.out, string(subject.Subject), retention)
		if retention.Scanned == 0 {
			break // The same would be said of every subject.
		}
	}
	return err
}

// usageAndRetained is the command's JSON.
type usageAndRetained struct {
	usage.Page
	// Retained has what scans have found, by subject. It is empty if no topic was scanned.
	Retained map[string]scans.Retention `json:"retained"`
}

// readRetained asks which topics hold the listed subjects' versions. A version that no client
// asks for any more may still be in them.
func readRetained(ctx context.Context, registry *client.Client, page usage.Page) (map[string]scans.Retention, error) {
	retained := map[string]scans.Retention{}
	for _, subject := range page.Subjects {
		retention, err := registry.Retention(ctx, string(subject.Subject))
		if err != nil || retention.Scanned == 0 {
			return retained, err
		}
		retained[string(subject.Subject)] = retention
	}
	return retained, nil
}

// read gives one subject's usage in the same form as that of many.
func (c *usageCommand) read(ctx context.Context, registry *client.Client, unusedFor string) (usage.Page, error) {
	if c.Subject == "" {
		return registry.AllUsage(ctx, c.Prefix, unusedFor)
	}
	subject, err := registry.Usage(ctx, c.Subject, unusedFor)
	return usage.Page{Watch: subject.Watch, Subjects: []usage.Subject{subject}, Undecided: subject.Undecided}, err
}
