package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
	"github.com/schemaregistry/schema-registry/storage"
)

type restoreCommand struct {
	File            string     `arg:"" help:"A backup, or a database file whose history is sound."`
	Folder          dataFolder `embed:""`
	SkipIDs         *int32     `name:"skip-ids" placeholder:"N" help:"How far each context's next id moves ahead (default: a million or more). Give 0 only if nothing was written after the backup."`
	Receipts        string     `placeholder:"DIR" help:"Where restores note the ids that they skip, for later ones to pass (default: restore-receipts beside the backup)."`
	KeepFallThrough bool       `help:"Let clients go on finding the schemas of other contexts without naming them. Safe only if no subject created in the default context after the backup has the name of one in another context."`
}

func (*restoreCommand) examples() string {
	return `registry restore monday.backup --data /var/lib/registry
registry restore damaged/registry.db --data mended`
}

func (c *restoreCommand) Run(ctx context.Context, std streams) error {
	if c.SkipIDs != nil && *c.SkipIDs < 0 {
		return errors.New("--skip-ids cannot be negative, since ids would be used twice")
	}
	if err := checkBackupPath(c.File); err != nil {
		return err
	}
	actor := "unknown"
	if operator, err := user.Current(); err == nil {
		actor = operator.Username
	}
	progress := terminal.NewProgress(std.err)
	restored, err := storage.Restore(ctx, c.File, c.Folder.Data, storage.RestoreOptions{
		Actor:           actor,
		SkipIDs:         c.SkipIDs,
		Receipts:        c.Receipts,
		KeepFallThrough: c.KeepFallThrough,
		Progress:        progress.Report,
	})
	progress.Done()
	switch {
	case errors.Is(err, storage.ErrIDsUsedUp):
		return fmt.Errorf("nothing was restored from %s: %w; use a newer backup, delete the receipts of copies that no client "+
			"wrote to, or give --skip-ids with a number that passes every id in use", c.File, err)
	case errors.Is(err, storage.ErrNoReceipt):
		return fmt.Errorf("nothing was restored from %s: %w; give --receipts a folder that can be written", c.File, err)
	case errors.Is(err, fs.ErrExist):
		return fmt.Errorf("%s already holds a database, which a restore never overwrites; "+
			"move it away, or choose another folder with --data", c.Folder.Data)
	case isDamaged(err):
		return fmt.Errorf("nothing was restored from %s: %w; use another backup", c.File, err)
	case errors.Is(err, storage.ErrNewerFormat):
		return fmt.Errorf("nothing was restored from %s: %w; use that release", c.File, err)
	case errors.Is(err, storage.ErrLocked):
		return fmt.Errorf("a registry is running on %s; stop it, or make a backup with `registry backup`", c.File)
	case err != nil:
		return c.Folder.advise(err)
	}
	render.Database(std.out, "Restored into "+c.Folder.Data, restored.Report)
	fmt.Fprintf(std.out, "Every context skips %d ids, so that none handed out after the backup gets a second meaning.\n",
		restored.SkippedIDs)
	if restored.Receipts != "" {
		fmt.Fprintf(std.out, "The receipt is in %s. If a later restore reads its backup elsewhere, give it that folder as --receipts.\n",
			terminal.Line(restored.Receipts))
	}
	for _, warning := range restoreWarnings(restored) {
		fmt.Fprintln(std.err, "warning:", terminal.Line(warning))
	}
	return nil
}

// restoreWarnings says what the operator has to know before clients use the restored copy.
func restoreWarnings(restored storage.Restored) []string {
	var warnings []string
	if restored.NoReceipt != nil {
		warnings = append(warnings, fmt.Sprintf("%v; only the clock keeps the ids of this restore apart from those of another, "+
			"so give every restore the same --receipts folder", restored.NoReceipt))
	}
	if len(restored.Exhausted) > 0 {
		warnings = append(warnings, fmt.Sprintf("the ids of the contexts %.100q are used up; "+
			"they serve the schemas that they have, and new ones need another context", restored.Exhausted))
	}
	if len(restored.Shadowed) > 0 {
		warnings = append(warnings, fmt.Sprintf("the contexts %.100q hold ids that the default context may have handed out "+
			"after the backup, which clients now find only by naming the context; "+
			"if yours do not, give each such subject an alias in the default context, or restore again with --keep-fall-through", restored.Shadowed))
	}
	return warnings
}

// checkBackupPath reports a wrong path to a backup early, since later the error could not
// be told from one about the data folder.
func checkBackupPath(path string) error {
	unreadable := func(err error) error {
		return fmt.Errorf("cannot read %s: %w; name a file that `registry backup` has written", path, errors.Unwrap(err))
	}
	info, err := os.Stat(path)
	switch {
	case err != nil && path == "-":
		return errors.New("to read a backup from standard input, name /dev/stdin")
	case err != nil:
		return unreadable(err)
	case info.IsDir():
		return fmt.Errorf("%s is a folder; name a backup in it, or give a data folder with --data", path)
	case !info.Mode().IsRegular(): // A pipe can be opened only once.
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return unreadable(err)
	}
	return file.Close()
}
