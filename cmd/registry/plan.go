package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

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

// Help follows the summary.
func (*planCommand) Help() string {
	return "Exits with 0 if an apply would pass, 1 if it would be refused, and 2 if there is no plan."
}

func (c *planCommand) Run(ctx context.Context, std streams) error {
	loaded, err := c.load(std.out)
	if err != nil {
		return err
	}
	answer, err := c.send(ctx, "plan", loaded)
	if err == nil {
		err = c.print(std.out, render.PlanPage{Plan: answer}, loaded)
	}
	if err == nil && c.fails(answer) {
		return errRefused
	}
	return err
}

func (c *planCommand) fails(p plan.Plan) bool { return p.Refused || p.Drifted && c.FailOnDrift }

func (c *planCommand) load(out io.Writer) (manifest.Loaded, error) {
	loaded, err := manifest.Load(c.File)
	if c.Format == "github" {
		annotate(out, err)
	}
	if loaded.FailOnDrift = c.FailOnDrift; c.Prune {
		if loaded.MaxPrune = c.MaxPrune; c.MaxPrune < 1 {
			return loaded, errors.New("--max-prune must be 1 or more; leave out --prune to delete nothing")
		}
	}
	return loaded, err
}

func (c *planCommand) send(ctx context.Context, verb string, loaded manifest.Loaded) (plan.Plan, error) {
	registry, err := c.Remote.connect()
	if err != nil {
		return plan.Plan{}, err
	}
	answer, err := client.Send[plan.Plan](ctx, registry, http.MethodPost, client.Path("ext", "v1", verb), loaded.Manifest)
	if errors.Is(err, errcode.NoRoute) {
		err = fmt.Errorf("the registry at %s cannot %s; check the URL, or use `registry check`, which works with any registry", registry.URL(), verb)
	}
	return answer, err
}

func (c *planCommand) print(out io.Writer, page render.PlanPage, loaded manifest.Loaded) (err error) {
	page.Sources = map[string]string{}
	for _, s := range loaded.Subjects {
		page.Sources[s.Name] = s.Text
	}
	for i := range page.Subjects {
		s := &page.Subjects[i]
		if s.File = loaded.Files[s.Name]; s.Report != nil {
			s.Report.Locate(s.File)
		}
	}
	switch c.Format {
	case "json":
		return printIndented(out, page.Plan)
	case "markdown":
		_, err = io.WriteString(out, page.Markdown())
	case "github":
		_, err = io.WriteString(out, page.GitHub())
	default:
		_, err = io.WriteString(out, page.Text(coloured(out)))
	}
	return err
}
