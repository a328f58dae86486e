package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

type applyCommand struct {
	Message string      `short:"m" placeholder:"TEXT" help:"Why, for the history; a commit's id and subject, say."`
	Plan    planCommand `embed:""`
}

func (*applyCommand) examples() string {
	return `registry apply --message "$(git log -1 --oneline)"
registry apply -f schemas/registry.yaml --prune`
}

func (c *applyCommand) Run(ctx context.Context, std streams) error {
	loaded, err := c.Plan.load(std.out)
	if err != nil {
		return err
	}
	loaded.Message = c.Message
	done, err := c.Plan.send(ctx, "apply", loaded)
	if err == nil {
		return c.Plan.print(std.out, render.PlanPage{Plan: done, Applied: true}, loaded)
	}
	if !errors.Is(err, errcode.Conflict) {
		return err
	}
	// The refusal names one cause. A plan has them all, unless the registry has moved on.
	if why, failure := c.Plan.send(ctx, "plan", loaded); failure == nil && c.Plan.fails(why) {
		if err := c.Plan.print(std.out, render.PlanPage{Plan: why}, loaded); err != nil {
			return err
		}
		fmt.Fprintln(std.err, "Nothing was applied.")
		return errRefused
	}
	return asRefusal(std, err)
}
