package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

type deleteCommand struct {
	Subject string `arg:"" help:"The subject."`
	// Version is a pointer so that an empty argument, as from an unset variable, does not delete the subject.
	Version   *string `arg:"" optional:"" help:"A version's number; the whole subject by default."`
	Permanent bool    `help:"Erase what is soft-deleted already. This cannot be undone."`
	Force     bool    `help:"Delete it even if it is in use."`
	Remote    remote  `embed:"" group:"Connection"`
}

func (*deleteCommand) examples() string {
	return `registry delete orders-value 4
registry delete orders-value
registry delete orders-value --permanent`
}

func (c *deleteCommand) Run(ctx context.Context, std streams) error {
	registry, err := c.Remote.connectToRemove(c.Force)
	if err != nil {
		return err
	}
	deleted := "subject " + terminal.Line(c.Subject)
	if c.Version == nil {
		err = registry.DeleteSubject(ctx, c.Subject, c.Permanent)
	} else {
		// "latest" is refused, because a repeated command would delete one more version each time.
		number, malformed := strconv.ParseUint(strings.TrimSpace(*c.Version), 10, 31)
		if malformed != nil {
			return fmt.Errorf("%.80q is not a version's number; `registry versions SUBJECT` lists them", *c.Version)
		}
		deleted = fmt.Sprintf("version %d of %s", number, deleted)
		err = registry.DeleteVersion(ctx, c.Subject, int32(number), c.Permanent)
	}
	switch {
	case err != nil:
		return asRefusal(std, err)
	case c.Permanent:
		fmt.Fprintf(std.out, "Erased %s.\n", deleted)
	default:
		fmt.Fprintf(std.out, "Soft-deleted %s. Its records can still be read.\n", deleted)
	}
	return nil
}
