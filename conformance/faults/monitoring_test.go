package faults_test

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

func TestPrometheusScrapesAndEvaluatesTheSampleRules(t *testing.T) {
	t.Parallel()
	program, registry, dir := harness.Tool(t, "prometheus"), harness.Start(t), t.TempDir()
	config := fmt.Sprintf(`
global: {scrape_interval: 500ms, evaluation_interval: 200ms}
rule_files: [%q]
scrape_configs: [{job_name: registry, static_configs: [{targets: [%q]}]}]
`, filepath.Join(harness.Root(t), "deploy", "alerts.yml"), strings.TrimPrefix(registry.URL, "http://"))
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	prometheus := exec.CommandContext(t.Context(), program, "--config.file=prometheus.yml", "--web.listen-address="+free.Addr().String())
	var log bytes.Buffer
	prometheus.Dir, prometheus.Stderr = dir, &log
	if err := errors.Join(free.Close(), os.WriteFile(filepath.Join(dir, "prometheus.yml"), []byte(config), 0o600), prometheus.Start()); err != nil {
		t.Fatal(err)
	}
	var rules harness.Answer
	// No backup has been made, so that alert has to be on its way.
	for began := time.Now(); !strings.Contains(rules.String(), `"alertname":"RegistryBackupOld"`) && time.Since(began) < time.Minute; {
		time.Sleep(200 * time.Millisecond)
		rules, _ = harness.Client{URL: "http://" + free.Addr().String()}.Send(http.MethodGet, "/api/v1/rules", nil)
	}
	_, _ = prometheus.Process.Kill(), prometheus.Wait()
	if text := rules.String(); strings.Count(text, `"alertname":`) != 1 || strings.Contains(text, `"health":"err"`) {
		t.Errorf("want sound rules and one alert, got %s\n%s", text, &log)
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
