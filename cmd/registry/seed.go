package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/schemaregistry/schema-registry/internal/node/cluster"
	"github.com/schemaregistry/schema-registry/internal/text/terminal"
	"github.com/schemaregistry/schema-registry/storage"
)

// postgresFlags name the database that several nodes share.
type postgresFlags struct {
	Postgres        string        `placeholder:"URL" help:"The PostgreSQL database that the nodes share."`
	PostgresTimeout time.Duration `default:"2s" placeholder:"DURATION" help:"How long a read waits for the database; a write waits a few times as long (default: ${default})."`
}

type seedCommand struct {
	Folder   dataFolder    `embed:""`
	Database postgresFlags `embed:""`
}

func (*seedCommand) examples() string {
	return `registry seed --data /var/lib/registry --postgres postgres://registry@db.example.com/registry`
}

func (c *seedCommand) Run(ctx context.Context, std streams) error {
	if c.Database.Postgres == "" {
		return errors.New("name the database to fill with --postgres URL")
	}
	log, err := cluster.Open(c.Database.Postgres, c.Database.PostgresTimeout)
	if err != nil {
		return err
	}
	defer log.Close()
	progress := terminal.NewProgress(std.err)
	head, err := storage.Seed(ctx, c.Folder.Data, log, progress.Report)
	progress.Done()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s holds no registry; name a node's folder with --data", c.Folder.Data)
	case errors.Is(err, cluster.ErrNotEmpty):
		return fmt.Errorf("%w; nothing was changed, so create an empty database and seed that", err)
	case errors.Is(err, storage.ErrLogDown):
		return fmt.Errorf("%w; check --postgres and run the command again", err)
	case err != nil:
		return c.Folder.advise(err)
	}
	fmt.Fprintf(std.out, "The database holds registry %s up to revision %d. Start each node with --postgres.\n",
		head.Registry, head.Revision)
	return nil
}
