// Package transport carries requests to handlers, and their answers back. It does
// all that is the same for every API, and does not know which APIs exist.
//
// An API is a list of [Route] values. A request passes these steps in order:
//
//  1. The [Router] finds its route, and its span begins (router.go, trace.go).
//  2. The [Gate] checks its origin, its host and its login (access.go, cors.go, hosts.go),
//     or the session of the web page (page.go, signin.go), or an AWS signature (signed.go).
//  3. It is counted against its client's rate (access.go).
//  4. The content type of the answer is negotiated (negotiate.go).
//  5. Its body is read, within the bounds on memory (body.go).
//  6. In a cluster, the node catches up with the shared log (cluster.go).
//  7. The cache answers it, or else the route's handler does (cache.go, handler.go).
//  8. The answer is sent, within the bounds on memory (large.go, list.go).
//
// An error at any step becomes an answer in one place (errors.go).
package transport

import (
	"log/slog"
	"runtime"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/usage"
	"github.com/schemaregistry/schema-registry/internal/tracing"
	"github.com/schemaregistry/schema-registry/server/internal/metrics"
	"github.com/schemaregistry/schema-registry/server/internal/transport/admission"
	"github.com/schemaregistry/schema-registry/storage"
)

// Config holds the parts of a node that requests pass through.
type Config struct {
	Registry *registry.Registry
	Store    *storage.Store
	// Clustered is set if the store follows a log that it shares with other nodes.
	Clustered bool

	Gate    *Gate
	Headers FixedHeaders
	Bodies  *admission.Bodies
	// Rate bounds the requests a second of each client. Zero means no bound.
	Rate int
	// ClientTimeout is how long a client may take over each piece of a body or an answer.
	ClientTimeout time.Duration

	// Usage counts the answers whose handlers call [Request.Uses].
	Usage *usage.Tracker
	// OnServed, unless it is nil, is told of each answer of a cached route that is about a
	// version, whether it came from the cache or not. It must not wait.
	OnServed func(*Request, Served)

	Metrics *metrics.Metrics
	Log     *slog.Logger
	// AccessLog has every request logged.
	AccessLog bool
	// Tracing is nil unless requests are traced.
	Tracing trace.TracerProvider
}

// Transport is the state that all of a node's routers share, so that its limits
// and its cache hold for the node however many listeners it has.
type Transport struct {
	config    Config
	rate      *admission.Rate // nil without a limit
	tracer    trace.Tracer    // nil without tracing
	answers   answerCache
	spare     *admission.Spare
	room      *admission.Answers
	shutdowns shutdowns
	// loggedWritesStopped is set once the log has said that writes have stopped.
	loggedWritesStopped atomic.Bool
}

// New returns a transport with an empty cache.
func New(config Config) *Transport {
	t := &Transport{config: config, spare: admission.NewSpare(runtime.GOMAXPROCS(0)), room: admission.NewAnswers()}
	if config.Rate > 0 {
		t.rate = admission.NewRate(config.Rate)
	}
	if config.Tracing != nil {
		t.tracer = config.Tracing.Tracer(tracing.Scope)
	}
	return t
}
