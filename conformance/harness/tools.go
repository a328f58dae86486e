package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Missing ends a test that lacks something from outside the checkout. It is a skip on a user's
// machine and a failure where CI is set, so that no suite goes quietly unrun.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	message := fmt.Sprintf(format, args...) + " (.ci/tools installs what the tests need)"
	if os.Getenv("CI") != "" {
		t.Fatal(message)
	}
	t.Skip(message)
}

// Tool returns the path of an outside program. It looks among what .ci/tools has installed, then on
// PATH, then in the folders that match the given patterns, such as /usr/lib/postgresql/*/bin.
func Tool(t testing.TB, name string, elsewhere ...string) string {
	t.Helper()
	candidates := []string{filepath.Join(toolsDir(), "bin", name), name}
	for _, pattern := range elsewhere {
		matches, err := filepath.Glob(filepath.Join(pattern, name))
		if err != nil {
			t.Fatal(err)
		}
		candidates = append(candidates, matches...)
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	Missing(t, "%s is not installed", name)
	return ""
}

// toolsDir is the folder that .ci/tools fills.
func toolsDir() string {
	if dir := os.Getenv("CONFORMANCE_TOOLS"); dir != "" {
		return dir
	}
	return filepath.Join(os.Getenv("HOME"), ".cache", "schema-registry-tools")
}

// Python returns the path of an interpreter that has the given top-level modules.
func Python(t testing.TB, modules ...string) string {
	t.Helper()
	const listMissing = `import importlib.util, sys; print(*(m for m in sys.argv[1:] if not importlib.util.find_spec(m)))`
	python := Tool(t, "python3")
	out, err := exec.Command(python, append([]string{"-c", listMissing}, modules...)...).CombinedOutput()
	if missing := strings.TrimSpace(string(out)); err != nil {
		Missing(t, "%s does not run: %v: %s", python, err, missing)
	} else if missing != "" {
		Missing(t, "%s lacks %s", python, missing)
	}
	return python
}

// Node returns the path of Node.js, provided that the npm project in dir has its packages.
func Node(t testing.TB, dir string) string {
	t.Helper()
	node := Tool(t, "node")
	if _, err := os.Stat(filepath.Join(dir, "node_modules", ".package-lock.json")); err != nil {
		Missing(t, "npm ci has not been run in %s", dir)
	}
	return node
}
