package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry/policy"
)

type policyCommand struct {
	Scope  *string    `arg:"" optional:"" help:"A subject, a prefix such as 'orders-*', or '*' for a context. Without it, all policies are listed."`
	Keys   keyFlags   `embed:""`
	Own    bool       `help:"Print only the scope's own policy, and not one that it inherits."`
	Output textOrJSON `embed:""`
	Remote remote     `embed:"" group:"Connection"`
}

func (*policyCommand) examples() string {
	return `registry policy
registry policy orders-value
registry policy 'orders-*' --set refuse=time-unit-changed,oneofs-merged --set tables=delta
registry policy 'orders-*' --delete`
}

func (c *policyCommand) Run(ctx context.Context, std streams) error {
	scope, err := scopeName(c.Scope)
	if err != nil {
		return err
	}
	registry, err := c.Remote.connect()
	if err != nil {
		return err
	}
	var shown policy.Scoped
	switch {
	case scope == "":
		return c.list(ctx, std, registry)
	case c.Keys.Delete:
		shown, err = registry.DeletePolicy(ctx, scope)
	case c.Keys.changesKeys():
		shown, err = c.update(ctx, registry, scope)
	default:
		shown, err = registry.Policy(ctx, scope, c.Own)
	}
	switch {
	case err != nil:
		return asRefusal(std, err)
	case c.Output.json():
		return render.JSON(std.out, shown)
	case c.Keys.Delete:
		fmt.Fprintln(std.out, "This policy was deleted:")
	}
	return render.Policies(std.out, shown)
}

func (c *policyCommand) list(ctx context.Context, std streams, registry *client.Client) error {
	if c.Keys.Delete || c.Keys.changesKeys() {
		return errors.New("name the scope to change: a subject, a prefix such as 'orders-*', or '*' for the whole context")
	}
	policies, err := registry.Policies(ctx)
	switch {
	case err != nil:
		return err
	case c.Output.json():
		return render.JSON(std.out, policies)
	case len(policies) == 0:
		fmt.Fprintln(std.err, "No policy is set.")
	}
	return render.Policies(std.out, policies...)
}

// update changes some keys of the scope's own policy, and keeps the others.
func (c *policyCommand) update(ctx context.Context, registry *client.Client, scope string) (policy.Scoped, error) {
	own, err := registry.Policy(ctx, scope, true)
	if err != nil && !errors.Is(err, errcode.PolicyNotSet) {
		return policy.Scoped{}, err
	}
	if err := applyKeys(c.Keys, &own.Policy); err != nil {
		return policy.Scoped{}, err
	}
	return registry.SetPolicy(ctx, scope, own.Policy)
}
