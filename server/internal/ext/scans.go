package ext

import (
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/scans"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
	"github.com/schemaregistry/schema-registry/storage"
)

// The query parameters that choose scans.
var (
	clusterParam = transport.Text{Name: "cluster"}
	topicParam   = transport.Text{Name: "topic"}
)

// scanRoutes takes and shows what `registry scan` has found in Kafka. The registry itself
// never connects to a broker.
func (a *API) scanRoutes() []transport.Route {
	const one = "/ext/v1/scans/{cluster}/{topic}"
	return []transport.Route{
		transport.Post("/ext/v1/scans", "Report the scan of a topic", transport.PlainBody(a.takeScan)).With(dryRunParam).Bulky(),
		transport.Get("/ext/v1/scans", "List what the scanned topics hold", transport.Plain(a.listScans)).
			With(clusterParam, topicParam).Paged().Bulky(),
		transport.Get(one, "Get the offsets and counts that a topic's next scan resumes from", transport.Plain(a.getScan)).Bulky(),
		transport.Delete(one, "Forget the scan of a topic", transport.Plain(a.forgetScan)),
		transport.Get("/ext/v1/subjects/{subject}/topics", "List the topics that hold a subject's versions",
			transport.Plain(a.retention)).Bulky(),
	}
}

func (a *API) takeScan(r *transport.Request, scan scans.Scan) (scans.Report, error) {
	dryRun := r.Flag(dryRunParam)
	if err := r.Err(); err != nil { // A malformed parameter must not write.
		return scans.Report{}, err
	}
	if scan.Context == "" {
		scan.Context = r.URLContext()
	}
	context, err := transport.ParseContext(scan.Context)
	if err != nil {
		return scans.Report{}, err
	}
	scan.Context = context
	if context == storage.DefaultContext {
		scan.Context = ""
	}
	return a.Scans.Take(r.Context(), r.Registry(), scan, dryRun)
}

func (a *API) listScans(r *transport.Request) ([]scans.Report, error) {
	known, err := a.Scans.Known(r.Context())
	if err != nil {
		return nil, err
	}
	like := scans.Topic{Cluster: r.Text(clusterParam), Name: r.Text(topicParam)}
	return transport.Read(r, func(v *registry.View) ([]scans.Report, error) {
		return transport.Page(r, transport.Uncapped, known.Reports(v, like)), nil
	})
}

func (a *API) getScan(r *transport.Request) (scans.Scan, error) {
	return a.Scans.Scan(r.Context(), scannedTopic(r))
}

func (a *API) forgetScan(r *transport.Request) (transport.NoContent, error) {
	return transport.NoContent{}, a.Scans.Forget(r.Context(), scannedTopic(r))
}

func (a *API) retention(r *transport.Request) (scans.Retention, error) {
	known, err := a.Scans.Known(r.Context())
	if err != nil {
		return scans.Retention{}, err
	}
	return transport.Read(r, func(v *registry.View) (scans.Retention, error) { return known.Retention(v, r.Subject(v)) })
}

func scannedTopic(r *transport.Request) scans.Topic {
	return scans.Topic{Cluster: r.Segment("cluster"), Name: r.Segment("topic")}
}
