package clients

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
	"github.com/schemaregistry/schema-registry/conformance/harness/kafka"
)

// testExamples checks that the consumer in examples/ prints what the producer there sent.
func testExamples(t *testing.T, broker *kafka.Broker) {
	t.Parallel()
	addresses := []string{"-registry", harness.Start(t).URL, "-broker", broker.Address}
	run := func(program string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), "go", append(append([]string{"run", program}, addresses...), args...)...)
		cmd.Dir, cmd.Stderr = filepath.Join(harness.Root(t), "examples"), t.Output()
		out, err := cmd.Output()
		must(t, err)
		return string(out)
	}
	run("./producer", "tea", "coffee")
	if got, want := run("./consumer", "-count", "2"), "order 1: tea\norder 2: coffee\n"; got != want {
		t.Errorf("the consumer printed %q, want %q", got, want)
	}
}
