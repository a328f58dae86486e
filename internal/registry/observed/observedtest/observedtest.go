// Package observedtest gives tests a store of observations over a real file.
package observedtest

import (
	"log/slog"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/node/observedfile"
	"github.com/schemaregistry/schema-registry/internal/registry/observed"
)

// New makes an empty store that lasts as long as the test. It flushes only when it is told to.
func New(t testing.TB) *observed.Store {
	t.Helper()
	log := slog.New(slog.DiscardHandler)
	file := observedfile.New(t.TempDir(), log)
	t.Cleanup(func() { file.Close() })
	return observed.New(observed.Config{Backend: file, Log: log})
}
