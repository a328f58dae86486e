//go:build browser

package browser

import (
	"os"
	"os/exec"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

func TestSigningIn(t *testing.T) {
	// The script writes the real access file, once it knows the addresses.
	access := harness.WriteFile(t, "access.yaml", "users: [{name: nobody, certificate: nobody}]")
	node := exec.CommandContext(t.Context(), harness.Node(t, "."), "--test-reporter=spec", "signin.test.js")
	node.Env = append(os.Environ(), "CHROMIUM="+harness.Tool(t, "chromium"), "REGISTRY="+harness.Binary(t),
		"ACCESS_FILE="+access, "REGISTRY_URL="+harness.Start(t, "--access-file", access).URL)
	output, err := node.CombinedOutput()
	t.Logf("%s", output)
	if err != nil {
		t.Fatal(err)
	}
}
