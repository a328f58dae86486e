package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

type modeCommand struct {
	Scope  *string    `arg:"" optional:"" help:"A subject, or a context such as :.eu:; the context of --url by default."`
	Set    *string    `placeholder:"MODE" xor:"change" help:"Set READWRITE, READONLY, READONLY_OVERRIDE or IMPORT."`
	Force  bool       `help:"Enter IMPORT although the scope has versions. Without it, IMPORT erases the soft-deleted ones."`
	Delete bool       `xor:"change" help:"Remove the scope's own mode, so that it inherits one."`
	Own    bool       `help:"Print only the scope's own mode, and not one that it inherits."`
	Output textOrJSON `embed:""`
	Remote remote     `embed:"" group:"Connection"`
}

func (*modeCommand) examples() string {
	return `registry mode
registry mode orders-value --set READONLY
registry mode orders-value --delete`
}

// Run makes the change, if there is one, and prints the mode that results.
func (c *modeCommand) Run(ctx context.Context, std streams) error {
	scope, err := scopeName(c.Scope)
	if err != nil {
		return err
	}
	registry, err := c.Remote.connect()
	if err != nil {
		return err
	}
	switch {
	case c.Set != nil:
		err = registry.SetMode(ctx, scope, model.Mode(*c.Set), c.Force)
	case c.Force:
		err = errors.New("--force goes with --set IMPORT")
	case c.Delete:
		err = registry.DeleteMode(ctx, scope)
	}
	if err != nil {
		return asRefusal(std, err)
	}
	mode, err := registry.Mode(ctx, scope, c.Own && !c.Delete)
	if err != nil {
		return err
	}
	if c.Output.json() {
		return render.JSON(std.out, mode)
	}
	_, err = fmt.Fprintln(std.out, terminal.Line(model.Or(mode.Mode.Value, "")))
	return err
}
