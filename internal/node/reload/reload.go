// Package reload keeps a value in step with the files that it is made from.
//
// It compares the files' content once a second. That works on every system and
// through the swapped links by which Kubernetes updates a mounted secret.
package reload

import (
	"context"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/schemaregistry/schema-registry/internal/text/textfile"
)

const interval = time.Second

// Value is the latest good result of loading some text files.
type Value[T any] struct {
	paths   []string
	load    func(texts []string) (*T, error)
	current atomic.Pointer[T]
	// seen is the texts, or the error, of the last attempt.
	seen []string
}

// Load reads the files for the first time. An error here should stop start-up.
func Load[T any](load func(texts []string) (*T, error), paths ...string) (*Value[T], error) {
	v := &Value[T]{paths: paths, load: load}
	_, err := v.refresh()
	return v, err
}

// Get is the value in force. It is safe for concurrent use.
func (v *Value[T]) Get() *T { return v.current.Load() }

// Watch reloads until ctx ends. A bad edit is logged once, and the old value stays.
func (v *Value[T]) Watch(ctx context.Context, log *slog.Logger) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		switch changed, err := v.refresh(); {
		case changed && err != nil:
			log.Error("reload failed; the old content stays in force", "files", v.paths, "error", err)
		case changed:
			log.Info("reloaded", "files", v.paths)
		}
	}
}

func (v *Value[T]) refresh() (changed bool, err error) {
	texts := make([]string, len(v.paths))
	for i, path := range v.paths {
		if texts[i], _, err = textfile.Read(path); err != nil {
			texts = []string{err.Error()}
			break
		}
	}
	if slices.Equal(texts, v.seen) {
		return false, err
	}
	if v.seen = texts; err != nil {
		return true, err
	}
	value, err := v.load(texts)
	if err == nil {
		v.current.Store(value)
	}
	return true, err
}
