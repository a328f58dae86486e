package harness

import (
	"cmp"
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
	paths := installations(name, elsewhere)
	if len(paths) == 0 {
		Missing(t, "%s is not installed", name)
	}
	return paths[0]
}

// Python returns the path of the first interpreter, in Tool's order, that has all the given top-level modules.
func Python(t testing.TB, modules ...string) string {
	t.Helper()
	const hasAll = `import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))`
	for _, python := range installations("python3", nil) {
		args := append([]string{"-c", hasAll}, modules...)
		if exec.Command(python, args...).Run() == nil {
			return python
		}
	}
	Missing(t, "no python3 has %s", strings.Join(modules, " and "))
	return ""
}

// installations lists the paths of all copies of a program, in the order that [Tool]
// describes.
func installations(name string, elsewhere []string) (paths []string) {
	in := func(pattern string) []string {
		matches, _ := filepath.Glob(filepath.Join(pattern, name)) // A malformed pattern matches nothing.
		return matches
	}
	candidates := append(in(filepath.Join(toolsDir(), "*", "bin")), name)
	for _, pattern := range elsewhere {
		candidates = append(candidates, in(pattern)...)
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// toolsDir is where .ci/tools installs.
func toolsDir() string {
	return cmp.Or(os.Getenv("CONFORMANCE_TOOLS"), filepath.Join(os.Getenv("HOME"), ".cache", "schema-registry-tools"))
}

// Classpath returns Java's class path for the jars that .ci/maven/NAME.xml lists.
func Classpath(t testing.TB, name string) string {
	t.Helper()
	if _, err := os.Stat(filepath.Join(toolsDir(), name, "listed.xml")); err != nil {
		Missing(t, "the jars of %s are not installed", name)
	}
	return filepath.Join(toolsDir(), name, "lib", "*")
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
