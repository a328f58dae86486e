package main

import (
	"context"
	"fmt"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

type healthCommand struct {
	Local  bool   `help:"Without --url, ask where serve would listen with the same variables, as in a container."`
	Remote remote `embed:"" group:"Connection"`
}

func (*healthCommand) examples() string {
	return `registry health
registry health --url https://registry.example.com`
}

// Help is the text that kong prints under the command's summary.
func (*healthCommand) Help() string {
	return "Exits with 0 if it is ready, and otherwise with 1."
}

// Run exits with 1 for any registry that is not ready, also one that does not
// answer, because Docker reserves the status 2 in a health check.
func (c *healthCommand) Run(ctx context.Context, std streams) error {
	answer, err := c.probe(ctx)
	if err != nil {
		fmt.Fprintln(std.err, "not ready:", terminal.Line(err.Error()))
		return errRefused
	}
	if answer.Reason != "" {
		fmt.Fprintln(std.out, "stale:", terminal.Line(answer.Reason))
		return nil
	}
	fmt.Fprintln(std.out, "ready")
	return nil
}

// probe connects without the usual warning about a stale answer, since Run reports that itself.
func (c *healthCommand) probe(ctx context.Context) (api.Health, error) {
	url := c.Remote.address()
	if c.Local && c.Remote.URL == "" {
		var parsed commands
		if _, err := parse(&parsed, []string{"serve"}, streams{}); err != nil {
			return api.Health{}, err
		}
		url = parsed.Serve.localURL()
	}
	registry, err := client.New(c.Remote.options(url))
	if err != nil {
		return api.Health{}, err
	}
	return registry.Ready(ctx)
}
