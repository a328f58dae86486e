package client

import (
	"context"
	"fmt"
	"net/http"

	"github.com/schemaregistry/schema-registry/internal/registry/consumer"
	"github.com/schemaregistry/schema-registry/internal/registry/deprecation"
)

// DeclareConsumer tells our registry what a consumer reads a subject with.
func (c *Client) DeclareConsumer(ctx context.Context, subject, name string, d consumer.Declaration) (consumer.Consumer, error) {
	return Send[consumer.Consumer](ctx, c, http.MethodPut, extPath("subjects", subject, "consumers", name), d)
}

// WithdrawConsumer removes a declaration from our registry, and returns what it was.
func (c *Client) WithdrawConsumer(ctx context.Context, subject, name string) (consumer.Consumer, error) {
	return Delete[consumer.Consumer](ctx, c, extPath("subjects", subject, "consumers", name))
}

// Consumers lists our registry's declared consumers of the subjects that start with a prefix.
func (c *Client) Consumers(ctx context.Context, prefix string) ([]consumer.Consumer, error) {
	params := query{"subjectPrefix": prefix}
	return Get[[]consumer.Consumer](ctx, c, extPath("consumers")+params.encode())
}

// Deprecate has our registry announce that a subject, a version or a field will go.
func (c *Client) Deprecate(ctx context.Context, target deprecation.Target, a deprecation.Announcement) (deprecation.Deprecation, error) {
	return Send[deprecation.Deprecation](ctx, c, http.MethodPut, deprecationPath(target), a)
}

// LiftDeprecation has our registry take a deprecation back, and returns what it was.
func (c *Client) LiftDeprecation(ctx context.Context, target deprecation.Target) (deprecation.Deprecation, error) {
	return Delete[deprecation.Deprecation](ctx, c, deprecationPath(target))
}

func deprecationPath(target deprecation.Target) string {
	params := query{"field": target.Field}
	if target.Version != 0 {
		params["version"] = fmt.Sprint(target.Version)
	}
	return extPath("subjects", string(target.Subject), "deprecation") + params.encode()
}
