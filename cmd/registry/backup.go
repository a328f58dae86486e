package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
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
	response, err := registry.Open(ctx, http.MethodGet, "/ext/v1/backup", nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if c.File == "-" {
		_, err = backup.Copy(std.out, response.Body, progress.Report)
		return c.advise(err)
	}
	about, err := backup.Save(c.File, response.Body, progress.Report)
	if progress.Done(); err == nil {
		fmt.Fprintf(std.out, "Saved revision %d to %s\n", about.Revision, terminal.Line(c.File))
	}
	return c.advise(err)
}

func (c *backupCommand) checkTarget(std streams) error {
	switch info, err := os.Stat(c.File); {
	case c.File == "-" && terminal.Is(std.out):
		return errors.New("a backup is not for a terminal; redirect it, or name a file")
	case c.File == "-" || err != nil:
		return nil
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a plain file; name one, or - for standard output", c.File)
	case !c.Overwrite:
		return fmt.Errorf("%s exists; choose another name, or add --overwrite", c.File)
	}
	return nil
}

func (c *backupCommand) advise(err error) error {
	if errors.Is(err, storage.ErrBadBackup) {
		return fmt.Errorf("the download failed: %w; check --url and try again", err)
	}
	if disk, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w; choose a folder that exists and has room", c.File, disk.Err)
	}
	return err
}

// rotationFlags has serve keep backups.
type rotationFlags struct {
	BackupDir   string        `placeholder:"DIR" help:"Keep rotating backups in this folder, best on another disk."`
	BackupEvery time.Duration `default:"1h" help:"The time between two backups."`
	BackupKeep  int           `default:"48" help:"How many backups to keep."`
}

func (f rotationFlags) Validate() error {
	if f.BackupEvery <= 0 || f.BackupKeep < 1 {
		return errors.New("--backup-every and --backup-keep must be above zero")
	}
	return nil
}

func (f rotationFlags) backups() server.Backups {
	return server.Backups{Dir: f.BackupDir, Every: f.BackupEvery, Keep: f.BackupKeep}
}
