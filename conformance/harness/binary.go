package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// patience bounds every wait for the binary. It is long because it only has to end a hung test.
const patience = 2 * time.Minute

// Root returns the top folder of the checkout.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "conformance", "harness")); err == nil {
			return dir
		}
	}
	t.Fatal("the test is not running inside a checkout of the registry")
	return ""
}

var built struct {
	once sync.Once
	path string
	err  error
}

// Binary returns the path of the registry binary, which the first call brings up to date.
func Binary(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("CONFORMANCE_BINARY"); path != "" {
		return path
	}
	root := Root(t)
	built.once.Do(func() { built.path, built.err = build(root) })
	if built.err != nil {
		t.Fatalf("building the registry: %v", built.err)
	}
	return built.path
}

// build updates the binary that all test packages share. They run at the same time, so each builds
// onto a private hard link and renames it into place. go build leaves a current target alone, which
// spares the later packages the link step.
func build(root string) (string, error) {
	name := "registry"
	if raceDetector {
		name += "-race"
	}
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	dir := filepath.Join(root, "bin", "conformance")
	shared := filepath.Join(dir, name)
	private := filepath.Join(dir, fmt.Sprint(os.Getpid(), "-", name))
	if err := errors.Join(os.MkdirAll(dir, 0o755), watchSources(root)); err != nil {
		return "", err
	}
	_ = os.Link(shared, private) // If this fails, go build only has more to do.
	defer os.Remove(private)

	race := "-race=" + strconv.FormatBool(raceDetector)
	cmd := exec.Command("go", "build", "-buildvcs=false", race, "-o", private, "./cmd/registry")
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	// On Windows the rename fails while another package is running the same build, which is harmless.
	if err := os.Rename(private, shared); err != nil && runtime.GOOS != "windows" {
		return "", err
	}
	return shared, nil
}

// watchSources lists the product's folders. Go's test cache notes what a test has listed, and has no
// other way to learn that these tests depend on code that they do not import.
func watchSources(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || path == root {
			return err
		}
		name := entry.Name()
		hidden := name[0] == '.'
		if hidden || slices.Contains([]string{"bin", "conformance", "node_modules", "testdata"}, name) {
			return filepath.SkipDir
		}
		return nil
	})
}

// Command prepares a run of the binary that ends with the test at the latest.
// The developer's own GOGC, REGISTRY_*, SCHEMA_REGISTRY_* and OTEL_* variables are kept from it.
func Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	return command(t.Context(), Binary(t), args)
}

func command(ctx context.Context, binary string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		matches := func(prefix string) bool { return strings.HasPrefix(v, prefix) }
		return slices.ContainsFunc([]string{"GOGC=", "REGISTRY_", "SCHEMA_REGISTRY_", "OTEL_"}, matches)
	})
	cmd.Env = append(cmd.Env, "GORACE=halt_on_error=1 atexit_sleep_ms=0")
	return cmd
}

// Result is what a finished command printed, and its exit code.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Run runs the binary to its end. An exit code other than 0 does not fail the test.
func Run(t testing.TB, args ...string) Result {
	t.Helper()
	binary := Binary(t)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := command(ctx, binary, args)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	err := cmd.Run()
	exitedByItself := cmd.ProcessState != nil && cmd.ProcessState.Exited()
	if !exitedByItself {
		t.Fatalf("registry %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}
