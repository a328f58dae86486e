package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/manifest"
	"github.com/schemaregistry/schema-registry/internal/registry/plan"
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
	server, err := c.Remote.connect()
	if err != nil {
		return err
	}
	var m plan.Manifest
	for asOf, more := "", true; more; {
		page, err := client.Get[plan.ExportPage](ctx, server,
			withQuery("/ext/v1/export", "subjectPrefix", c.Prefix, "offset", strconv.Itoa(len(m.Subjects)), "asOf", asOf))
		if err != nil {
			return err
		}
		m.Subjects, m.Owns = append(m.Subjects, page.Subjects...), page.Owns
		asOf, more = strconv.FormatUint(page.Revision, 10), len(page.Subjects) > 0
	}
	if err := manifest.Write(c.Dir, m, c.Overwrite); errors.Is(err, manifest.ErrExists) {
		return fmt.Errorf("%w, so nothing was written; choose another folder, or add --overwrite", err)
	} else if err != nil {
		return err
	}
	fmt.Fprintf(std.out, "Wrote %s. Subjects: %d.\n", terminal.Line(filepath.Join(c.Dir, manifest.FileName)), len(m.Subjects))
	return nil
}
