package server

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/schemaregistry/schema-registry/internal/tracing"
	"github.com/schemaregistry/schema-registry/storage"
)

// storeSpan is how a step of the store appears in a trace.
type storeSpan struct {
	name    string
	options []trace.SpanStartOption
}

var postgresCall = []trace.SpanStartOption{
	trace.WithSpanKind(trace.SpanKindClient),
	trace.WithAttributes(attribute.String("db.system.name", "postgresql")),
}

var storeSpans = map[storage.Step]storeSpan{
	storage.StepLane:       {name: "wait for subject"},
	storage.StepQueue:      {name: "wait for writer"},
	storage.StepCommit:     {name: "commit"},
	storage.StepLogLock:    {name: "postgresql lock", options: postgresCall},
	storage.StepLogCommit:  {name: "postgresql commit", options: postgresCall},
	storage.StepLogConfirm: {name: "postgresql catch up", options: postgresCall},
}

// traceStore makes a span of a step of the store, which knows nothing of OpenTelemetry.
func traceStore(ctx context.Context, step storage.Step) (context.Context, func(error)) {
	described := storeSpans[step]
	ctx, span := tracing.Start(ctx, described.name, described.options...)
	return ctx, func(err error) { tracing.End(span, err) }
}
