//go:build browser

package browser

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// BenchmarkLargeSchema reports the median time that each view of 10,000 fields takes to open.
// The browser takes the times, so give the number of runs, as in -benchtime 5x.
func BenchmarkLargeSchema(b *testing.B) {
	node := exec.CommandContext(b.Context(), harness.Node(b, "."), "bench.js")
	node.Env = append(os.Environ(), "CHROMIUM="+harness.Tool(b, "chromium"), "SEEDED_URL="+harness.Start(b).URL, fmt.Sprint("RUNS=", b.N))
	node.Stderr = os.Stderr
	output, err := node.Output()
	if err != nil {
		b.Fatal(err)
	}
	var medians map[string]float64
	if err := json.Unmarshal(output, &medians); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(0, "ns/op")
	for unit, milliseconds := range medians {
		b.ReportMetric(milliseconds, unit)
	}
}
