package otlp

import (
	"compress/gzip"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

// settings are the exporter's variables, without their common prefix.
type settings map[string]string

func (s settings) client() (*Client, error) {
	return NewClient(func(name string) string { return s[strings.TrimPrefix(name, "OTEL_EXPORTER_OTLP_")] })
}

func (s settings) upload(t *testing.T) error {
	t.Helper()
	client, err := s.client()
	if err != nil {
		t.Fatal(err)
	}
	return client.UploadTraces(t.Context(), []*tracepb.ResourceSpans{{SchemaUrl: "mark"}})
}

func TestACompressedUploadOverTLSIsRepeatedWhileTheReceiverIsBusy(t *testing.T) {
	var tries atomic.Int32
	web := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if tries.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		unzipped, err := gzip.NewReader(r.Body)
		if err != nil {
			t.Error(err)
			return
		}
		body, _ := io.ReadAll(unzipped)
		var traces tracepb.TracesData
		err = proto.Unmarshal(body, &traces)
		if err != nil || !strings.Contains(traces.String(), "mark") || r.URL.Path != "/base/v1/traces" || r.Header.Get("Key") != "a+b=" {
			t.Errorf("%s got %v with %v: %v", r.URL, &traces, r.Header, err)
		}
	}))
	defer web.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	err := settings{
		"ENDPOINT": web.URL + "/base/", "CERTIFICATE": authority, "COMPRESSION": "GZIP",
		"HEADERS": "key=other", "TRACES_HEADERS": " key = a+b= ,",
	}.upload(t)
	if err != nil || tries.Load() != 2 {
		t.Errorf("got %v after %d tries", err, tries.Load())
	}
}

func TestARefusalOrARedirectIsFinal(t *testing.T) {
	for _, status := range []int{http.StatusUnauthorized, http.StatusTemporaryRedirect} {
		var tries atomic.Int32
		web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if tries.Add(1) > 1 || r.URL.Path != "/as-it-is" {
				t.Errorf("try %d goes to %s", tries.Load(), r.URL)
			}
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
		}))
		err := settings{"TRACES_ENDPOINT": web.URL + "/as-it-is"}.upload(t)
		if err == nil || !strings.Contains(err.Error(), http.StatusText(status)) {
			t.Errorf("%d gives %v", status, err)
		}
		web.Close()
	}
}

func TestABadSettingIsNamedWithoutItsSecret(t *testing.T) {
	for name, value := range (settings{
		"ENDPOINT": "collector:4318", "HEADERS": "Bearer hunter2", "COMPRESSION": "zstd", "TIMEOUT": "10s",
		"CERTIFICATE": "client.go", "CLIENT_CERTIFICATE": "absent.pem",
	}) {
		_, err := settings{"OTEL_TRACES_EXPORTER": "otlp", name: value}.client()
		if err == nil || !strings.Contains(err.Error(), "OTLP_"+name) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s=%s gives %v", name, value, err)
		}
	}
}

func FuzzHeaders(f *testing.F) {
	f.Add("a=b%20c, d=")
	f.Add("a=b%0d%0aHost: other")
	f.Fuzz(func(t *testing.T, text string) {
		header, _ := parseHeaders(text)
		for name := range header {
			if strings.ContainsAny(name+header.Get(name), "\r\n") {
				t.Errorf("%q gives a header with a line break", text)
			}
		}
	})
}
