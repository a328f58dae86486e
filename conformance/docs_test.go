package conformance_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

var (
	// shellBlock is a block of commands, perhaps handed to another test.
	shellBlock = regexp.MustCompile("(?ms)^(?:<!-- tested in (\\S+) -->\n+)?```sh\n(.*?)^```$")
	localLink  = regexp.MustCompile(`\]\(([^):#]+)(?:#[^)]*)?\)`)
)

func pages(t *testing.T) map[string]string {
	t.Helper()
	root, texts := harness.Root(t), map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			texts[path] = string(text)
		}
	}
	if len(texts) == 0 {
		t.Fatal("no page of the manual was found")
	}
	return texts
}

// TestDocumentedCommands runs each page's sh blocks, in order, in an empty
// folder and against an empty registry. A block that needs more is preceded by
// a comment that names the test which runs it.
func TestDocumentedCommands(t *testing.T) {
	for path, text := range pages(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			if script := commandsOf(t, text); script != "" {
				runScript(t, script)
			}
		})
	}
}

func commandsOf(t *testing.T, page string) string {
	t.Helper()
	var script strings.Builder
	for _, block := range shellBlock.FindAllStringSubmatch(page, -1) {
		if block[1] == "" {
			script.WriteString(block[2])
		} else if _, err := os.Stat(filepath.Join(harness.Root(t), block[1])); err != nil {
			t.Errorf("a block is said to be tested elsewhere: %v", err)
		}
	}
	return script.String()
}

func runScript(t *testing.T, script string) string {
	t.Helper()
	harness.Tool(t, "curl")
	bin, registry := t.TempDir(), harness.Start(t)
	if err := os.Symlink(harness.Binary(t), filepath.Join(bin, "registry")); err != nil {
		t.Fatal(err)
	}
	script = strings.ReplaceAll(script, "http://127.0.0.1:8081", registry.URL)
	shell := exec.CommandContext(t.Context(), harness.Tool(t, "bash"), "-exo", "pipefail", "-c", script)
	shell.Dir = t.TempDir()
	shell.Env = []string{"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH"), "HOME=" + shell.Dir, "REGISTRY_URL=" + registry.URL}
	output, err := shell.CombinedOutput()
	// A command that is meant to say no exits with 1; with 2 it could not run.
	if err != nil || strings.Contains(string(output), "\nexit 2\n") || strings.Contains(string(output), `"error_code":404,`) {
		t.Fatalf("the commands failed: %v\n%s", err, output)
	}
	t.Logf("%s", output)
	return string(output)
}

func TestDocumentedLinks(t *testing.T) {
	for path, text := range pages(t) {
		for _, link := range localLink.FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Errorf("%s: %v", filepath.Base(path), err)
			}
		}
	}
}
