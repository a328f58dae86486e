package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/manifest"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
)

type exportCommand struct {
	Dir       string `arg:"" help:"The folder to write into."`
	Prefix    string `placeholder:"TEXT" help:"Only the subjects that start like this, such as orders- or :.eu: for a context."`
	Overwrite bool   `help:"Replace files that exist."`
	Remote    remote `embed:"" group:"Connection"`
}

func (*exportCommand) examples() string {
	return `registry export .
registry export --prefix payments- schemas`
}

func (c *exportCommand) Run(ctx context.Context, std streams) error {
	registry, err := c.Remote.connect()
	if err != nil {
		return err
	}
	exported, err := registry.Export(ctx, c.Prefix)
	if err != nil {
		return err
	}
	err = manifest.Write(c.Dir, exported, c.Overwrite)
	if errors.Is(err, manifest.ErrExists) {
		return fmt.Errorf("%w, so nothing was written; choose another folder, or add --overwrite", err)
	}
	if err != nil {
		return err
	}
	path := filepath.Join(c.Dir, manifest.FileName)
	fmt.Fprintf(std.out, "Wrote %s. Subjects: %d.\n", terminal.Line(path), len(exported.Subjects))
	fmt.Fprintln(std.err, "note: An export leaves out older versions, ids, modes, blocks, and all configs and policies but a subject's own. "+
		"`registry backup` keeps them.")
	return nil
}
