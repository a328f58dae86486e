package conformance_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
	"github.com/schemaregistry/schema-registry/conformance/recorded"
)

func TestRecordedAPI(t *testing.T)     { recordings(t).Run(t, "api/*.jsonl") }
func TestRecordedFormats(t *testing.T) { recordings(t).Run(t, "formats/*.jsonl") }
func TestRecordedDumps(t *testing.T)   { recordings(t).Run(t, "migration/*.jsonl") }

// recordings aims the recorded cases at processes of the built binary, or at CONFORMANCE_URL.
func recordings(t *testing.T) recorded.Suite {
	urls, reset := os.Getenv("CONFORMANCE_URL"), os.Getenv("CONFORMANCE_RESET")
	if urls == "" {
		t.Parallel()
		return recorded.Suite{Parallel: true, Empty: func(t *testing.T) []string { return []string{harness.Start(t).URL} }}
	}
	if reset == "" {
		t.Fatal("the cases need an empty registry: set CONFORMANCE_RESET to a shell command that empties CONFORMANCE_URL")
	}
	return recorded.Suite{Empty: func(t *testing.T) []string {
		if out, err := exec.CommandContext(t.Context(), "sh", "-c", reset).CombinedOutput(); err != nil {
			t.Fatalf("CONFORMANCE_RESET: %v\n%s", err, out)
		}
		return strings.Split(urls, ",")
	}}
}
