package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/promote"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
)

type promoteCommand struct {
	Subjects    []string `arg:"" optional:"" name:"subject" help:"A subject of the source, or SUBJECT@VERSION for another version than its latest."`
	From        string   `required:"" placeholder:"CONTEXT|URL" help:"The source: a context of the target's registry, such as .staging, or a registry. It is only read."`
	To          *string  `placeholder:"CONTEXT|URL" help:"The target: a context of --url, or a registry in place of --url."`
	Prefix      string   `placeholder:"TEXT" xor:"many" help:"Promote the subjects that start like this."`
	All         bool     `xor:"many" help:"Promote every subject of the source's context."`
	Apply       bool     `help:"Make the change. Without this, only its plan is printed."`
	Message     string   `short:"m" placeholder:"TEXT" help:"Why, for the history."`
	FailOnDrift bool     `help:"Exit with 1, and change nothing, if the promotion would reverse a change made by other means."`
	Format      string   `enum:"text,markdown,github,json" default:"text" placeholder:"FORMAT" help:"Print text, markdown, github annotations or json."`

	Remote remote `embed:"" group:"Target"`
	Source login  `embed:"" prefix:"from-" group:"Source"`
}

func (*promoteCommand) examples() string {
	return `registry promote orders-value --from .staging --to .prod
registry promote orders-value@7 --from .staging --to .prod --apply --message "Release 42"
registry promote --all --from https://staging.example.com --from-user KEY --to https://prod.example.com`
}

// Help is the text that kong prints under the command's summary.
func (*promoteCommand) Help() string {
	return "Exits with 0 if the target accepts the promotion, 1 if it refuses it, and 2 if there is no plan."
}

func (c *promoteCommand) Run(ctx context.Context, std streams) error {
	source, target, err := c.connect()
	if err != nil {
		return err
	}
	versions, err := c.read(ctx, source)
	if err != nil {
		return fmt.Errorf("the source cannot be promoted: %w", err)
	}
	promotion := plan.Promotion{Versions: versions, FailOnDrift: c.FailOnDrift, Message: "From " + source.URL()}
	if c.Message != "" {
		promotion.Message += ": " + c.Message
	}

	var refusal error
	if c.Apply {
		var applied plan.Plan
		applied, refusal = target.Promote(ctx, promotion, false)
		if refusal == nil {
			page := render.NewPromotionPage(applied, promotion)
			page.Applied = true
			return printPlan(std.out, c.Format, page)
		}
		if !errors.Is(refusal, errcode.Conflict) {
			return refusal
		}
	}
	return c.showPlan(ctx, std, target, promotion, refusal)
}

// showPlan prints the plan. After the refusal of --apply, which names one cause, it has them all.
func (c *promoteCommand) showPlan(ctx context.Context, std streams, target *client.Client, p plan.Promotion, refusal error) error {
	planned, err := target.Promote(ctx, p, true)
	if err != nil {
		return asRefusal(std, cmp.Or(refusal, err))
	}
	fails := planned.Refused || (planned.Drifted && c.FailOnDrift)
	if refusal != nil && !fails { // The target has changed in between.
		return asRefusal(std, refusal)
	}
	if err := printPlan(std.out, c.Format, render.NewPromotionPage(planned, p)); err != nil {
		return err
	}
	if fails {
		fmt.Fprintln(std.err, "Nothing was promoted.")
		return errRefused
	}
	if planned.Changed {
		fmt.Fprintln(std.err, "Nothing was promoted yet. Add --apply to make this change.")
	}
	return nil
}

// connect makes the two clients. The target's login never goes to a source that is given as a URL.
func (c *promoteCommand) connect() (source, target *client.Client, err error) {
	to := model.Or(c.To, c.Remote.address())
	toContext, toIsContext := contextNamed(to)
	fromContext, fromIsContext := contextNamed(c.From)
	switch {
	case to == "" || c.From == "":
		return nil, nil, errors.New("--from or --to is empty; give it a context such as .staging, or a URL")
	case !fromIsContext && !strings.Contains(c.From, "://"), c.To != nil && !toIsContext && !strings.Contains(to, "://"):
		return nil, nil, errors.New("--from and --to take a context with its dot, such as .staging, or a URL with its scheme")
	case c.To != nil && !toIsContext && fromIsContext:
		return nil, nil, errors.New("with a URL in --to, give --from as a URL too, such as https://example.com/contexts/.staging")
	case !toIsContext:
		c.Remote.URL = to
	}
	target, err = c.Remote.connect()
	if err != nil {
		return nil, nil, err
	}
	if toIsContext {
		target = target.InContext(toContext)
	}
	if fromIsContext {
		source = target.InContext(fromContext)
	} else if source, err = client.New(c.Source.options(c.From)); err != nil {
		return nil, nil, fmt.Errorf("--from: %w", err)
	}
	if source.InContext(source.Context()).URL() == target.InContext(target.Context()).URL() {
		return nil, nil, errors.New("the source is the target; name another with --to")
	}
	return source.Fresh(), target, nil
}

// contextNamed reads ".eu" or ":.eu:" as the context ".eu". The default context is ".".
func contextNamed(text string) (string, bool) {
	name := strings.TrimSuffix(strings.TrimPrefix(text, ":"), ":")
	return name, strings.HasPrefix(name, ".") && !strings.Contains(name, ":")
}

// read collects the chosen versions of the source, with all that they refer to.
func (c *promoteCommand) read(ctx context.Context, source *client.Client) ([]plan.PromotedVersion, error) {
	many := c.All || c.Prefix != ""
	if many == (len(c.Subjects) > 0) {
		return nil, errors.New("choose what to promote in one way: by name, with --prefix or with --all")
	}
	var chosen []model.SubjectVersion
	for _, text := range c.Subjects {
		subject, version := cutVersion(text)
		chosen = append(chosen, model.SubjectVersion{Subject: subject, Version: version})
	}
	if many {
		names, err := source.NamesInContext(ctx, c.Prefix)
		if err != nil {
			return nil, err
		}
		if len(names) == 0 {
			return nil, fmt.Errorf("no subject of %s matches; `registry subjects` lists those that exist", source.URL())
		}
		for _, name := range names {
			chosen = append(chosen, model.SubjectVersion{Subject: name, Version: registry.Latest})
		}
	}
	return promote.Read(ctx, source, chosen)
}
