package main

import (
	"context"
	"fmt"

	"github.com/schemaregistry/schema-registry/internal/text/terminal"
	"github.com/schemaregistry/schema-registry/storage"
)

type compactCommand struct {
	Folder dataFolder `embed:""`
}

func (*compactCommand) examples() string { return "registry compact --data /var/lib/registry" }

func (c *compactCommand) Run(ctx context.Context, std streams) error {
	progress := terminal.NewProgress(std.err)
	before, after, err := storage.Compact(ctx, c.Folder.Data, progress.Report)
	progress.Done()
	if err != nil {
		return c.Folder.adviseExisting(err)
	}
	fmt.Fprintf(std.out, "Compacted %s from %d to %d bytes. Erased schemas are gone from it, but not from earlier backups.\n",
		terminal.Line(c.Folder.Data), before, after)
	return nil
}
