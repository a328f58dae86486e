package conformance_test

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// asConfluent serves a registry without the routes that only ours has.
func asConfluent(t *testing.T, registry *harness.Registry) string {
	behind, err := url.Parse(registry.URL)
	if err != nil {
		t.Fatal(err)
	}
	routes := http.NewServeMux()
	routes.Handle("/", httputil.NewSingleHostReverseProxy(behind))
	routes.Handle("/ext/", http.NotFoundHandler())
	front := httptest.NewServer(routes)
	t.Cleanup(front.Close)
	return front.URL
}

// TestMigrationRunbook takes the commands from the manual, and kills the
// follower and the target on the way.
func TestMigrationRunbook(t *testing.T) {
	t.Parallel()
	old, fresh := harness.Start(t), harness.Start(t)
	urls := strings.NewReplacer(`"$OLD"`, asConfluent(t, old), "$OLD", old.URL, `"$NEW"`, fresh.URL, "$NEW", fresh.URL)
	var steps []string
	for _, block := range shellBlock.FindAllStringSubmatch(pages(t)[filepath.Join(harness.Root(t), "docs", "migration.md")], -1) {
		if block[1] == "conformance/migration_test.go" {
			steps = append(steps, urls.Replace(block[2]))
		}
	}
	if len(steps) != 5 {
		t.Fatalf("the manual has %d blocks for this test, want 5", len(steps))
	}
	dryRun, follow, freeze, cutOver, wayBack := steps[0], steps[1], steps[2], steps[3], steps[4]
	follower := func() (kill func(), wait func() error) {
		cmd := harness.Command(t, append(strings.Fields(follow)[1:], "--interval", "20ms")...)
		stdout, err := cmd.StdoutPipe()
		if err != nil || cmd.Start() != nil {
			t.Fatalf("cannot start the follower: %v", err)
		}
		if line, _ := bufio.NewReader(stdout).ReadString('\n'); !strings.HasPrefix(line, "Following.") {
			t.Fatalf("the follower said %q", line)
		}
		return func() { _ = cmd.Process.Kill() }, func() error {
			_, _ = io.Copy(io.Discard, stdout)
			return cmd.Wait()
		}
	}
	schema := func(name string) harness.Schema {
		return harness.Schema{Text: `{"type":"enum","name":"` + name + `","symbols":["A"]}`}
	}
	holds := func(registry *harness.Registry, subject string, want harness.Version) {
		t.Helper()
		if got := registry.Latest(t, subject); got.ID != want.ID || got.GUID != want.GUID {
			t.Errorf("%s is %+v, want %+v", subject, got, want)
		}
	}

	first := old.Register(t, "first", schema("First"))
	runScript(t, dryRun)
	if answer, _ := fresh.Send(http.MethodGet, "/subjects", nil); string(answer.Body) != "[]" {
		t.Errorf("after a dry run the target has %v", answer)
	}

	kill, wait := follower()
	holds(fresh, "first", first)
	kill()
	_ = wait()
	fresh.Restart()
	if answer, _ := fresh.Send(http.MethodPost, "/subjects/early/versions", schema("Early")); answer.Status != http.StatusUnprocessableEntity {
		t.Errorf("a write before the cut-over got %v", answer)
	}

	_, wait = follower()
	second := old.Register(t, "second", schema("Second"))
	runScript(t, freeze+cutOver)
	if err := wait(); err != nil {
		t.Errorf("the follower after the cut-over: %v", err)
	}
	holds(fresh, "second", second)

	third := fresh.Register(t, "third", schema("Third"))
	runScript(t, strings.ReplaceAll(freeze, old.URL, fresh.URL)+wayBack)
	holds(old, "third", third)
}
