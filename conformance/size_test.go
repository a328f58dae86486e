package conformance_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// The linker drops unused methods only while nothing can call a method by a computed name.
// One use of text/template, or of reflect's Method or MethodByName, adds about 6 MiB.
func TestBinaryHasNoUnusedMethods(t *testing.T) {
	t.Parallel()
	binary, err := os.ReadFile(harness.Binary(t))
	if err != nil {
		t.Fatal(err)
	}
	const used, unused = "bbolt.(*DB).Begin\x00", "echo/v4.(*Echo).StartAutoTLS\x00"
	if !bytes.Contains(binary, []byte(used)) {
		t.Fatalf("the binary does not name %q, so this test cannot see methods", used)
	}
	if bytes.Contains(binary, []byte(unused)) {
		t.Errorf("the binary has %q. Find the cause with: go build -ldflags=-dumpdep ./cmd/registry 2>&1 | grep ReflectMethod", unused)
	}
}
