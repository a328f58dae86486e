package registry

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
)

// This file has what the capabilities need that know who uses a subject.

type useCheckKey struct{}

// UseCheck collects what the deletes of one request could not look at.
type UseCheck struct {
	mu        sync.Mutex // The single writer may still add to it when a request has been given up.
	unchecked map[string]bool
}

// WithUseCheck asks the writes that are made with the returned context to look at who uses a
// subject: a delete then stops on a version in use, and a registration gathers warnings.
func WithUseCheck(ctx context.Context) (context.Context, *UseCheck) {
	useCheck := &UseCheck{unchecked: map[string]bool{}}
	return context.WithValue(ctx, useCheckKey{}, useCheck), useCheck
}

// Unchecked lists the sentences of [View.NoteUncheckedUse], sorted and each once.
func (c *UseCheck) Unchecked() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Sorted(maps.Keys(c.unchecked))
}

// ChecksUse reports whether the view's request came with [WithUseCheck].
func (v *View) ChecksUse() bool { return v.ctx.Value(useCheckKey{}) != nil }

// NoteUncheckedUse tells a request with [WithUseCheck] that a delete has passed without a full look.
func (v *View) NoteUncheckedUse(sentence string) {
	if c, asked := v.ctx.Value(useCheckKey{}).(*UseCheck); asked {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.unchecked[sentence] = true
	}
}

type volatileKey struct{}

// WatchVolatile has a flag set if a view of the returned context calls [View.MarkVolatile].
func WatchVolatile(ctx context.Context, volatile *bool) context.Context {
	return context.WithValue(ctx, volatileKey{}, volatile)
}

// MarkVolatile says that the answer depends on the time or on observations. It can then
// change although no record does, and must not be cached.
func (v *View) MarkVolatile() {
	if volatile, watched := v.ctx.Value(volatileKey{}).(*bool); watched {
		*volatile = true
	}
}

// ParseContent parses a schema that is no version, with the references that it has in a
// context. The caller must be able to read those. It returns the content as it would be stored.
func (v *View) ParseContent(context string, content model.Content, how check.Parsing) (compat.Schema, model.Content, error) {
	proposal, err := v.propose(context, content.Canonical(), how)
	return proposal.Schema, proposal.Content, err
}
