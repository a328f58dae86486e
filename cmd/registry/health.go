package main

import (
	"context"
	"fmt"

	"github.com/schemaregistry/schema-registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/terminal"
)

type healthCommand struct {
	Remote remote `embed:"" group:"Connection"`
}

func (*healthCommand) examples() string {
	return `registry health
registry health --url https://registry.example.com`
}

// Run exits with 1 for any registry that is not ready, also one that does not
// answer, because Docker reserves the status 2 in a health check.
func (c *healthCommand) Run(ctx context.Context, std streams) error {
	registry, err := c.Remote.connect()
	if err == nil {
		_, err = client.Get[struct{}](ctx, registry, "/health/ready")
	}
	if err != nil {
		fmt.Fprintln(std.err, "not ready:", terminal.Line(err.Error()))
		return errRefused
	}
	fmt.Fprintln(std.out, "ready")
	return nil
}
