package upstream_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/files"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/upstream"
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/server"
)

// another serves Confluent's routes and no others. A verdict, if given, is its
// answer to every check. With perVersion, it checks only against a version that is named.
func another(t *testing.T, verdict string, perVersion bool) *client.Client {
	t.Helper()
	ours, err := server.New(server.Config{DataDir: t.TempDir(), Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasPrefix(r.URL.Path, "/ext/"):
			http.NotFound(w, r)
		case strings.HasPrefix(r.URL.Path, "/compatibility/") && perVersion && strings.HasSuffix(r.URL.Path, "/versions"):
			http.NotFound(w, r)
		case strings.HasPrefix(r.URL.Path, "/compatibility/") && verdict != "":
			fmt.Fprint(w, verdict)
		default:
			ours.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(func() { web.Close(); ours.Close() })
	c, err := client.New(client.Options{URL: web.URL})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func order(fields string) string {
	return `{"type":"record","name":"Order","fields":[{"name":"total","type":"Money"}` + fields + `]}`
}

func TestAnotherRegistry(t *testing.T) { testAnotherRegistry(t, false) }

func TestARegistryThatChecksOneVersionAtATime(t *testing.T) { testAnotherRegistry(t, true) }

func testAnotherRegistry(t *testing.T, perVersion bool) {
	const (
		money    = `{"type":"fixed","name":"Money","size":8}`
		optional = `,{"name":"note","type":"string","default":""}`
		required = `,{"name":"note","type":"string"}`
	)
	for name, test := range map[string]struct {
		level, verdict, fields string
		parts                  []string
	}{
		"the level covers the latest": {"BACKWARD", "", required, []string{`"compatible":true`}},
		"the level covers them all":   {"BACKWARD_TRANSITIVE", "", required, []string{`"compatible":false`, "with version 1.", `"example":`, `"fix":`}},
		"it is there already":         {"FULL_TRANSITIVE", "", "", []string{`"existingVersion":1`}},
		"it is more lenient":          {"BACKWARD_TRANSITIVE", `{"is_compatible":true}`, required, []string{`"compatible":true`, "accepts what Confluent's rules refuse"}},
		"it is stricter": {"BACKWARD", `{"is_compatible":false,"messages":["{errorType:'OWN_RULE', description:'No.'}","{oldSchemaVersion: 2}"]}`, required,
			[]string{`"compatible":false`, `"findings":[{"errorType":"OWN_RULE"`}},
		"it refuses the fix too": {"BACKWARD_TRANSITIVE", `{"is_compatible":false}`, required, []string{`"warnings":[]}`}},
	} {
		t.Run(name, func(t *testing.T) {
			c, dir := another(t, test.verdict, perVersion), t.TempDir()
			must := func(_ api.Schema, err error) {
				if err != nil {
					t.Fatal(err)
				}
			}
			must(client.Send[api.Schema](t.Context(), c, http.MethodPost, "/subjects/:.eu:shared/versions", model.Content{Text: money}))
			for _, fields := range []string{"", optional} {
				content := model.Content{Text: order(fields), References: []model.Reference{{Name: "Money", Subject: "shared", Version: 1}}}
				must(client.Send[api.Schema](t.Context(), c, http.MethodPost, "/subjects/:.eu:orders/versions", content))
			}
			must(client.Send[api.Schema](t.Context(), c, http.MethodPut, "/config/:.eu:", map[string]string{"compatibility": test.level}))
			for name, text := range map[string]string{"order.avsc": order(test.fields), "money.avsc": money} {
				must(api.Schema{}, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
			}
			file, err := files.Read(filepath.Join(dir, "order.avsc"), nil)
			must(api.Schema{}, err)
			report, err := upstream.New(c).Check(t.Context(), upstream.Proposal{Subject: ":.eu:orders", File: file})
			text, _ := api.Marshal(report)
			for _, part := range test.parts {
				if err != nil || !strings.Contains(string(text), part) {
					t.Errorf("got %s, %v; want %s in it", text, err, part)
				}
			}
		})
	}
}
