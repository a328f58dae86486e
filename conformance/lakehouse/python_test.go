//go:build lakehouse

package lakehouse

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// step is what the registry says about one version.
type step struct {
	Schema json.RawMessage `json:"schema"`
}

// derive registers the first versions of each history in testdata, under a policy
// for a table format, and gives the steps by history.
func derive(t *testing.T, format string, versions int) map[string][]step {
	registry := startWithPolicy(t, format)
	histories := map[string][]step{}
	for extension := range schemaTypes {
		for n := 1; n <= versions; n++ {
			subject := registerExample(t, registry, extension, n)
			schema := json.RawMessage(tableOf(t, registry, subject, "").Text)
			histories[subject] = append(histories[subject], step{Schema: schema})
		}
	}
	return histories
}

// play hands all histories to one Python process, which names each that it has
// verified.
func play(t *testing.T, python, script string, histories map[string][]step) {
	cmd := exec.CommandContext(t.Context(), python, "-B", filepath.Join("testdata", script), t.TempDir())
	cmd.Stdin = bytes.NewReader(encode(t, histories))
	output, err := cmd.CombinedOutput()
	if err != nil || strings.Count(string(output), "verified ") != len(histories) {
		t.Fatalf("%v\n%s", err, output)
	}
	t.Logf("%s", output)
}

func TestPyIceberg(t *testing.T) {
	t.Parallel()
	play(t, harness.Python(t, "pyiceberg", "pyarrow", "sqlalchemy"), "with_pyiceberg.py", derive(t, "iceberg", 4))
}

// The second version of each history only adds fields, which is all that
// deltalake can apply.
func TestDeltalake(t *testing.T) {
	t.Parallel()
	play(t, harness.Python(t, "deltalake", "pyarrow"), "with_deltalake.py", derive(t, "delta", 2))
}
