package main

import (
	"context"
	"fmt"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
)

type undoCommand struct {
	Revision uint64     `arg:"" help:"The change to reverse, as registry history numbers it."`
	Message  string     `short:"m" placeholder:"TEXT" help:"Why, for the history."`
	DryRun   bool       `help:"Check and show the undo, but change nothing."`
	Force    bool       `help:"Go ahead even if that deletes a version in use."`
	Output   textOrJSON `embed:""`
	Remote   remote     `embed:"" group:"Connection"`
}

func (*undoCommand) examples() string {
	return `registry undo 42 --dry-run
registry undo 42 --message "deleted by mistake"`
}

func (c *undoCommand) Run(ctx context.Context, std streams) error {
	registry, err := c.Remote.connectToRemove(c.Force)
	if err != nil {
		return err
	}
	change, err := registry.Undo(ctx, c.Revision, client.UndoOptions{Message: c.Message, DryRun: c.DryRun})
	switch {
	case err != nil:
		return asRefusal(std, err)
	case c.Output.json():
		return render.JSON(std.out, change)
	case c.DryRun:
		fmt.Fprintf(std.out, "Revision %d can be undone. Nothing was changed; the history would say:\n", c.Revision)
	default:
		fmt.Fprintf(std.out, "Revision %d is undone by revision %d:\n", c.Revision, change.Revision)
	}
	render.Edits(std.out, change)
	return nil
}
