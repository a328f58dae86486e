package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/internal/schema/table"
)

// Compatibility asks whether a schema is compatible with the versions that a
// subject's level covers. The answer includes the registry's messages.
func (c *Client) Compatibility(
	ctx context.Context, subject string, content model.Content, normalize bool,
) (api.Compatibility, error) {
	return c.compatibility(ctx, Path("compatibility", "subjects", subject, "versions"), content, normalize)
}

// CompatibilityWith is [Client.Compatibility] for one version. Some registries have only this route.
func (c *Client) CompatibilityWith(
	ctx context.Context, subject string, version int32, content model.Content, normalize bool,
) (api.Compatibility, error) {
	path := Path("compatibility", "subjects", subject, "versions", strconv.Itoa(int(version)))
	return c.compatibility(ctx, path, content, normalize)
}

func (c *Client) compatibility(ctx context.Context, path string, content model.Content, normalize bool) (api.Compatibility, error) {
	params := query{"normalize": strconv.FormatBool(normalize), "verbose": "true"}
	return Send[api.Compatibility](ctx, c, http.MethodPost, path+params.encode(), content)
}

// CheckOptions are the options of [Client.Check].
type CheckOptions struct {
	Normalize bool
	// Tables names table formats that must accept the schema, besides those in the policy.
	Tables []string
}

// Check asks our registry for the verdict that a registration would get, with examples and a fix.
func (c *Client) Check(ctx context.Context, subject string, content model.Content, o CheckOptions) (check.Report, error) {
	params := url.Values{"normalize": {strconv.FormatBool(o.Normalize)}, "table": o.Tables}
	return Send[check.Report](ctx, c, http.MethodPost, extPath("subjects", subject, "check")+"?"+params.Encode(), content)
}

// DiffOptions selects the versions that [Client.Diff] compares. By default they
// are the latest and the one before it.
type DiffOptions struct {
	From, To string
	// AsOf is a revision or an RFC 3339 time to read at.
	AsOf string
}

// Diff asks our registry how two versions of a subject differ.
func (c *Client) Diff(ctx context.Context, subject string, o DiffOptions) (api.Diff, error) {
	params := query{"from": o.From, "to": o.To, "asOf": o.AsOf}
	return Get[api.Diff](ctx, c, extPath("subjects", subject, "diff")+params.encode())
}

// TableOptions is a [table.Request] as the user typed it, with the version to
// derive the table at. The registry validates it and fills in the defaults.
type TableOptions struct {
	Version string
	As      string
	Format  string
	Since   string
	Name    string

	WithNames bool
}

// Table asks our registry for the Iceberg or Delta table of a subject.
func (c *Client) Table(ctx context.Context, subject string, o TableOptions) (table.Table, error) {
	params := query{"version": o.Version, "as": o.As, "table": o.Format, "since": o.Since, "name": o.Name}
	params["withNames"] = ifTrue(o.WithNames)
	return Get[table.Table](ctx, c, extPath("subjects", subject, "table")+params.encode())
}
