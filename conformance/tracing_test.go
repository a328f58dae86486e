package conformance_test

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/schemaregistry/schema-registry/conformance/harness"
	"github.com/schemaregistry/schema-registry/conformance/harness/postgres"
)

const (
	clientTrace = "4bf92f3577b34da6a3ce929d0e0e4736"
	clientSpan  = "00f067aa0ba902b7"
)

// receiver is an OTLP/HTTP receiver on loopback, made of the official Protobuf messages.
type receiver struct {
	url string

	mu       sync.Mutex
	header   http.Header
	resource string
	spans    []*tracepb.Span
}

func startReceiver(t *testing.T) *receiver {
	r := new(receiver)
	web := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		var traces tracepb.TracesData // On the wire it is an ExportTraceServiceRequest.
		if err := proto.Unmarshal(body, &traces); err != nil || request.URL.Path != "/v1/traces" {
			t.Errorf("%s got no traces: %v", request.URL, err)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.header = request.Header
		for _, service := range traces.GetResourceSpans() {
			r.resource = service.GetResource().String()
			for _, scope := range service.GetScopeSpans() {
				r.spans = append(r.spans, scope.GetSpans()...)
			}
		}
	}))
	t.Cleanup(web.Close)
	r.url = web.URL
	return r
}

// serve starts a registry that exports to the receiver.
func (r *receiver) serve(t *testing.T, env ...string) *harness.Registry {
	return harness.StartWith(t, append([]string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + r.url}, env...))
}

// stop ends a registry, which sends its last spans. It returns each span as the names from its root down to it.
func (r *receiver) stop(registry *harness.Registry) (paths []string) {
	registry.Stop()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, span := range r.spans {
		paths = append(paths, r.pathOf(span))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (r *receiver) pathOf(span *tracepb.Span) string {
	parent := hex.EncodeToString(span.GetParentSpanId())
	if parent == clientSpan && hex.EncodeToString(span.GetTraceId()) == clientTrace {
		return "client > " + span.GetName()
	}
	for _, other := range r.spans {
		if hex.EncodeToString(other.GetSpanId()) == parent {
			return r.pathOf(other) + " > " + span.GetName()
		}
	}
	return span.GetName()
}

func traceparent(flags string) http.Header {
	return http.Header{"Traceparent": {"00-" + clientTrace + "-" + clientSpan + "-" + flags}}
}

const registration = "client > POST /subjects/{subject}/versions"

func TestARegistrationContinuesItsClientsTrace(t *testing.T) {
	t.Parallel()
	collector := startReceiver(t)
	registry := collector.serve(t, "OTEL_SERVICE_NAME=schemas-eu", "OTEL_EXPORTER_OTLP_HEADERS=x-tenant=a%20b")
	registry.Header = traceparent("00") // The client has not sampled this one.
	registry.Register(t, "s", harness.Schema{Text: `"int"`})
	registry.Latest(t, "s")
	registry.Header = traceparent("01")
	registry.Register(t, "s", harness.Schema{Text: `"long"`})
	registry.Call(t, http.MethodGet, "/health/ready", nil, nil)
	registry.Header = http.Header{"Traceparent": {"malformed"}, "X-Request-Id": {"\xff"}}
	if _, err := registry.Send(http.MethodGet, "/subjects/%ff/versions?token=hunter2", nil); err != nil {
		t.Fatal(err)
	}

	want := []string{
		"GET /subjects/{subject}/versions",
		registration,
		registration + " > check",
		registration + " > commit",
		registration + " > wait for subject",
		registration + " > wait for writer",
	}
	if got := collector.stop(registry); !slices.Equal(got, want) {
		t.Fatalf("the spans are\n%s", strings.Join(got, "\n"))
	}
	refused := collector.spans[len(collector.spans)-1]
	if text := refused.String(); !strings.Contains(text, "40401") || strings.Contains(text, "hunter2") || refused.GetStatus().GetCode() != 0 {
		t.Errorf("want an error code, no query and no failure in %s", text)
	}
	if !strings.Contains(collector.resource, "schemas-eu") || collector.header.Get("X-Tenant") != "a b" {
		t.Errorf("the variables did not reach %s or %v", collector.resource, collector.header)
	}
}

func TestATraceShowsPostgreSQL(t *testing.T) {
	t.Parallel()
	collector := startReceiver(t)
	database := postgres.Start(t, "fsync=off")
	node := collector.serve(t, "REGISTRY_POSTGRES="+database.Empty(t))
	postgres.Ready(t, node)
	node.Header = traceparent("01")
	node.Register(t, "s", harness.Schema{Text: `"int"`})
	got := collector.stop(node)
	for _, step := range []string{" > postgresql catch up", " > commit > postgresql lock", " > commit > postgresql commit"} {
		if !slices.Contains(got, registration+step) {
			t.Errorf("%q is not among\n%s", step, strings.Join(got, "\n"))
		}
	}
}

func TestTracingIsOffOrSaysWhy(t *testing.T) {
	t.Parallel()
	for variable, logged := range map[string]string{
		"OTEL_SDK_DISABLED=TRUE":                     "serving",
		"OTEL_TRACES_EXPORTER=none":                  "serving",
		"OTEL_TRACES_SAMPLER=always_off":             "exporting traces",
		"OTEL_TRACES_EXPORTER=zipkin":                "set it to otlp",
		"OTEL_EXPORTER_OTLP_PROTOCOL=grpc":           "usually 4318",
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=no-port": "is no URL",
	} {
		collector := startReceiver(t)
		registry := collector.serve(t, variable)
		registry.Register(t, "s", harness.Schema{Text: `"int"`})
		if got := collector.stop(registry); len(got) > 0 || !strings.Contains(registry.Log(), logged) {
			t.Errorf("%s gives the spans %q and the log\n%s", variable, got, registry.Log())
		}
	}
}

func TestASilentReceiverHoldsUpNeitherRequestsNorTheExit(t *testing.T) {
	t.Parallel()
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	t.Cleanup(silent.Close)
	registry := harness.StartWith(t, []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + silent.URL, "OTEL_BSP_SCHEDULE_DELAY=1"})
	registry.Register(t, "s", harness.Schema{Text: `"int"`})
	registry.Latest(t, "s")
	registry.Stop()
	registry.AwaitLog("the last traces were not exported")
}
