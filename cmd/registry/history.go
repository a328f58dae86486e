package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
)

type historyCommand struct {
	Subject  string     `arg:"" optional:"" help:"Only the changes to this subject."`
	Prefix   string     `placeholder:"TEXT" help:"Only the changes to subjects that start like this."`
	Actor    string     `placeholder:"NAME" help:"Only the changes by this user."`
	Action   string     `placeholder:"VERB" help:"Only one action, such as register, delete, config, mode, apply or undo."`
	After    string     `placeholder:"REVISION|TIME" help:"Only the changes after a revision or an RFC 3339 time."`
	Before   string     `placeholder:"REVISION|TIME" help:"Only the changes before one." xor:"end"`
	Limit    uint       `placeholder:"N" help:"Print only the newest N changes."`
	Follow   bool       `help:"Wait for new changes and print each as it happens." xor:"end,refused"`
	Refused  bool       `help:"Print the latest refused registrations instead." xor:"refused"`
	Revision uint64     `placeholder:"N" help:"Print this one change with all its edits instead." xor:"refused"`
	Output   textOrJSON `embed:""`
	Remote   remote     `embed:"" group:"Connection"`
}

func (*historyCommand) examples() string {
	return `registry history --limit 20
registry history orders-value --action delete
registry history orders-value --refused
registry history --follow --format json`
}

func (c *historyCommand) Run(ctx context.Context, std streams) error {
	registry, err := c.Remote.connect()
	if err != nil {
		return err
	}
	hasOtherFilters := c.filter() != client.ChangeFilter{Subject: c.Subject, Prefix: c.Prefix}
	switch {
	case c.Refused && (hasOtherFilters || c.Subject != "" && c.Prefix != ""):
		return errors.New("--refused takes only a subject or --prefix, and --limit; leave out the other filters")
	case c.Follow && c.Limit > 0:
		return errors.New("--follow has no end; leave out --limit, and use --after to start in the past")
	case c.Revision > 0 && (c.filter() != client.ChangeFilter{} || c.Limit > 0):
		return errors.New("--revision selects one change; leave out the subject and the filters")
	case c.Revision > 0:
		return c.showOne(ctx, registry, std.out)
	case c.Refused:
		return c.listRefusals(ctx, registry, std)
	case c.Follow:
		return c.follow(ctx, registry, std.out)
	default:
		return c.list(ctx, registry, std)
	}
}

func (c *historyCommand) filter() client.ChangeFilter {
	return client.ChangeFilter{
		Subject: c.Subject,
		Prefix:  c.Prefix,
		Actor:   c.Actor,
		Action:  c.Action,
		After:   c.After,
		Before:  c.Before,
	}
}

// list prints text as the changes arrive, and JSON as one array at the end.
func (c *historyCommand) list(ctx context.Context, registry *client.Client, std streams) error {
	collected := []history.Change{}
	matched := false
	for change, err := range registry.Changes(ctx, c.filter(), c.Limit) {
		if err != nil {
			return err
		}
		matched = true
		if c.Output.json() {
			collected = append(collected, change)
		} else {
			render.Change(std.out, change)
		}
	}
	if c.Output.json() {
		return render.JSON(std.out, collected)
	}
	if !matched {
		fmt.Fprintln(std.err, "No change matches.")
	}
	return nil
}

func (c *historyCommand) showOne(ctx context.Context, registry *client.Client, out io.Writer) error {
	change, err := registry.Change(ctx, c.Revision)
	if err != nil {
		return err
	}
	if c.Output.json() {
		return render.JSON(out, change)
	}
	render.Change(out, change)
	return nil
}

// follow prints changes until it is interrupted. It prints JSON as one object to a line,
// since an array would never end.
func (c *historyCommand) follow(ctx context.Context, registry *client.Client, out io.Writer) error {
	filter := c.filter()
	for {
		page, err := registry.AwaitChanges(ctx, filter, c.Remote.pollWait())
		switch {
		case ctx.Err() != nil:
			return nil
		case err != nil && filter.After != "":
			return fmt.Errorf("%w; go on later with --after %s", err, filter.After)
		case err != nil:
			return err
		}
		for _, change := range page.Changes {
			if !c.Output.json() {
				render.Change(out, change)
			} else if err := render.JSONLine(out, change); err != nil {
				return err
			}
		}
		filter.After = strconv.FormatUint(page.Cursor, 10)
	}
}

func (c *historyCommand) listRefusals(ctx context.Context, registry *client.Client, std streams) (err error) {
	var list history.RefusalList
	acrossSubjects := c.Subject == ""
	if acrossSubjects {
		list, err = registry.AllRefusals(ctx, c.Prefix)
	} else {
		list.Refusals, err = registry.Refusals(ctx, c.Subject)
	}
	if err != nil {
		return err
	}
	attempts := list.Refusals
	if c.Limit > 0 {
		attempts = attempts[:min(c.Limit, uint(len(attempts)))]
	}
	if c.Output.json() {
		return render.JSON(std.out, attempts)
	}
	for _, attempt := range attempts {
		render.Refusal(std.out, attempt, acrossSubjects)
	}
	if acrossSubjects {
		fmt.Fprintf(std.err, "These are each subject's latest refusals since %s.\n", list.Since.Format(time.RFC3339))
	}
	return nil
}
