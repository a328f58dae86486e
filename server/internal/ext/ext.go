// Package ext is this registry's own API: what Confluent lacks, under /ext/v1/,
// and the routes of the health checks, the metrics and the web page.
package ext

import (
	"slices"
	"sync/atomic"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/node/backup"
	"github.com/schemaregistry/schema-registry/internal/node/notify"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/internal/registry/impact"
	"github.com/schemaregistry/schema-registry/internal/registry/scans"
	"github.com/schemaregistry/schema-registry/internal/registry/usage"
	"github.com/schemaregistry/schema-registry/server/internal/metrics"
	"github.com/schemaregistry/schema-registry/server/internal/openapi"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
	"github.com/schemaregistry/schema-registry/server/internal/transport/admission"
)

// API holds what the routes need beside the registry.
type API struct {
	Formats []compat.Format
	// CheckSteps is the work budget for explaining a verdict. Zero means the default.
	CheckSteps int
	// Refusals holds the registrations that any API has refused.
	Refusals *history.Refusals
	Polls    *history.Polls
	Usage    *usage.Tracker
	Scans    *scans.Store
	// Evidence joins the observations with the declared consumers.
	Evidence impact.Evidence
	// Description makes the OpenAPI document of these routes and of those served beside them.
	Description func() (openapi.Document, error)

	Notifier *notify.Notifier
	// Gate signs the web page in and out.
	Gate *transport.Gate

	Backups *backup.Keeper
	// DataDir is the last resort for preparing a backup in.
	DataDir string

	Metrics      *metrics.Metrics
	Bodies       *admission.Bodies
	census       atomic.Pointer[census]
	sunsetCensus atomic.Pointer[sunsetCensus]
}

// Routes is the table of our routes.
func (a *API) Routes() []transport.Route {
	// Under /ext/v1/, a malformed or unknown parameter is refused.
	strict := transport.Dialect{}
	// Probes and scrapers add parameters of their own, and the page keeps its state in them.
	tolerant := transport.Dialect{IgnoreUnknown: true}
	return slices.Concat(
		strict.Routes(
			policyRoutes(),
			tableRoutes(),
			a.checkRoutes(),
			decodeRoutes(),
			glueRoutes(),
			a.historyRoutes(),
			a.usageRoutes(),
			a.scanRoutes(),
			rollbackRoutes(),
			deprecationRoutes(),
			consumerRoutes(),
			a.impactRoutes(),
			diffRoutes(),
			a.planRoutes(),
			migrationRoutes(),
			a.webhookRoutes(),
			a.backupRoutes(),
			a.descriptionRoutes(),
			catalogRoutes(),
			whoamiRoutes(),
			a.sessionRoutes(),
			a.formatRoutes(),
		),
		tolerant.Routes(
			healthRoutes(),
			a.metricsRoutes(),
			uiRoutes(),
		),
	)
}
