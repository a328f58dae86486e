//go:build linux && container

package conformance_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

const (
	module = "github.com/schemaregistry/schema-registry"
	// testRelease is a version that no real release has.
	testRelease = "v0.0.1-test"
)

// runQuickStart runs the README's commands with an installed binary, outside the checkout.
func runQuickStart(t *testing.T, binary string) {
	t.Helper()
	if version := output(t, binary, "version"); !strings.HasPrefix(version, "registry "+testRelease+" ") {
		t.Errorf("the installed binary says %q", version)
	}
	t.Setenv("CONFORMANCE_BINARY", binary)
	path := filepath.Join(harness.Root(t), "README.md")
	if printed := runScript(t, commandsOf(t, pages(t)[path])); !strings.Contains(printed, `"version":2`) {
		t.Errorf("the quick start registered nothing:\n%s", printed)
	}
}

func TestInstallFromAnArchive(t *testing.T) {
	dist, unpacked := t.TempDir(), t.TempDir()
	archive := output(t, "go", "run", "./internal/cmd/release", "-version", testRelease, "-out", dist, "-targets", "linux/"+runtime.GOARCH)
	output(t, "env", "-C", dist, "sha256sum", "--check", "checksums.txt")
	output(t, "tar", "-xzf", archive, "-C", unpacked)
	for name, want := range map[string]string{"LICENSE": "Apache", "THIRD-PARTY-NOTICES": "go.etcd.io/bbolt", "docs/security.md": "access file"} {
		if text, err := os.ReadFile(filepath.Join(unpacked, name)); !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q: %v", name, want, err)
		}
	}
	runQuickStart(t, filepath.Join(unpacked, "registry"))
}

// TestInstallWithGo installs the committed tree from a local git URL. The
// dependencies come from this machine's module cache, served as a proxy.
func TestInstallWithGo(t *testing.T) {
	repository, gopath := t.TempDir(), t.TempDir()
	output(t, "git", "clone", "--quiet", "--bare", ".", repository)
	output(t, "git", "-C", repository, "tag", testRelease, "HEAD")
	output(t, "go", "mod", "download")
	output(t, "env", "-C", gopath,
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module,
		"GOPROXY=file://"+filepath.Join(output(t, "go", "env", "GOMODCACHE"), "cache", "download"), "GOPRIVATE="+module, "GOSUMDB=off",
		"GOBIN="+gopath, "GOMODCACHE="+filepath.Join(gopath, "mod"), "CGO_ENABLED=0",
		"go", "install", "-modcacherw", "-trimpath", module+"/cmd/registry@"+testRelease)
	runQuickStart(t, filepath.Join(gopath, "registry"))
}
