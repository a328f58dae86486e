//go:build browser

package browser

import (
	"os"
	"os/exec"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

func TestFirefox(t *testing.T) {
	admin, adminKey := harness.Credentials(t, "ci")
	access := harness.WriteFile(t, "access.yaml", "users:\n"+admin+`grants: [{users: [ci], allow: [admin], subjects: [":*:*"]}]`)
	node := exec.CommandContext(t.Context(), harness.Node(t, "."), "--test-reporter=spec", "firefox.test.js")
	node.Env = append(os.Environ(), "FIREFOX="+harness.Tool(t, "firefox-esr"), "ADMIN_KEY="+adminKey,
		"SEEDED_URL="+harness.Start(t, "--access-file", access).URL)
	output, err := node.CombinedOutput()
	t.Logf("%s", output)
	if err != nil {
		t.Fatal(err)
	}
}
