package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/manifest"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
)

type planCommand struct {
	File        string `short:"f" default:"registry.yaml" placeholder:"FILE" help:"The manifest (default: ${default})."`
	Prune       bool   `help:"Soft-delete the subjects that the manifest owns and no longer lists."`
	MaxPrune    int32  `default:"10" placeholder:"N" help:"Stop if --prune would delete more subjects than this (default: ${default})."`
	FailOnDrift bool   `help:"Exit with 1, and apply nothing, if the registry was changed by other means."`
	Format      string `enum:"text,markdown,github,json" default:"text" placeholder:"FORMAT" help:"Print text, markdown for a pull request, github annotations or json."`
	Remote      remote `embed:"" group:"Connection"`
}

func (*planCommand) examples() string {
	return `registry plan
registry plan -f schemas/registry.yaml --format markdown
registry plan --prune --fail-on-drift`
}

// Help is the text that kong prints under the command's summary.
func (*planCommand) Help() string {
	return "Exits with 0 if an apply would pass, 1 if it would be refused, and 2 if there is no plan."
}

func (c *planCommand) Run(ctx context.Context, std streams) error {
	loaded, err := c.load(std.out)
	if err != nil {
		return err
	}
	registry, err := c.Remote.connect()
	if err != nil {
		return err
	}
	planned, err := registry.Plan(ctx, loaded.Manifest)
	if err != nil {
		return adviseNoRoute(err, registry, "plan")
	}
	if err := c.print(std.out, render.NewPlanPage(planned, loaded)); err != nil {
		return err
	}
	if c.fails(planned) {
		return errRefused
	}
	return nil
}

// fails reports whether an apply with these flags would be refused.
func (c *planCommand) fails(p plan.Plan) bool { return p.Refused || (p.Drifted && c.FailOnDrift) }

// load reads the manifest and adds the flags that the registry needs to know.
func (c *planCommand) load(out io.Writer) (manifest.Loaded, error) {
	if c.Prune && c.MaxPrune < 1 {
		return manifest.Loaded{}, errors.New("--max-prune must be 1 or more; leave out --prune to delete nothing")
	}
	loaded, err := manifest.Load(c.File)
	if err != nil {
		if c.Format == "github" {
			fmt.Fprint(out, render.ErrorAnnotation(err))
		}
		return manifest.Loaded{}, err
	}
	loaded.FailOnDrift = c.FailOnDrift
	if c.Prune {
		loaded.MaxPrune = c.MaxPrune
	}
	return loaded, nil
}

// adviseNoRoute adds the next step to the error of a registry that cannot plan or apply.
func adviseNoRoute(err error, registry *client.Client, verb string) error {
	if errors.Is(err, errcode.NoRoute) {
		return fmt.Errorf("the registry at %s cannot %s; check the URL, or use `registry check`, which works with any registry",
			registry.URL(), verb)
	}
	return err
}

func (c *planCommand) print(out io.Writer, page render.PlanPage) error {
	return printPlan(out, c.Format, page)
}

func printPlan(out io.Writer, format string, page render.PlanPage) error {
	var text string
	switch format {
	case "json":
		return render.JSON(out, page.Plan)
	case "markdown":
		text = page.Markdown()
	case "github":
		text = page.GitHub()
	default:
		text = page.Text(render.UsesColour(out))
	}
	_, err := io.WriteString(out, text)
	return err
}
