package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

const changesPath = "/ext/v1/changes"

type historyCommand struct {
	Subject string     `arg:"" optional:"" help:"Only the changes to this subject."`
	Prefix  string     `placeholder:"TEXT" help:"Only the changes to subjects that start like this."`
	Actor   string     `placeholder:"NAME" help:"Only the changes by this user."`
	Action  string     `placeholder:"VERB" help:"Only one action, such as register, delete, config, mode, apply or undo."`
	After   string     `placeholder:"REVISION|TIME" help:"Only the changes after a revision or an RFC 3339 time."`
	Before  string     `placeholder:"REVISION|TIME" help:"Only the changes before one." xor:"end"`
	Limit   uint       `placeholder:"N" help:"Print only the newest N changes."`
	Follow  bool       `help:"Wait for new changes and print each as it happens." xor:"end,refused"`
	Refused bool       `help:"Print the subject's latest refused registrations instead." xor:"refused"`
	Output  textOrJSON `embed:""`
	Remote  remote     `embed:"" group:"Connection"`
}

func (*historyCommand) examples() string {
	return `registry history --limit 20
registry history orders-value --action delete
registry history orders-value --refused
registry history --follow --format json`
}

func (c *historyCommand) Run(ctx context.Context, std streams) error {
	registry, err := c.Remote.connect()
	switch {
	case err != nil:
		return err
	case c.Refused && c.Prefix+c.Actor+c.Action+c.After+c.Before != "":
		return errors.New("--refused takes only a subject and --limit; leave out the other filters")
	case c.Follow && c.Limit > 0:
		return errors.New("--follow has no end; leave out --limit, and use --after to start in the past")
	case c.Refused:
		return c.printRefusals(ctx, registry, std.out)
	case c.Follow:
		return c.follow(ctx, registry, std.out)
	}
	return c.list(ctx, registry, std)
}

func (c *historyCommand) list(ctx context.Context, registry *client.Client, std streams) (err error) {
	all, printed := []history.Change{}, false
	for page, left := (history.Page{More: true}), c.Limit; page.More && (c.Limit == 0 || left > 0); left -= uint(len(page.Changes)) {
		if page, err = c.page(ctx, registry, "before", c.Before, "limit", fmt.Sprint(min(left, 1000))); err != nil {
			return err
		}
		c.Before = strconv.FormatUint(page.Cursor, 10)
		if c.Output.json() {
			all = append(all, page.Changes...)
			continue
		}
		for _, change := range page.Changes {
			printChange(std.out, change)
			printed = true
		}
	}
	if c.Output.json() {
		return printIndented(std.out, all)
	}
	if !printed {
		fmt.Fprintln(std.err, "No change matches.")
	}
	return nil
}

func (c *historyCommand) page(ctx context.Context, registry *client.Client, more ...string) (history.Page, error) {
	filters := []string{"subject", c.Subject, "subjectPrefix", c.Prefix, "actor", c.Actor, "action", c.Action, "after", c.After}
	return client.Get[history.Page](ctx, registry, withQuery(changesPath, slices.Concat(filters, more)...))
}

// follow prints JSON as one object a line, since an array would never end.
func (c *historyCommand) follow(ctx context.Context, registry *client.Client, out io.Writer) error {
	for {
		page, err := c.page(ctx, registry, "wait", min(30*time.Second, max(c.Remote.Timeout/2, time.Second)).String())
		if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			if c.After != "" {
				err = fmt.Errorf("%w; go on later with --after %s", err, c.After)
			}
			return err
		}
		for _, change := range page.Changes {
			if !c.Output.json() {
				printChange(out, change)
			} else if err := printJSONLine(out, change); err != nil {
				return err
			}
		}
		c.After = strconv.FormatUint(page.Cursor, 10)
	}
}

func printChange(out io.Writer, change history.Change) {
	fmt.Fprintln(out, terminal.Line(fmt.Sprintf("revision %d  %s  %s  %s", change.Revision, change.Time.Format(time.RFC3339), change.Actor, change.Action)))
	for line := range strings.Lines(change.Message) {
		fmt.Fprintln(out, "  >", terminal.Line(strings.TrimRight(line, "\r\n")))
	}
	printEdits(out, change)
}

func printEdits(out io.Writer, change history.Change) {
	for _, edit := range change.Edits {
		fmt.Fprintln(out, " ", terminal.Line(edit.Summary))
	}
	if change.Omitted > 0 {
		fmt.Fprintf(out, "  and %d more, which GET %s/%d lists\n", change.Omitted, changesPath, change.Revision)
	}
}

func (c *historyCommand) printRefusals(ctx context.Context, registry *client.Client, out io.Writer) error {
	if c.Subject == "" {
		return errors.New("refusals are kept per subject; name one, as in: registry history orders-value --refused")
	}
	attempts, err := client.Get[[]history.RefusedAttempt](ctx, registry, client.Path("ext", "v1", "subjects", c.Subject, "refusals"))
	if err != nil {
		return err
	}
	if c.Limit > 0 {
		attempts = attempts[:min(c.Limit, uint(len(attempts)))]
	}
	if c.Output.json() {
		return printIndented(out, attempts)
	}
	for _, a := range attempts {
		heading := fmt.Sprintf("%s  %s  %s  error %d", a.Time.Format(time.RFC3339), a.Actor, a.Client, a.Code)
		if a.Count > 1 {
			heading += fmt.Sprintf("  (%d times since %s)", a.Count, a.FirstTime.Format(time.RFC3339))
		}
		fmt.Fprintln(out, terminal.Line(heading))
		fmt.Fprintln(out, " ", strings.ReplaceAll(terminal.Lines(a.Message+"\n"+strings.TrimSpace(a.Text)), "\n", "\n  "))
	}
	return nil
}
