package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/manifest"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/render"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/node/seeding"
	"github.com/schemaregistry/schema-registry/server"
)

// watchInterval is how often --watch reads the files. Unlike file notifications, reading
// works through every kind of container mount, and finds the files that an edit adds.
const watchInterval = 500 * time.Millisecond

// seedingFlags are serve's flags for filling the registry from a manifest.
type seedingFlags struct {
	Apply string `placeholder:"FILE" help:"Apply this registry.yaml before serving. If it is refused, the server does not start."`
	Watch bool   `help:"Apply it again after each edit of it or its schemas. A bad edit is logged, and changes nothing."`
}

// Validate is called by [parse] once the flags are read.
func (f seedingFlags) Validate() error {
	if f.Watch && f.Apply == "" {
		return errors.New("--watch follows a manifest; name one with --apply FILE")
	}
	return nil
}

// start applies the manifest, if there is one, and with --watch follows it until stop is called.
func (f seedingFlags) start(ctx context.Context, registry *server.Server, log *slog.Logger, out io.Writer) (stop func(), err error) {
	if f.Apply == "" {
		return func() {}, nil
	}
	s := seeder{path: f.Apply, registry: registry, log: log, out: out}
	first := s.read()
	if err := s.apply(ctx, first); err != nil {
		return nil, fmt.Errorf("--apply failed, so the server does not start: %w", err)
	}
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	if f.Watch {
		watching.Go(func() { s.watch(ctx, first.state) })
	}
	return func() {
		cancel()
		watching.Wait()
	}, nil
}

// seeder applies one manifest to the registry of this process.
type seeder struct {
	path     string
	registry *server.Server
	log      *slog.Logger
	// out gets the plan of a refused manifest, which is too long for a line of the log.
	out io.Writer
}

// reading is a manifest with its schemas as they were at one moment, or why they cannot be read.
type reading struct {
	loaded manifest.Loaded
	err    error
	// state differs between two readings if the files do. It includes the time at which
	// the manifest was saved, so that saving it again retries a refused edit.
	state string
}

func (s seeder) read() reading {
	info, err := os.Stat(s.path)
	if err != nil {
		return reading{err: fmt.Errorf("%w; name a registry.yaml with --apply", err), state: err.Error()}
	}
	loaded, err := manifest.Load(s.path)
	if err != nil {
		return reading{err: err, state: err.Error()}
	}
	return reading{loaded: loaded, state: info.ModTime().String() + model.Encode(loaded.Manifest)}
}

func (s seeder) apply(ctx context.Context, files reading) error {
	if files.err != nil {
		return files.err
	}
	outcome, err := seeding.Apply(ctx, s.registry, files.loaded.Manifest)
	page := render.NewPlanPage(outcome, files.loaded)
	if outcome.Refused {
		return errors.Join(err, printPlan(s.out, "text", page))
	}
	if err != nil {
		return err
	}
	page.Applied = true
	s.log.Info("applied the manifest", "file", s.path, "result", page.Summary())
	return nil
}

// watch applies each edit until ctx ends. It waits until two readings in a row agree,
// because a version that was made from half of an edit would stay in the history.
func (s seeder) watch(ctx context.Context, tried string) {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	previous := tried
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		files := s.read()
		settled := files.state == previous
		previous = files.state
		if !settled || files.state == tried {
			continue
		}
		tried = files.state
		if err := s.apply(ctx, files); err != nil && ctx.Err() == nil {
			s.log.Error("the edit was not applied; mend it, or save the manifest to try again", "file", s.path, "error", err)
		}
	}
}
