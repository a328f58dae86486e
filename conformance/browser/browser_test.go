//go:build browser

package browser

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

func TestPage(t *testing.T) {
	admin, adminKey := harness.Credentials(t, "ci")
	reader, readerKey := harness.Credentials(t, "reader")
	writer, writerKey := harness.Credentials(t, "writer")
	access := harness.WriteFile(t, "access.yaml", fmt.Sprintf(`users:
%s%s%sgrants:
  - {users: [ci], allow: [admin], subjects: [":*:*"]}
  - {users: [reader], allow: [read], subjects: ["orders-*", "address"]}
  - {users: [writer], allow: [write], subjects: ["team-*"]}
`, admin, reader, writer))
	node := exec.CommandContext(t.Context(), harness.Node(t, "."), "--test-reporter=spec", "page.test.js")
	node.Env = append(os.Environ(), "CHROMIUM="+harness.Tool(t, "chromium"), "ADMIN_KEY="+adminKey, "READER_KEY="+readerKey,
		"WRITER_KEY="+writerKey, "BLIND_URL="+harness.Start(t, "--no-usage").URL,
		"EMPTY_URL="+harness.Start(t).URL, "SEEDED_URL="+harness.Start(t, "--access-file", access).URL)
	output, err := node.CombinedOutput()
	if t.Logf("%s", output); err != nil {
		t.Fatal(err)
	}
}
