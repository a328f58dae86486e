// Package reload keeps a value in step with the files that it is made from.
//
// It compares the files' content once a second. Unlike file notifications, that
// works on every system, and when Kubernetes updates a mounted secret by swapping links.
package reload

import (
	"context"
	"log/slog"
	"slices"
	"sync"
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

	// mu guards seen, and lets one load run at a time.
	mu sync.Mutex
	// seen holds the texts of the last attempt, or the text of its read error. An
	// attempt that gives the same again is neither loaded nor logged.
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
		v.mu.Lock()
		v.refreshAndLog(log)
		v.mu.Unlock()
	}
}

// Reload loads the files now, and logs the outcome even if they have not changed.
func (v *Value[T]) Reload(log *slog.Logger) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.seen = nil
	v.refreshAndLog(log)
}

func (v *Value[T]) refreshAndLog(log *slog.Logger) {
	changed, err := v.refresh()
	switch {
	case changed && err != nil:
		log.Error("reload failed; the old content stays in force", "files", v.paths, "error", err)
	case changed:
		log.Info("reloaded", "files", v.paths)
	}
}

// refresh loads the files if they differ from the last attempt.
func (v *Value[T]) refresh() (changed bool, err error) {
	texts, err := v.read()
	if err != nil {
		texts = []string{err.Error()}
	}
	if slices.Equal(texts, v.seen) {
		return false, err
	}
	v.seen = texts
	if err != nil {
		return true, err
	}
	value, err := v.load(texts)
	if err != nil {
		return true, err
	}
	v.current.Store(value)
	return true, nil
}

func (v *Value[T]) read() ([]string, error) {
	texts := make([]string, len(v.paths))
	for i, path := range v.paths {
		text, _, err := textfile.Read(path)
		if err != nil {
			return nil, err
		}
		texts[i] = text
	}
	return texts, nil
}
