package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

type rollbackCommand struct {
	Subject string     `arg:"" help:"The subject."`
	To      int32      `required:"" placeholder:"N" help:"The version whose schema becomes the latest again."`
	Block   bool       `help:"Soft-delete the later versions, and refuse their schemas until registry unblock."`
	Message string     `short:"m" placeholder:"TEXT" help:"Why, for the history."`
	DryRun  bool       `help:"Check and show the rollback, but change nothing."`
	Output  textOrJSON `embed:""`
	Remote  remote     `embed:"" group:"Connection"`
}

func (*rollbackCommand) examples() string {
	return `registry rollback orders-value --to 3 --dry-run
registry rollback orders-value --to 3 --block --message "version 4 leaks addresses"`
}

func (c *rollbackCommand) Run(ctx context.Context, std streams) error {
	if c.To < 1 {
		return errors.New("--to must be 1 or more; `registry versions SUBJECT` lists the numbers")
	}
	registry, err := c.Remote.connect()
	if err != nil {
		return err
	}
	change, err := registry.RollBack(ctx, c.Subject, c.To, client.RollbackOptions{Block: c.Block, Message: c.Message, DryRun: c.DryRun})
	if errors.Is(err, errcode.Incompatible) {
		return explainRefusedRollback(std, err)
	}
	subject := terminal.Line(c.Subject)
	switch {
	case err != nil:
		return asRefusal(std, err)
	case c.Output.json():
		return render.JSON(std.out, change)
	case len(change.Edits) == 0:
		fmt.Fprintf(std.out, "Nothing was changed: the latest version of %s has the schema of version %d.\n", subject, c.To)
	case c.DryRun:
		fmt.Fprintf(std.out, "Nothing was changed. A rollback of %s to version %d passes, and the history would say:\n", subject, c.To)
	default:
		fmt.Fprintf(std.out, "Rolled %s back to the schema of version %d as revision %d:\n", subject, c.To, change.Revision)
	}
	render.Edits(std.out, change)
	return nil
}

// maxRefusalLength cuts a refusal that repeats one cause for every field that leads to it.
const maxRefusalLength = 600

func explainRefusedRollback(std streams, refusal error) error {
	if len([]rune(refusal.Error())) > maxRefusalLength {
		refusal = errcode.Incompatible.Errorf("%.*s…", maxRefusalLength, refusal.Error())
	}
	err := asRefusal(std, refusal)
	fmt.Fprintln(std.err, "A rollback is checked as any registration is, and `registry diff SUBJECT latest N` shows what it would change.")
	fmt.Fprintln(std.err, "If no record of the later versions matters, remove them with `registry delete SUBJECT VERSION` first.")
	return err
}
