package server

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/schemaregistry/schema-registry/internal/node/backup"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/server/internal/metrics"
	"github.com/schemaregistry/schema-registry/storage"
)

const backupMediaType = "application/octet-stream"

func operationRoutes() []route {
	return []route{
		get("/metrics", "Read the metrics, for Prometheus", plain(serveMetrics)).streaming("text/plain"),
		get("/ext/v1/backup", "Download a backup", plain(serveBackup)).streaming(backupMediaType),
	}
}

// Backups has a registry keep rotating backups in a folder.
type Backups struct {
	// Dir is created if need be. Without one, no backups are kept.
	Dir string
	// Every is the time between two backups; an hour by default.
	Every time.Duration
	// Keep is how many stay in the folder; 48 by default.
	Keep int
}

func (b Backups) prepare() error {
	if b.Dir == "" {
		return nil
	}
	if err := os.MkdirAll(b.Dir, 0o700); err != nil {
		return fmt.Errorf("the folder of backups cannot be used: %v; choose another with --backup-dir", err) //nolint:errorlint // It must not pass for an error of the data folder.
	}
	return nil
}

// keepBackups starts the rotation, if there is one, and returns how to end it.
func (s *Server) keepBackups() (stop func()) {
	s.backups = &backup.Keeper{Store: s.store, Log: s.log, OnFailure: s.metrics.BackupFailure}
	ctx, cancel := context.WithCancel(context.Background())
	var rotation sync.WaitGroup
	if b := s.config.Backups; b.Dir != "" {
		rotation.Go(func() {
			s.backups.Rotate(ctx, backup.Rotation{Dir: b.Dir, Every: cmp.Or(max(b.Every, 0), time.Hour), Keep: cmp.Or(max(b.Keep, 0), 48)})
		})
	}
	return func() {
		cancel()
		rotation.Wait()
	}
}

func serveBackup(r *request) (noContent, error) {
	if err := r.caller().Require(registry.Admin, registry.Everywhere); err != nil {
		return noContent{}, err
	}
	response := r.echo.Response()
	if r.echo.Request().Method == http.MethodHead { // It must not pass for a backup that was taken.
		return noContent{}, r.echo.Blob(http.StatusOK, backupMediaType, nil)
	}
	// The data folder comes last, because filling its disk would stop writes.
	dirs := []string{os.TempDir(), r.server.config.DataDir}
	return noContent{}, r.server.backups.Spool(r.ctx(), dirs, func(about storage.Summary, size int64, content io.Reader) error {
		response.Header().Set("Content-Length", strconv.FormatInt(size, 10))
		response.Header().Set("Content-Disposition", fmt.Sprintf("attachment; filename=%q", backup.Name(about.ID, about.Time)))
		response.Header().Set("Cache-Control", "no-store")
		return r.echo.Stream(http.StatusOK, backupMediaType, content)
	})
}

func serveMetrics(r *request) (noContent, error) {
	var text bytes.Buffer
	if err := r.server.metrics.Write(&text, r.server.gauges(r.ctx())); err != nil {
		return noContent{}, err
	}
	return noContent{}, send(r.echo, http.StatusOK, metrics.ContentType, text.Bytes())
}

// census is the counts at a revision. Counting walks an index, so it is done
// once for each revision that is scraped.
type census struct {
	revision uint64
	storage.Counts
}

func (s *Server) gauges(ctx context.Context) []metrics.Gauge {
	var gauges []metrics.Gauge
	add := func(name string, value float64, help string) {
		gauges = append(gauges, metrics.Gauge{Name: name, Help: help, Value: value})
	}
	ready, stale, backupAge := 0.0, 0.0, math.Inf(1)
	if s.store.Failure() == nil {
		ready = 1
	}
	if storage.Stale(ctx) != nil {
		stale = 1
	}
	if last, ok := s.backups.Last(); ok {
		backupAge = time.Since(last).Seconds()
	}
	add("ready", ready, "1 if /health/ready answers 200.")
	add("stale", stale, "1 if this node cannot confirm that it has every change of its cluster.")
	add("backup_age_seconds", backupAge, "Age of the last backup kept or downloaded; +Inf if none is known.")
	add("waiting_writes", float64(s.store.Waiting()), "Writes in the queue or being committed.")
	add("large_requests", float64(s.bodies.Large()), "Requests with a large body that are arriving, waiting or being worked on.")
	// If the file cannot be read, the other metrics are needed all the more.
	_ = s.store.View(ctx, func(snapshot *storage.Snapshot) error {
		counted := s.census.Load()
		if counted == nil || counted.revision != snapshot.Revision() {
			counted = &census{snapshot.Revision(), snapshot.Count()}
			s.census.Store(counted)
		}
		add("revision", float64(counted.revision), "Changes since the registry was created.")
		add("contexts", float64(counted.Contexts), "Contexts, with the default one.")
		add("subjects", float64(counted.Subjects), "Subjects, live or soft-deleted.")
		add("versions", float64(counted.Versions), "Versions, live or soft-deleted.")
		add("schemas", float64(counted.Schemas), "Ids in use, over all contexts.")
		add("file_bytes", float64(snapshot.FileSize()), "Size of the database, with its free pages.")
		return nil
	})
	return gauges
}
