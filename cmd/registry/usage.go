package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/internal/registry/usage"
)

var errUsageOff = errors.New("this registry keeps no usage; start it without --no-usage")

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
	period := ""
	if c.UnusedFor != nil {
		period = *c.UnusedFor
		if _, err := usage.ParsePeriod(period); err != nil {
			return fmt.Errorf("--unused-for: %w", err)
		}
	}
	page, err := c.read(ctx, period)
	switch {
	case err != nil:
		return err
	case page.Off:
		return errUsageOff
	case c.Output.json():
		return render.JSON(std.out, page)
	case period != "":
		render.Unused(std.out, page, period)
		return nil
	default:
		return render.Usage(std.out, page)
	}
}

// read gives one subject's usage in the same form as that of many.
func (c *usageCommand) read(ctx context.Context, period string) (usage.Page, error) {
	registry, err := c.Remote.connect()
	if err != nil {
		return usage.Page{}, err
	}
	if c.Subject == "" {
		return registry.AllUsage(ctx, c.Prefix, period)
	}
	subject, err := registry.Usage(ctx, c.Subject, period)
	return usage.Page{Watch: subject.Watch, Subjects: []usage.Subject{subject}, Undecided: subject.Undecided}, err
}
