package transport

import (
	"cmp"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
	"go.opentelemetry.io/otel/trace"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/server/internal/transport/admission"
)

const (
	// unpacedBytes is how much of an answer is written without a deadline. It fits
	// in any socket's buffer.
	unpacedBytes = 16 << 10
	// maxLoggedPath is how many bytes of a path the access log shows.
	maxLoggedPath = 1024
)

// exchange stands between one request and its connection. It notes what the
// metrics and the access log need, and gives a slow client deadlines.
//
// A deadline covers one piece of a body or an answer and never a whole request,
// so long polls, backups and imports last as long as they need.
type exchange struct {
	http.ResponseWriter
	body    io.Reader
	timeout time.Duration
	started time.Time
	// firstDeadlineSet saves setting the deadline of the body's first piece twice.
	firstDeadlineSet bool

	route  *Route // nil if the request found none
	user   string
	status int
	code   errcode.Code
	sent   int
	// broken is set if an answer has failed after a part of it was sent.
	broken bool
	// span is nil unless requests are traced.
	span trace.Span
}

var exchanges = sync.Pool{New: func() any { return new(exchange) }}

// newExchange takes an exchange from the pool. The caller releases it.
func newExchange(w http.ResponseWriter, r *http.Request, timeout time.Duration) *exchange {
	x := exchanges.Get().(*exchange)
	*x = exchange{ResponseWriter: w, body: r.Body, timeout: timeout, started: time.Now()}
	if r.ContentLength != 0 {
		// net/http waits even for a body that nobody reads, before it answers.
		x.setReadDeadline(x.started.Add(timeout))
		x.firstDeadlineSet = true
	}
	return x
}

func (x *exchange) release() {
	*x = exchange{}
	exchanges.Put(x)
}

func exchangeOf(c echo.Context) *exchange { return c.Response().Writer.(*exchange) }

func (x *exchange) setReadDeadline(deadline time.Time) {
	_ = http.NewResponseController(x.ResponseWriter).SetReadDeadline(deadline) // A test's recorder has no deadlines.
}

// Read reads the request's body.
func (x *exchange) Read(p []byte) (int, error) { return x.body.Read(p) }

// Expect gives the client time for the next piece of its body.
func (x *exchange) Expect() {
	if !x.firstDeadlineSet {
		x.setReadDeadline(time.Now().Add(x.timeout))
	}
	x.firstDeadlineSet = false
}

// Arrived lifts the deadline, which would otherwise cancel the request.
func (x *exchange) Arrived() { x.setReadDeadline(time.Time{}) }

// WriteHeader notes the status, and sends it.
func (x *exchange) WriteHeader(status int) {
	x.status = status
	x.ResponseWriter.WriteHeader(status)
}

// Write sends a long answer in pieces, each with a deadline of its own.
func (x *exchange) Write(p []byte) (written int, err error) {
	x.sent += len(p)
	if x.sent <= unpacedBytes {
		return x.ResponseWriter.Write(p)
	}
	control := http.NewResponseController(x.ResponseWriter)
	for piece := range slices.Chunk(p, admission.Piece) {
		_ = control.SetWriteDeadline(time.Now().Add(x.timeout))
		n, err := x.ResponseWriter.Write(piece)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// Unwrap lets http.ResponseController reach the connection.
func (x *exchange) Unwrap() http.ResponseWriter { return x.ResponseWriter }

// observe counts, traces and logs a finished request. The log leaves out the query,
// because people put secrets there.
func (router *Router) observe(x *exchange, r *http.Request) {
	took := time.Since(x.started)
	status := cmp.Or(x.status, http.StatusOK)
	// Requests without a route share one label, so that clients cannot add series.
	method, pattern := "other", "other"
	if x.route != nil {
		method, pattern = x.route.Method, x.route.Path
	}
	router.config.Metrics.Request(method, pattern, status, took)
	if x.code != 0 {
		router.config.Metrics.Refusal(int(x.code))
	}
	x.endSpan(r, status)
	if !router.config.AccessLog {
		return
	}
	path := r.URL.Path
	if header := router.site.RouteHeader; header != "" {
		path += r.Header.Get(header)
	}
	router.config.Log.LogAttrs(r.Context(), slog.LevelInfo, "request",
		slog.String("id", x.Header().Get(requestIDHeader)),
		slog.String("client", r.RemoteAddr),
		slog.String("user", x.user),
		slog.String("method", r.Method),
		slog.String("path", path[:min(len(path), maxLoggedPath)]),
		slog.Int("status", status),
		slog.Int("code", int(x.code)),
		slog.Int("bytes", x.sent),
		slog.Float64("seconds", took.Seconds()),
	)
}
