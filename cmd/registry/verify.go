package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
	"github.com/schemaregistry/schema-registry/storage"
)

type verifyCommand struct {
	File   string     `arg:"" optional:"" help:"A backup to check, in place of the data folder."`
	Folder dataFolder `embed:""`
}

func (*verifyCommand) examples() string {
	return `registry verify --data /var/lib/registry
registry verify monday.backup`
}

// Help is the text that kong prints under the command's summary.
func (*verifyCommand) Help() string {
	return "Exits with 0 if the data is sound, 1 if it is damaged, and 2 if it could not be checked."
}

func (c *verifyCommand) Run(ctx context.Context, std streams) error {
	path := c.Folder.Data
	verify := storage.Verify
	advice := "Keep the file. `registry restore` mends it if its history is sound: " +
		"give it the file, or else a backup, and an empty folder."
	if c.File != "" {
		if err := checkBackupPath(c.File); err != nil {
			return err
		}
		path = c.File
		verify = storage.VerifyBackup
		advice = "Make a new backup, or use another."
	}
	progress := terminal.NewProgress(std.err)
	report, err := verify(ctx, path, progress.Report)
	progress.Done()
	switch {
	case isDamaged(err):
		fmt.Fprintln(std.out, terminal.Line(path+": "+err.Error()))
		fmt.Fprintln(std.out, advice)
		return errRefused
	case err != nil:
		return dataFolder{Data: path}.adviseExisting(err)
	}
	render.Database(std.out, path+" is sound", report)
	return nil
}

// isDamaged reports whether an error is about the content of a database or a backup.
func isDamaged(err error) bool {
	return errors.Is(err, storage.ErrDamaged) || errors.Is(err, storage.ErrBadBackup)
}
