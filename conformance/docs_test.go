package conformance_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

var (
	// shellBlock is a block of commands, perhaps handed to another test.
	shellBlock = regexp.MustCompile("(?ms)^(?:<!-- tested in (\\S+) -->\n+)?```sh\n(.*?)^```$")
	// sampleBlock is output. Other blocks of plain text name no language.
	sampleBlock = regexp.MustCompile("(?ms)^```text\n(.*?)^```$")
	timestamp   = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)
	localLink   = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^\w -]`)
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
// a comment that names the test which runs it. The page's text blocks must be
// part of what the commands print.
func TestDocumentedCommands(t *testing.T) {
	for path, text := range pages(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			script := commandsOf(t, text)
			if script == "" {
				return
			}
			output := timestamp.ReplaceAllString(runScript(t, script), "TIME")
			for _, sample := range sampleBlock.FindAllStringSubmatch(text, -1) {
				if !strings.Contains(output, timestamp.ReplaceAllString(sample[1], "TIME")) {
					t.Errorf("no command prints:\n%s", sample[1])
				}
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
	script = `trap 'echo "failed: $BASH_COMMAND"' ERR; ` + strings.ReplaceAll(script, "http://127.0.0.1:8081", registry.URL)
	shell := exec.CommandContext(t.Context(), harness.Tool(t, "bash"), "-eo", "pipefail", "-c", script)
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
			target, anchor := filepath.Join(filepath.Dir(path), cmp.Or(link[1], filepath.Base(path))), link[2]
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", filepath.Base(path), err)
			} else if anchor != "" && !slices.Contains(anchors(t, target), anchor) {
				t.Errorf("%s: %s has no heading for #%s", filepath.Base(path), link[1], anchor)
			}
		}
	}
}

func anchors(t *testing.T, path string) (all []string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, title := range heading.FindAllStringSubmatch(string(text), -1) {
		all = append(all, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-"))
	}
	return all
}
