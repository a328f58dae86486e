// Package tracing adds steps to the OpenTelemetry trace of a request.
//
// Only the server begins a trace. A step finds the tracer in its context, so in a request
// that is not traced it costs one look at the context and no allocation.
package tracing

import (
	"context"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
)

// Scope is the name of the instrumentation, which every span carries.
const Scope = "github.com/schemaregistry/schema-registry"

// maxTextBytes bounds a text in a span.
const maxTextBytes = 1024

// Start begins a step within the context's span. The caller ends it with [End].
// If the request is not traced, the span does nothing.
func Start(ctx context.Context, name string, options ...trace.SpanStartOption) (context.Context, trace.Span) {
	parent := trace.SpanFromContext(ctx)
	if !parent.IsRecording() {
		return ctx, noSpan
	}
	return parent.TracerProvider().Tracer(Scope).Start(ctx, name, options...)
}

var noSpan = trace.SpanFromContext(context.Background())

// End ends a step, as failed if there is an error.
func End(span trace.Span, err error) {
	if err != nil && span.IsRecording() {
		span.SetStatus(codes.Error, exportable(err.Error()))
	}
	span.End()
}

// Text makes an attribute of a text that a client may have chosen.
func Text(key, text string) attribute.KeyValue { return attribute.String(key, exportable(text)) }

// exportable shortens a text and makes it valid UTF-8. Protobuf refuses any other, so
// one such text would lose a whole batch of spans.
func exportable(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxTextBytes)], "\uFFFD")
}
