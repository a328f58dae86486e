package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// releaseCommit is the commit of the latest release, which .ci/apidiff names too.
const releaseCommit = "acf3364afbca165cf74c58ab8dbdf58e0114bb04"

var buildingRelease sync.Mutex

// Release returns the path of the latest release's binary. Unless CONFORMANCE_RELEASE_BINARY
// names one, it is built from the checkout's history and kept in bin/conformance.
func Release(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("CONFORMANCE_RELEASE_BINARY"); path != "" {
		return path
	}
	buildingRelease.Lock()
	defer buildingRelease.Unlock()
	root := Root(t)
	binary := filepath.Join(root, "bin", "conformance", "registry-"+releaseCommit)
	if _, err := os.Stat(binary); err == nil {
		return binary
	}

	source := t.TempDir()
	archive := filepath.Join(source, "release.tar")
	if out, err := exec.Command("git", "-C", root, "archive", "--output", archive, releaseCommit).CombinedOutput(); err != nil {
		Missing(t, "the release cannot be built: %v: %s; run git fetch --unshallow, or set CONFORMANCE_RELEASE_BINARY", err, out)
	}
	unfinished := fmt.Sprint(binary, "-", os.Getpid())
	for _, cmd := range []*exec.Cmd{
		exec.Command("tar", "-xf", archive),
		exec.Command("go", "build", "-buildvcs=false", "-o", unfinished, "./cmd/registry"),
	} {
		cmd.Dir = source
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("building the release: %v\n%s", err, out)
		}
	}
	if err := os.Rename(unfinished, binary); err != nil {
		t.Fatal(err)
	}
	return binary
}
