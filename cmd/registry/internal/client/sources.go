package client

import (
	"context"
	"errors"
	"fmt"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry/sources"
)

// Source reads a version of our registry as its author wrote it. asOf is that of a [Visibility].
func (c *Client) Source(ctx context.Context, subject string, version int32, asOf string) (sources.Original, error) {
	params := query{"version": fmt.Sprint(version), "asOf": asOf}
	return Get[sources.Original](ctx, c, extPath("subjects", subject, "source")+params.encode())
}

// KeepsSources reports whether a registration may carry a source. Some registries refuse a key that they do not know.
func (c *Client) KeepsSources(ctx context.Context, subject string) bool {
	original, err := Get[sources.Original](ctx, c, extPath("subjects", subject, "source"))
	return original.Text != "" || errors.Is(err, errcode.SubjectNotFound) || errors.Is(err, errcode.VersionNotFound)
}
