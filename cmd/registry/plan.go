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

// manifestFlags is the flags that plan and apply share.
type manifestFlags struct {
	File        string `short:"f" default:"registry.yaml" placeholder:"FILE" help:"The manifest (default: ${default})."`
	Prune       bool   `help:"Soft-delete the subjects that the manifest owns and no longer lists."`
	Force       bool   `help:"Let --prune delete subjects that are in use."`
	MaxPrune    int32  `default:"10" placeholder:"N" help:"Stop if --prune would delete more subjects than this (default: ${default})."`
	FailOnDrift bool   `help:"Exit with 1, and apply nothing, if the registry was changed by other means."`
	Strict      bool   `help:"Exit with 1, and apply nothing, on a warning too."`
	Verbose     bool   `help:"Show every subject in full, where a plan would only count repeats."`
	Format      string `enum:"text,markdown,github,json" default:"text" placeholder:"FORMAT" help:"Print text, markdown for a pull request, github annotations or json."`
	Remote      remote `embed:"" group:"Connection"`
}

type planCommand struct {
	Flags       manifestFlags `embed:""`
	Fix         bool          `help:"Rewrite each refused file with its fix, if there is a safe one."`
	UnsafeFixes bool          `help:"Let --fix also write a fix that is a guess or a revert."`
}

func (*planCommand) examples() string {
	return `registry plan
registry plan -f schemas/registry.yaml --format markdown
registry plan --strict --fix
registry plan --prune --fail-on-drift`
}

// Help is the text that kong prints under the command's summary.
func (*planCommand) Help() string {
	return "Exits with 0 if an apply would pass, 1 if it would be refused, and 2 if there is no plan."
}

func (c *planCommand) Run(ctx context.Context, std streams) error {
	if c.UnsafeFixes && !c.Fix {
		return errors.New("--unsafe-fixes only says what --fix may write; add --fix")
	}
	makePlan := c.Flags.plan
	if c.Fix {
		makePlan = c.planAndFix
	}
	page, err := makePlan(ctx, std)
	if err != nil {
		return err
	}
	if err := c.Flags.print(std.out, page); err != nil {
		return err
	}
	return c.Flags.outcome(std, page.Plan)
}

// plan reads the manifest, and asks the registry what applying it would do.
func (c *manifestFlags) plan(ctx context.Context, std streams) (render.PlanPage, error) {
	loaded, err := c.load(std.out)
	if err != nil {
		return render.PlanPage{}, err
	}
	registry, err := c.Remote.connectToRemove(c.Force)
	if err != nil {
		return render.PlanPage{}, err
	}
	planned, err := registry.Plan(ctx, loaded.Manifest)
	if err != nil {
		return render.PlanPage{}, adviseNoRoute(err, registry, "plan")
	}
	return render.NewPlanPage(planned, loaded), nil
}

// fails reports whether an apply with these flags would be refused.
func (c *manifestFlags) fails(p plan.Plan) bool {
	return p.Refused || (p.Drifted && c.FailOnDrift) || (p.Warned() && c.Strict)
}

// outcome turns a plan into the command's error.
func (c *manifestFlags) outcome(std streams, p plan.Plan) error {
	if !c.fails(p) {
		return nil
	}
	if c.Strict && p.Warned() {
		fmt.Fprintln(std.err, "With --strict, a warning fails the plan.")
	}
	return errRefused
}

// load reads the manifest and adds the flags that the registry needs to know.
func (c *manifestFlags) load(out io.Writer) (manifest.Loaded, error) {
	if c.Force && !c.Prune {
		return manifest.Loaded{}, errors.New(`--force only says what --prune may delete; for a deliberate break, add "accept" to the entry`)
	}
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

func (c *manifestFlags) print(out io.Writer, page render.PlanPage) error {
	page.Verbose = c.Verbose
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
