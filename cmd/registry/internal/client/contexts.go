package client

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/storage"
)

// contextSuffix matches the end of a URL that names a context. Its group is the context.
var contextSuffix = regexp.MustCompile(`/contexts/([^/]+)$`)

// Context is the context that the client's URL names, such as ".eu", or else the default one.
func (c *Client) Context() string {
	match := contextSuffix.FindStringSubmatch(c.base)
	if match == nil {
		return storage.DefaultContext
	}
	name, _ := url.PathUnescape(match[1]) // New has parsed the URL.
	return "." + strings.TrimPrefix(strings.Trim(name, ":"), ".")
}

// InContext returns a copy of the client for another context of the same registry.
func (c *Client) InContext(context string) *Client {
	moved := *c
	moved.base = contextSuffix.ReplaceAllString(c.base, "")
	if context != storage.DefaultContext {
		moved.base += Path("contexts", context)
	}
	return &moved
}

// FullName writes a subject with its context, even if that is the default one.
func FullName(subject registry.Subject) string { return ":" + subject.Context() + ":" + subject.Name() }

// NamesInContext lists the live subjects of the client's context that start with a prefix,
// without the context's name.
func (c *Client) NamesInContext(ctx context.Context, prefix string) ([]string, error) {
	context := c.Context()
	// Without a prefix a registry lists every context, and some registries ignore the prefix.
	listed, err := c.InContext(storage.DefaultContext).Subjects(ctx, string(storage.NewSubject(context, prefix)), Visibility{})
	var names []string
	for _, text := range listed {
		subject := registry.ParseSubject(text)
		if subject.Context() == context && strings.HasPrefix(subject.Name(), prefix) {
			names = append(names, subject.Name())
		}
	}
	return names, err
}

// ExactVersion reads a version, or the [registry.Latest], of a subject in any context. Unlike
// [Client.Version], it does not accept an answer that fell through to another context.
func (c *Client) ExactVersion(ctx context.Context, key storage.VersionKey, visible Visibility) (api.Schema, error) {
	number := fmt.Sprint(key.Number)
	if key.Number == registry.Latest {
		number = Latest
	}
	schema, err := c.InContext(storage.DefaultContext).Version(ctx, string(key.Subject), number, visible)
	answered := registry.ParseSubject(schema.Subject)
	if err == nil && answered != key.Subject && answered.Name() == key.Subject.Name() {
		return api.Schema{}, errcode.SubjectNotFound.Errorf("Version %s of %s was not found in %s, only in %s.",
			number, registry.Describe(key.Subject), registry.Describe(registry.ContextScope(key.Subject)),
			registry.Describe(registry.ContextScope(answered)))
	}
	return schema, err
}
