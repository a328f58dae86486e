package conformance_test

import (
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

func TestLocalConfluentVariables(t *testing.T) {
	t.Parallel()
	registry := harness.StartWith(t, []string{
		"SCHEMA_REGISTRY_SCHEMA_COMPATIBILITY_LEVEL=full_transitive",
		"SCHEMA_REGISTRY_MODE_MUTABILITY=false",
		"SCHEMA_REGISTRY_SCHEMA_REJECT_EMPTY_SUBJECT=true",
		"SCHEMA_REGISTRY_ACCESS_CONTROL_ALLOW_ORIGIN=*",
		"SCHEMA_REGISTRY_ACCESS_CONTROL_ALLOW_METHODS=GET,POST,PUT",
		`SCHEMA_REGISTRY_RESPONSE_HTTP_HEADERS_CONFIG="add Cache-Control: no-cache, no-store"`,
		"SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS=kafka:29092",
		"SCHEMA_REGISTRY_KAFKASTORE_SSL_KEY_PASSWORD=hunter2",
		"SCHEMA_REGISTRY_DEBUG=true",
		"SCHEMA_REGISTRY_PORT=tcp://192.0.2.1:8081",
	})
	page := harness.Client{URL: registry.URL, Header: http.Header{"Origin": {"http://localhost:8000"}}}
	expect := func(method, path string, body any, want string) {
		t.Helper()
		answer, err := page.Send(method, path, body)
		hasHeaders := answer.Header.Get("Access-Control-Allow-Origin") == "*" && answer.Header.Get("Cache-Control") == "no-cache, no-store"
		if err != nil || !hasHeaders || !strings.Contains(answer.String(), want) {
			t.Errorf("%s %s: %v %v (%v), want %s and both headers", method, path, answer, answer.Header, err, want)
		}
	}
	expect("GET", "/config", nil, "FULL_TRANSITIVE")
	expect("PUT", "/mode", []byte(`{"mode":"READONLY"}`), "42205")
	expect("POST", "/subjects/:.eu:/versions", harness.Schema{Text: `"int"`}, "42208")
	expect("POST", "/subjects/s/versions", harness.Schema{Text: `"int"`}, `"id":1`)
	wider := harness.WriteFile(t, "s.avsc", `"long"`)
	if result := harness.Run(t, "check", "--url", registry.URL, "--subject", "s", wider); result.Code != 1 {
		t.Errorf("a check against the registry missed its default level: %+v", result)
	}

	registry.AwaitLog("msg=serving")
	log := registry.Log()
	if strings.Count(log, "registry migrate") != 1 || !strings.Contains(log, "SCHEMA_REGISTRY_DEBUG") {
		t.Error("want one line that points to migrate, and the unknown variable")
	}
	if strings.Contains(log, "hunter2") || strings.Contains(log, "SCHEMA_REGISTRY_PORT") {
		t.Error("the log shows a secret, or what Kubernetes injected")
	}

	registry.Flags = []string{"--default-level", "none", "--immutable-modes=false"}
	registry.Restart()
	expect("GET", "/config", nil, "NONE")
	expect("PUT", "/mode", []byte(`{"mode":"READONLY"}`), "200 ")
}

func TestLocalMigrationNotesAnotherDefaultLevel(t *testing.T) {
	t.Parallel()
	source, target := harness.Start(t), harness.Start(t, "--default-level", "FULL")
	source.Register(t, "s", harness.Schema{Text: `"int"`})
	result := harness.Run(t, "migrate", "--from", source.URL, "--url", target.URL)
	if result.Code != 0 || !strings.Contains(result.Stdout+result.Stderr, "the target's default, FULL") {
		t.Errorf("got %+v, want a note on the target's default level", result)
	}
}

func TestLocalSeveralListeners(t *testing.T) {
	t.Parallel()
	registry := harness.Start(t, "--listen", "127.0.0.1:0, 127.0.0.1:0", "--access-log")
	registry.Call(t, "GET", "/subjects", nil, nil)
	registry.AwaitLog("msg=request") // The addresses are logged before it.
	addresses := regexp.MustCompile(`address=(\S+)`).FindAllStringSubmatch(registry.Log(), -1)
	if len(addresses) != 2 {
		t.Fatalf("the registry serves %q, want two addresses", addresses)
	}
	for _, match := range addresses {
		health := harness.Command(t, "health", "--local")
		health.Env = append(health.Env, "SCHEMA_REGISTRY_LISTENERS=http://"+match[1])
		if out, err := health.CombinedOutput(); err != nil {
			t.Errorf("%s: %v: %s", match[1], err, out)
		}
	}
	registry.Stop()
}

func TestLocalDocumentedConfigFile(t *testing.T) {
	t.Parallel()
	page := pages(t)[filepath.Join(harness.Root(t), "docs", "docker.md")]
	file := regexp.MustCompile("(?s)```yaml\n(# serve.yaml\n.*?)```").FindStringSubmatch(page)
	if file == nil {
		t.Fatal("docs/docker.md shows no serve.yaml")
	}
	registry := harness.Start(t, "--config", harness.WriteFile(t, "serve.yaml", file[1]))
	answer, err := registry.Send("GET", "/config", nil)
	if err != nil || !strings.Contains(answer.String(), "FULL_TRANSITIVE") || answer.Header.Get("Cache-Control") != "no-cache, no-store" {
		t.Errorf("got %v %v (%v), want the file's level and header", answer, answer.Header, err)
	}
}

func TestLocalSeedingFollowsEdits(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	save := func(name, text string) string { return harness.WriteFile(t, filepath.Join(dir, name), text) }
	save("s.avsc", `"int"`)
	manifest := save("registry.yaml", "subjects:\n  - {name: s, file: s.avsc}\n")
	// Seeding needs no login, and an access file is what Confluent's variable asks for.
	guarded := harness.StartWith(t, []string{"SCHEMA_REGISTRY_AUTHENTICATION_METHOD=BASIC"},
		"--apply", manifest, "--access-file", save("access.yaml", "users: [{name: ci, certificate: ci}]\n"))
	guarded.AwaitLog("1 new version")
	guarded.Stop()

	registry := harness.Start(t, "--apply", manifest, "--watch")
	expect := func(subject, want string) {
		t.Helper()
		if got := registry.Latest(t, subject).Text; got != want {
			t.Fatalf("the latest of %s is %s, want %s", subject, got, want)
		}
	}
	expect("s", `"int"`)

	save("s.avsc", `{"type": `)
	registry.AwaitLog("was not applied")
	save("s.avsc", `"boolean"`)
	registry.AwaitLog("is refused")
	expect("s", `"int"`)
	refused := harness.Run(t, "serve", "--listen", "127.0.0.1:0", "--apply", manifest, "--data", guarded.Data)
	if refused.Code != 2 || !strings.Contains(refused.Stdout, "TYPE_MISMATCH") {
		t.Errorf("a start with a refused manifest gave %+v, want 2 and the plan", refused)
	}

	save("s.avsc", `"long"`)
	save("t.avsc", `"string"`)
	save("registry.yaml", "subjects:\n  - {name: s, file: s.avsc}\n  - {name: t, file: t.avsc}\n")
	registry.AwaitLog("2 new versions")
	expect("s", `"long"`)
	expect("t", `"string"`)

	registry.Stop()
	registry.Restart()
	registry.AwaitLog("No changes")
}
