package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/time/rate"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/otlp"
)

// flushTimeout is how long the last spans may take to leave. With [drainTimeout], it stays
// under the ten seconds after which Docker kills a container.
const flushTimeout = 1500 * time.Millisecond

// startTracing sets up the export of traces as the OTEL_* variables ask. The provider is nil
// if they ask for none. stop sends the spans that are still waiting.
//
// A setting that cannot be followed is logged and does not stop start-up, because
// platforms give these variables to every container.
func startTracing(ctx context.Context, log *slog.Logger) (provider trace.TracerProvider, stop func()) {
	exporting, err := newTracerProvider(ctx, log)
	if err != nil {
		log.Error("tracing is off", "error", withoutPasswords(err.Error()))
	}
	if exporting == nil {
		return nil, func() {}
	}
	log.Info("exporting traces over OTLP/HTTP")
	return exporting, func() {
		flush, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		defer cancel()
		if err := exporting.Shutdown(flush); err != nil {
			log.Warn("the last traces were not exported", "error", withoutPasswords(err.Error()))
		}
	}
}

// newTracerProvider returns nil unless traces are asked for. The SDK reads the variables
// for sampling and batches itself.
func newTracerProvider(ctx context.Context, log *slog.Logger) (*sdktrace.TracerProvider, error) {
	client, err := otlp.NewClient(os.Getenv)
	if client == nil {
		return nil, err
	}
	seldom := &rate.Sometimes{Interval: time.Minute}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) {
		seldom.Do(func() {
			log.Warn("tracing has failed; check the OTEL_* variables", "error", withoutPasswords(err.Error()))
		})
	}))
	service, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", "schema-registry"), attribute.String("service.version", release())),
		resource.WithHost(),
		resource.WithTelemetrySDK(),
		resource.WithFromEnv(),
	)
	if err != nil {
		return nil, fmt.Errorf("%w; check OTEL_RESOURCE_ATTRIBUTES", err)
	}
	exporter, err := otlptrace.New(ctx, client)
	if err != nil {
		return nil, err
	}
	return sdktrace.NewTracerProvider(sdktrace.WithResource(service), sdktrace.WithBatcher(exporter)), nil
}
