//go:build lakehouse

package lakehouse

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

var schemaTypes = map[string]string{".avsc": "AVRO", ".proto": "PROTOBUF", ".json": "JSON"}

// step is what the registry says about one version.
type step struct {
	Schema json.RawMessage `json:"schema"`
	// Statements create the table at the first version, and alter it at the others.
	Statements []string `json:"statements"`
}

// derive registers the first versions of each history in testdata, under a policy
// for a table format, and gives the steps by history.
func derive(t *testing.T, format string, versions int) map[string][]step {
	registry := harness.Start(t)
	registry.Call(t, http.MethodPut, "/config", map[string]string{"compatibility": "NONE"}, nil)
	registry.Call(t, http.MethodPut, "/ext/v1/policies/*", map[string][]string{"tables": {format}}, nil)
	histories := map[string][]step{}
	for extension, subject := range schemaTypes {
		for n := 1; n <= versions; n++ {
			text, err := os.ReadFile(filepath.Join("testdata", fmt.Sprint("v", n, extension)))
			if err != nil {
				t.Fatal(err)
			}
			registry.Register(t, subject, harness.Schema{Type: subject, Text: string(text)})
			var schema struct{ Text string }
			var s step
			path, since := "/ext/v1/subjects/"+subject+"/table", ""
			if n > 1 {
				since = fmt.Sprint(n - 1)
			}
			registry.Call(t, http.MethodGet, path, nil, &schema)
			registry.Call(t, http.MethodGet, path+"?as=spark-sql&since="+since, nil, &s)
			s.Schema = json.RawMessage(schema.Text)
			histories[subject] = append(histories[subject], s)
		}
	}
	return histories
}

// play hands all histories to one Python process, which names each that it has
// verified.
func play(t *testing.T, python, script string, histories map[string][]step) {
	input, err := json.Marshal(histories)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), python, "-B", filepath.Join("testdata", script), t.TempDir())
	cmd.Stdin = bytes.NewReader(input)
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

func TestSpark(t *testing.T) {
	if os.Getenv("LAKEHOUSE_SPARK") == "" {
		t.Skip("set LAKEHOUSE_SPARK=1 to execute the SQL on pyspark")
	}
	t.Parallel()
	harness.Tool(t, "javac")
	histories := derive(t, "iceberg", 4)
	for name, steps := range derive(t, "delta-mapping-widening", 4) {
		histories[name+" in Delta"] = steps
	}
	play(t, harness.Python(t, "pyspark"), "with_spark.py", histories)
}
