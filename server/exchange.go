package server

import (
	"cmp"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/server/internal/admission"
)

// unpacedBytes is how much of an answer is written without a deadline. It fits
// in any socket's buffer.
const unpacedBytes = 16 << 10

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
	// expected is set while the first piece's deadline is still fresh.
	expected bool

	route  *route
	user   string
	status int
	code   errcode.Code
	sent   int
}

var exchanges = sync.Pool{New: func() any { return new(exchange) }}

// ServeHTTP answers one request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x := exchanges.Get().(*exchange)
	*x = exchange{ResponseWriter: w, body: r.Body, timeout: s.config.Limits.ClientTimeout, started: time.Now()}
	if r.ContentLength != 0 {
		// net/http waits even for a body that nobody reads, before it answers.
		x.readBy(x.started.Add(x.timeout))
		x.expected = true
	}
	s.router.ServeHTTP(x, r)
	s.observe(x, r)
	*x = exchange{}
	exchanges.Put(x)
}

func exchangeOf(c echo.Context) *exchange { return c.Response().Writer.(*exchange) }

func (x *exchange) readBy(deadline time.Time) {
	_ = http.NewResponseController(x.ResponseWriter).SetReadDeadline(deadline) // A test's recorder has no deadlines.
}

func (x *exchange) Read(p []byte) (int, error) { return x.body.Read(p) }

// Expect gives the client time for the next piece of its body.
func (x *exchange) Expect() {
	if !x.expected {
		x.readBy(time.Now().Add(x.timeout))
	}
	x.expected = false
}

// Arrived lifts the deadline, which would otherwise cancel the request.
func (x *exchange) Arrived() { x.readBy(time.Time{}) }

func (x *exchange) WriteHeader(status int) {
	x.status = status
	x.ResponseWriter.WriteHeader(status)
}

func (x *exchange) Write(p []byte) (written int, err error) {
	if x.sent += len(p); x.sent <= unpacedBytes {
		return x.ResponseWriter.Write(p)
	}
	control := http.NewResponseController(x.ResponseWriter)
	for written < len(p) && err == nil {
		_ = control.SetWriteDeadline(time.Now().Add(x.timeout))
		var n int
		n, err = x.ResponseWriter.Write(p[written:min(written+admission.Piece, len(p))])
		written += n
	}
	return written, err
}

// Unwrap lets http.ResponseController reach the connection.
func (x *exchange) Unwrap() http.ResponseWriter { return x.ResponseWriter }

// limitRate counts a request against its user, or without one its address.
// Health checks and the like are not counted.
func (s *Server) limitRate(route *route, c echo.Context, x *exchange) error {
	sent := c.Request()
	if s.gate.access != nil && !route.public {
		x.user = registry.CallerOf(sent.Context()).Name
	}
	if s.rate == nil || route.public {
		return nil
	}
	address, _, _ := net.SplitHostPort(sent.RemoteAddr)
	if client := cmp.Or(x.user, address); !s.rate.Allow(client, x.started) {
		return errcode.TooManyRequests.Errorf("The client %.80q is over the limit of %d requests a second (--max-rate), and nothing was done. Try again in a second.",
			client, s.config.Limits.Rate)
	}
	return nil
}

// observe counts a finished request and logs it. The log leaves out the query,
// where people put what they should not.
func (s *Server) observe(x *exchange, r *http.Request) {
	took, status := time.Since(x.started), cmp.Or(x.status, http.StatusOK)
	method, pattern := "other", "other"
	if x.route != nil {
		method, pattern = x.route.method, x.route.path
	}
	if s.metrics.Request(method, pattern, status, took); x.code != 0 {
		s.metrics.Refusal(int(x.code))
	}
	if !s.config.AccessLog {
		return
	}
	const longestPath = 1024
	path := r.URL.Path
	s.log.LogAttrs(r.Context(), slog.LevelInfo, "request",
		slog.String("id", x.Header().Get(requestIDHeader)), slog.String("client", r.RemoteAddr), slog.String("user", x.user),
		slog.String("method", r.Method), slog.String("path", path[:min(len(path), longestPath)]),
		slog.Int("status", status), slog.Int("code", int(x.code)), slog.Int("bytes", x.sent), slog.Float64("seconds", took.Seconds()))
}
