//go:build unix && cluster

package cluster_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// TestDocumentedCommands runs the page's blocks, each on an empty database and
// beside a folder "data" that a single node has left.
func TestDocumentedCommands(t *testing.T) {
	t.Parallel()
	page := string(readFile(t, harness.Root(t), "docs", "cluster.md"))
	blocks := regexp.MustCompile("(?s)docs_test.go -->\n```sh\nexport REGISTRY_POSTGRES=\\S+\n(.*?)```").FindAllStringSubmatch(page, -1)
	if want := strings.Count(page, "cluster/docs_test.go"); len(blocks) != want || want == 0 {
		t.Fatalf("%d of %d blocks were understood", len(blocks), want)
	}
	for _, block := range blocks {
		dir, url := t.TempDir(), database(t).Empty(t)
		single := harness.StartIn(t, filepath.Join(dir, "data"))
		registering("orders").now(t, single)
		single.Stop()
		nextID := `"id":1`
		for line := range strings.Lines(block[1]) {
			args := strings.Fields(line)[1:]
			if args[0] == "serve" { // The harness passes --data itself, and no variables.
				node := harness.StartIn(t, filepath.Join(dir, args[2]), append(args[3:], "--postgres", url, patient)...)
				registering("refunds").gives(200, nextID).now(t, node)
				continue
			}
			cmd := harness.Command(t, args...)
			cmd.Dir, cmd.Env = dir, append(cmd.Env, "REGISTRY_POSTGRES="+url, "REGISTRY_POSTGRES_TIMEOUT=30s")
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%s: %v\n%s", line, err, out)
			}
			nextID = `"id":2` // The single node's schema has come along.
		}
	}
}
