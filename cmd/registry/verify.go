package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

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

// Help follows the summary.
func (*verifyCommand) Help() string {
	return "Exits with 0 if the data is sound, 1 if it is damaged, and 2 if it could not be checked."
}

func (c *verifyCommand) Run(ctx context.Context, std streams) error {
	what, check, next := c.Folder.Data, storage.Verify,
		"Keep the file. `registry restore` mends it if its history is sound: give it the file, or else a backup, and an empty folder."
	if c.File != "" {
		what, check, next = c.File, storage.VerifyBackup, "Make a new backup, or use another."
		if err := checkBackupPath(c.File); err != nil {
			return err
		}
	}
	progress := terminal.NewProgress(std.err)
	report, err := check(ctx, what, progress.Report)
	switch progress.Done(); {
	case unsound(err):
		fmt.Fprintf(std.out, "%s\n%s\n", terminal.Line(what+": "+err.Error()), next)
		return errRefused
	case err != nil:
		return dataFolder{what}.adviseExisting(err)
	}
	printReport(std, what+" is sound", report)
	return nil
}

func unsound(err error) bool {
	return errors.Is(err, storage.ErrDamaged) || errors.Is(err, storage.ErrBadBackup)
}

// adviseExisting is advise for a command that creates no database.
func (d dataFolder) adviseExisting(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s holds no database; name the registry's folder with --data", d.Data)
	}
	return d.advise(err)
}

func printReport(std streams, title string, r storage.Report) {
	fmt.Fprintf(std.out, "%s\n  registry  %s\n  revision  %d\n", terminal.Line(title), terminal.Line(r.ID), r.Revision)
	if !r.Time.IsZero() {
		fmt.Fprintf(std.out, "  as of     %s\n", r.Time.Format(time.RFC3339))
	}
	fmt.Fprintf(std.out, "  contexts  %d\n  subjects  %d\n  versions  %d\n  schemas   %d\n", r.Contexts, r.Subjects, r.Versions, r.Schemas)
	for _, warning := range r.Warnings {
		fmt.Fprintln(std.out, "warning:", terminal.Line(warning))
	}
}
