package main

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/server"
)

func TestStaleAnswersGiveOneWarning(t *testing.T) {
	registry, err := server.New(server.Config{DataDir: t.TempDir(), Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	defer registry.Close()
	stale := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(api.StaleHeader, "true")
		registry.ServeHTTP(w, r)
	}))
	defer stale.Close()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("n.avsc", []byte(`"int"`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{"register n n.avsc", "check --subject n n.avsc", "export .", "plan", "get n", "backup n.backup"} {
		var out, warnings strings.Builder
		status := run(t.Context(), append(strings.Fields(line), "--url", stale.URL), streams{out: &out, err: &warnings})
		if status != 0 || strings.Count(warnings.String(), "has lost its cluster's database") != 1 {
			t.Errorf("%s exits with %d and says %q", line, status, &warnings)
		}
	}
}
