package faults_test

import (
	"bytes"
	"net/http"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

func TestPrometheusAcceptsTheMetricsAndTheRules(t *testing.T) {
	t.Parallel()
	promtool, registry := harness.Tool(t, "promtool"), harness.Start(t)
	registry.Register(t, "s", harness.Schema{Text: `"int"`})
	registry.Header = http.Header{"Accept": {"text/plain;version=0.0.4"}}
	answer, err := registry.Send(http.MethodGet, "/metrics", nil)
	if answer.Status != http.StatusOK {
		t.Fatalf("got %v, %v", answer, err)
	}
	for _, args := range [][]string{{"check", "metrics"}, {"check", "rules", filepath.Join(harness.Root(t), "docs", "alerts.yml")}} {
		check := exec.CommandContext(t.Context(), promtool, args...)
		check.Stdin = bytes.NewReader(answer.Body)
		if output, err := check.CombinedOutput(); err != nil {
			t.Errorf("promtool %v: %v\n%s", args, err, output)
		}
	}
}

func TestServeKeepsRotatingBackups(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "backups")
	registry := harness.Start(t, "--backup-dir", dir, "--backup-every", "20ms", "--backup-keep", "2", "--access-log")
	registry.Register(t, "s", harness.Schema{Text: `"int"`})
	logged := func(text string) int { return bytes.Count([]byte(registry.Log()), []byte(text)) }
	for logged("revision=1") < 3 && logged("ERROR") == 0 {
		time.Sleep(20 * time.Millisecond)
	}
	registry.Stop()
	kept, _ := filepath.Glob(filepath.Join(dir, "*"))
	if len(kept) != 2 || logged("path=/subjects/s/versions status=200") != 1 {
		t.Fatalf("the folder holds %v, or the request was not logged", kept)
	}
	mustRun(t, "verify", kept[1])
}
