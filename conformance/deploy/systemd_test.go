package deploy_test

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

func TestTheUnit(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	here := strings.NewReplacer("/usr/local/bin/registry", harness.Binary(t), "/var/lib/registry", state)
	text := here.Replace(read(t, filepath.Join(harness.Root(t), "deploy/registry.service")))
	unit := harness.WriteFile(t, "registry.service", text)

	// A misspelt key is only a warning, so any output counts.
	if warnings := mustRun(t, "systemd-analyze", "verify", "--recursive-errors=no", unit); warnings != "" {
		t.Errorf("systemd-analyze verify says:\n%s", warnings)
	}
	// This fails if the exposure is over 1.5 on systemd's scale up to 10.
	mustRun(t, "systemd-analyze", "security", "--offline=true", "--threshold=15", unit)

	var env []string
	for line := range strings.Lines(text) {
		if variable, ok := strings.CutPrefix(strings.TrimSpace(line), "Environment="); ok {
			env = append(env, variable)
		}
	}
	registry := harness.StartWith(t, env)
	registry.AwaitLog(filepath.Join(state, "backups"))
	registry.Signal(syscall.SIGHUP)
	registry.AwaitLog("reloading")
	registry.Stop()
}
