package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/git"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/manifest"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
)

type initCommand struct {
	Dir         string   `arg:"" default:"." help:"The folder with the schemas; this one by default."`
	Exclude     []string `placeholder:"GLOB" sep:"none" help:"Leave out these files or folders, named from that folder."`
	Verbose     bool     `help:"Name every file that is left out."`
	PrintSchema bool     `help:"Only print the JSON Schema of registry.yaml, for an editor."`
}

func (*initCommand) examples() string {
	return `registry init
registry init schemas --exclude 'drafts/**'
registry init --print-schema > registry.schema.json`
}

func (c *initCommand) Run(ctx context.Context, std streams) error {
	if c.PrintSchema {
		_, err := io.WriteString(std.out, manifest.Schema)
		return err
	}
	folder, closeFolder, err := files.OpenFolder(c.Dir)
	if err != nil {
		return err
	}
	defer closeFolder() //nolint:errcheck // Nothing was written through it.
	path := filepath.Join(c.Dir, manifest.FileName)
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s exists already, and is left as it is; edit it, or remove it to start again", path)
	}
	folder.Ignored, _ = git.Ignored(ctx, c.Dir) // Outside a repository, nothing is ignored.

	drafted, err := manifest.Draft(ctx, folder, c.Exclude)
	render.LeftOut(std.out, drafted.LeftOut, c.Verbose)
	if err != nil {
		return err
	}
	if err := createFile(path, drafted.Text); err != nil {
		return err
	}
	render.Drafted(std.out, path, drafted.Subjects)
	return nil
}

// createFile writes a file that must not exist, and leaves no part of it behind after a failure.
func createFile(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
