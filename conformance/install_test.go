//go:build linux && container

package conformance_test

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

const (
	module = "github.com/schemaregistry/schema-registry"
	// testRelease is a version that no real release has.
	testRelease = "v0.0.1-test"
	// platform is this machine as the names of archives spell it.
	platform = runtime.GOOS + "_" + runtime.GOARCH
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

// taggedClone returns a clone of the last commit, tagged as testRelease.
func taggedClone(t *testing.T) string {
	t.Helper()
	clone := t.TempDir()
	output(t, "git", "clone", "--quiet", "--no-tags", ".", clone)
	output(t, "git", "-C", clone, "tag", testRelease, "HEAD")
	return clone
}

// releaseConfigForThisMachine writes .goreleaser.yaml with this machine as its only target, and
// returns the path. Every other target would cost a compile of its own.
func releaseConfigForThisMachine(t *testing.T, checkout string) string {
	t.Helper()
	config, err := os.ReadFile(filepath.Join(checkout, ".goreleaser.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	targets := regexp.MustCompile(`targets: \[.*\b` + platform + `\b.*\]`)
	if !targets.Match(config) {
		t.Fatalf(".goreleaser.yaml has no line of targets with %s", platform)
	}
	config = targets.ReplaceAll(config, []byte("targets: ["+platform+"]"))
	path := filepath.Join(t.TempDir(), "goreleaser.yaml")
	if err := os.WriteFile(path, config, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestInstallFromAnArchive(t *testing.T) {
	goreleaser := harness.Tool(t, "goreleaser")
	clone := taggedClone(t)
	config := releaseConfigForThisMachine(t, clone)
	dist := filepath.Join(clone, "dist")
	release := func() (checksums string) {
		output(t, "env", "-C", clone, "GORELEASER_CURRENT_TAG="+testRelease, goreleaser, "release", "--clean", "--config", config)
		return output(t, "cat", filepath.Join(dist, "checksums.txt"))
	}
	first := release()
	if second := release(); second != first {
		t.Errorf("two releases of one commit differ:\n%s\n%s", first, second)
	}

	archive := "registry_" + strings.TrimPrefix(testRelease, "v") + "_" + platform + ".tar.gz"
	if checked := output(t, "env", "-C", dist, "LC_ALL=C", "sha256sum", "--check", "checksums.txt"); checked != archive+": OK" {
		t.Errorf("sha256sum says %q, want it to check %s alone", checked, archive)
	}

	unpacked := t.TempDir()
	output(t, "tar", "-xzf", filepath.Join(dist, archive), "-C", unpacked)
	documents := map[string]string{
		"LICENSE":             "Apache",
		"THIRD-PARTY-NOTICES": "==== go.etcd.io/bbolt: LICENSE\n\nThe MIT License",
		"README.md":           "Quick start",
		"docs/security.md":    "access file",
	}
	for name, want := range documents {
		if text, err := os.ReadFile(filepath.Join(unpacked, name)); !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q: %v", name, want, err)
		}
	}
	runQuickStart(t, filepath.Join(unpacked, "registry"))
}

// TestInstallWithGo installs the committed tree from a local git URL. The
// dependencies come from this machine's module cache, served as a proxy.
func TestInstallWithGo(t *testing.T) {
	repository := taggedClone(t)
	gopath := t.TempDir()
	output(t, "go", "mod", "download")
	output(t, "env", "-C", gopath,
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module,
		"GOPROXY=file://"+filepath.Join(output(t, "go", "env", "GOMODCACHE"), "cache", "download"), "GOPRIVATE="+module, "GOSUMDB=off",
		"GOBIN="+gopath, "GOMODCACHE="+filepath.Join(gopath, "mod"), "CGO_ENABLED=0",
		"go", "install", "-modcacherw", "-trimpath", module+"/cmd/registry@"+testRelease)
	runQuickStart(t, filepath.Join(gopath, "registry"))
}
