package client

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/registry/consumer"
	"github.com/schemaregistry/schema-registry/internal/registry/deprecation"
	"github.com/schemaregistry/schema-registry/internal/registry/impact"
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

// Impact lists what depends on a subject of our registry, or with a path on one of its fields.
func (c *Client) Impact(ctx context.Context, subject, path string) (impact.Impact, error) {
	params := query{"field": path}
	return Get[impact.Impact](ctx, c, extPath("subjects", subject, "impact")+params.encode())
}

// DeprecatedUse lists our registry's deprecations, with their users, in the subjects that start with a prefix.
func (c *Client) DeprecatedUse(ctx context.Context, prefix string) ([]impact.DeprecatedUse, error) {
	var all []impact.DeprecatedUse
	for {
		params := query{"subjectPrefix": prefix, "offset": strconv.Itoa(len(all))}
		page, err := Get[[]impact.DeprecatedUse](ctx, c, extPath("deprecations", "users")+params.encode())
		if err != nil || len(page) == 0 {
			return all, err
		}
		all = append(all, page...)
	}
}

// CheckingUse returns a copy of the client whose deletes our registry stops on a version in
// use. onWarning is told of each warning about a registration or a delete.
func (c *Client) CheckingUse(onWarning func(id, message string)) *Client {
	checking := *c
	checking.checksUse = true
	checking.onWarning = onWarning
	return &checking
}

// reportWarnings passes an answer's warnings on.
func (c *Client) reportWarnings(response *http.Response) {
	for _, value := range response.Header.Values(api.WarningHeader) {
		id, quoted, _ := strings.Cut(value, " ")
		if message, err := strconv.Unquote(quoted); err == nil && c.onWarning != nil {
			c.onWarning(id, message)
		}
	}
}
