package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/manifest"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

type applyCommand struct {
	Message string        `short:"m" placeholder:"TEXT" help:"Why, for the history; a commit's id and subject, say."`
	Plan    manifestFlags `embed:""`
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
	registry, err := c.Plan.Remote.connectToRemove(c.Plan.Force)
	if err != nil {
		return err
	}
	if c.Plan.Strict { // Warnings are found only after a change is made, so a plan has to go first.
		planned, err := registry.Plan(ctx, loaded.Manifest)
		if err != nil {
			return adviseNoRoute(err, registry, "apply")
		}
		if c.Plan.fails(planned) {
			return c.refuse(std, render.NewPlanPage(planned, loaded))
		}
	}
	applied, err := registry.Apply(ctx, loaded.Manifest)
	if errors.Is(err, errcode.Conflict) {
		return c.explainRefusal(ctx, std, registry, loaded, err)
	}
	if err != nil {
		return adviseNoRoute(err, registry, "apply")
	}
	page := render.NewPlanPage(applied, loaded)
	page.Applied = true
	return c.Plan.print(std.out, page)
}

// explainRefusal prints a plan, which has all the causes where the refusal names only one.
// If the registry has changed in between and the plan passes, it prints the refusal instead.
func (c *applyCommand) explainRefusal(
	ctx context.Context, std streams, registry *client.Client, loaded manifest.Loaded, refusal error,
) error {
	planned, err := registry.Plan(ctx, loaded.Manifest)
	if err != nil || !c.Plan.fails(planned) {
		return asRefusal(std, refusal)
	}
	return c.refuse(std, render.NewPlanPage(planned, loaded))
}

// refuse prints a plan that fails.
func (c *applyCommand) refuse(std streams, page render.PlanPage) error {
	if err := c.Plan.print(std.out, page); err != nil {
		return err
	}
	refusal := c.Plan.outcome(std, page.Plan)
	fmt.Fprintln(std.err, "Nothing was applied.")
	return refusal
}
