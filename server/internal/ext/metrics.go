package ext

import (
	"bytes"
	"math"
	"time"

	"github.com/schemaregistry/schema-registry/server/internal/metrics"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
	"github.com/schemaregistry/schema-registry/storage"
)

func (a *API) metricsRoutes() []transport.Route {
	return []transport.Route{
		transport.Get("/metrics", "Read the metrics, for Prometheus", transport.Plain(a.serveMetrics)).Streaming("text/plain"),
	}
}

func (a *API) serveMetrics(r *transport.Request) (transport.NoContent, error) {
	gauges := append(a.nodeGauges(r), a.dataGauges(r)...)
	gauges = append(gauges, a.deprecationGauges(r)...)
	var text bytes.Buffer
	if err := a.Metrics.Write(&text, gauges); err != nil {
		return transport.NoContent{}, err
	}
	return transport.NoContent{}, r.Send(metrics.ContentType, text.Bytes())
}

// nodeGauges reads the state of the running node.
func (a *API) nodeGauges(r *transport.Request) []metrics.Gauge {
	store := r.Store()
	isReady := store.Failure() == nil
	isStale := storage.Stale(r.Context()) != nil
	backupAge := math.Inf(1)
	if last, ok := a.Backups.Last(); ok {
		backupAge = time.Since(last).Seconds()
	}
	return []metrics.Gauge{
		{Name: "ready", Value: oneIf(isReady), Help: "1 if /health/ready answers 200."},
		{Name: "stale", Value: oneIf(isStale), Help: "1 if this node cannot confirm that it has every change of its cluster."},
		{Name: "backup_age_seconds", Value: backupAge, Help: "Age of the last backup kept or downloaded; +Inf if none is known."},
		{Name: "waiting_writes", Value: float64(store.Waiting()), Help: "Writes in the queue or being committed."},
		{
			Name:  "large_requests",
			Value: float64(a.Bodies.Large()),
			Help:  "Requests with a large body that are arriving, waiting or being worked on.",
		},
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// census is the counts at a revision. Counting walks an index, so it is done
// once for each revision that is scraped.
type census struct {
	revision uint64
	storage.Counts
}

// dataGauges reads the size of what is stored. It returns none if the file cannot
// be read, because the other metrics are then needed all the more.
func (a *API) dataGauges(r *transport.Request) []metrics.Gauge {
	var gauges []metrics.Gauge
	_ = r.Store().View(r.Context(), func(snapshot *storage.Snapshot) error {
		counted := a.census.Load()
		if counted == nil || counted.revision != snapshot.Revision() {
			counted = &census{revision: snapshot.Revision(), Counts: snapshot.Count()}
			a.census.Store(counted)
		}
		gauges = []metrics.Gauge{
			{Name: "revision", Value: float64(counted.revision), Help: "Changes since the registry was created."},
			{Name: "contexts", Value: float64(counted.Contexts), Help: "Contexts, with the default one."},
			{Name: "subjects", Value: float64(counted.Subjects), Help: "Subjects, live or soft-deleted."},
			{Name: "versions", Value: float64(counted.Versions), Help: "Versions, live or soft-deleted."},
			{Name: "schemas", Value: float64(counted.Schemas), Help: "Ids in use, over all contexts."},
			{Name: "file_bytes", Value: float64(snapshot.FileSize()), Help: "Size of the database, with its free pages."},
		}
		return nil
	})
	return gauges
}
