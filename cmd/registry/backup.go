package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/schemaregistry/schema-registry/internal/node/backup"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
	"github.com/schemaregistry/schema-registry/server"
	"github.com/schemaregistry/schema-registry/storage"
)

type backupCommand struct {
	File      string `arg:"" help:"The file to write, or - for standard output."`
	Overwrite bool   `help:"Replace the file if it exists, once the new backup is whole."`
	Remote    remote `embed:"" group:"Connection"`
}

func (*backupCommand) examples() string {
	return `registry backup monday.backup
registry backup --url https://registry.example.com --user ops --overwrite latest.backup`
}

func (c *backupCommand) Run(ctx context.Context, std streams) error {
	if err := c.checkTarget(std); err != nil {
		return err
	}
	registry, err := c.Remote.connect()
	if err != nil {
		return err
	}
	progress := terminal.NewProgress(std.err)
	defer progress.Done()
	progress.Report("waiting for the registry to prepare the backup", 0, 0)
	download, err := registry.Backup(ctx)
	if err != nil {
		return err
	}
	defer download.Close()
	if c.File == "-" {
		_, err = backup.Copy(std.out, download, progress.Report)
		return c.advise(err)
	}
	saved, err := backup.Save(c.File, download, progress.Report)
	if err != nil {
		return c.advise(err)
	}
	progress.Done()
	fmt.Fprintf(std.out, "Saved revision %d to %s\n", saved.Revision, terminal.Line(c.File))
	return nil
}

// checkTarget refuses a place that the backup must not be written to, before the download starts.
func (c *backupCommand) checkTarget(std streams) error {
	if c.File == "-" {
		if terminal.Is(std.out) {
			return errors.New("a backup is not for a terminal; redirect it, or name a file")
		}
		return nil
	}
	info, err := os.Stat(c.File)
	switch {
	case err != nil: // The file is new. If it cannot be created, saving it will say why.
		return nil
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a plain file; name one, or - for standard output", c.File)
	case !c.Overwrite:
		return fmt.Errorf("%s exists; choose another name, or add --overwrite", c.File)
	}
	return nil
}

// advise adds the next step to an error from downloading or saving the backup.
func (c *backupCommand) advise(err error) error {
	if errors.Is(err, storage.ErrBadBackup) {
		return fmt.Errorf("the download failed: %w; check --url and try again", err)
	}
	if disk, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w; choose a folder that exists and has room", c.File, disk.Err)
	}
	return err
}

// rotationFlags are serve's flags for keeping backups itself.
type rotationFlags struct {
	BackupDir   string        `placeholder:"DIR" help:"Keep rotating backups in this folder, best on another disk."`
	BackupEvery time.Duration `default:"1h" help:"The time between two backups."`
	BackupKeep  int           `default:"48" help:"How many backups to keep."`
}

// Validate is called by [parse] once the flags are read.
func (f rotationFlags) Validate() error {
	if f.BackupEvery <= 0 || f.BackupKeep < 1 {
		return errors.New("--backup-every and --backup-keep must be above zero")
	}
	return nil
}

func (f rotationFlags) backups() server.Backups {
	return server.Backups{Dir: f.BackupDir, Every: f.BackupEvery, Keep: f.BackupKeep}
}
