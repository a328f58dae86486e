package transport

import (
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/schemaregistry/schema-registry/internal/tracing"
)

// startSpan begins the span of a request that has found its route, as a part of the
// client's trace if it sent a traceparent. Public routes are left out, since probes
// would bury the traces that matter.
//
// otelhttp is not used. It names a span before the route is known, and wraps the body and
// the writer that [exchange] wraps already.
func (t *Transport) startSpan(x *exchange, c echo.Context) {
	if t.tracer == nil || x.route.IsPublic {
		return
	}
	request := c.Request()
	ctx := propagation.TraceContext{}.Extract(request.Context(), propagation.HeaderCarrier(request.Header))
	ctx, x.span = t.tracer.Start(ctx, request.Method+" "+x.route.Path, trace.WithSpanKind(trace.SpanKindServer))
	c.SetRequest(request.WithContext(ctx))
}

// endSpan describes a finished request. Like the access log, it leaves out the query and the body.
func (x *exchange) endSpan(r *http.Request, status int) {
	if x.span == nil || !x.span.IsRecording() {
		return
	}
	scheme := "http"
	if r.TLS != nil {
		scheme = "https"
	}
	x.span.SetAttributes(
		attribute.String("http.request.method", r.Method),
		attribute.String("http.route", x.route.Path),
		attribute.Int("http.response.status_code", status),
		attribute.String("url.scheme", scheme),
		tracing.Text("url.path", r.URL.Path),
		attribute.String("client.address", clientAddress(r)),
		tracing.Text("registry.request_id", x.Header().Get(requestIDHeader)),
	)
	if x.user != "" {
		x.span.SetAttributes(tracing.Text("user.name", x.user))
	}
	if x.code != 0 {
		x.span.SetAttributes(attribute.Int("registry.error_code", int(x.code)))
	}
	// A refusal is the client's failure, not the server's.
	if status >= http.StatusInternalServerError || x.broken {
		x.span.SetAttributes(attribute.String("error.type", strconv.Itoa(status)))
		x.span.SetStatus(codes.Error, "")
	}
	x.span.End()
}
