package main

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/wire"
	"github.com/schemaregistry/schema-registry/storage"
)

func TestABackupOfAStaleNodeIsKeptWithAWarning(t *testing.T) {
	store, err := storage.Open(t.TempDir(), storage.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(wire.StaleHeader, "true")
		if _, err := store.Backup(r.Context(), w); err != nil {
			t.Error(err)
		}
	}))
	defer node.Close()
	var out, warnings strings.Builder
	command := backupCommand{File: filepath.Join(t.TempDir(), "x.backup"), Remote: remote{URL: node.URL}}
	err = command.Run(t.Context(), streams{out: &out, err: &warnings})
	if err != nil || !strings.Contains(out.String(), "Saved") || !strings.Contains(warnings.String(), "may lack the latest changes") {
		t.Errorf("got %v, %q and %q", err, &out, &warnings)
	}
}
