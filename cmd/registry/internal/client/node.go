package client

import (
	"context"
	"io"
	"net/http"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/node/auth"
)

// Ready asks a node of our registry whether it is ready. One that is not gives an error.
func (c *Client) Ready(ctx context.Context) (api.Health, error) {
	return Get[api.Health](ctx, c, "/health/ready")
}

// WhoAmI asks our registry who the login is, and what it may do.
func (c *Client) WhoAmI(ctx context.Context) (auth.Identity, error) {
	return Get[auth.Identity](ctx, c, extPath("whoami"))
}

// Backup starts the download of a backup of our registry. The caller closes the stream.
func (c *Client) Backup(ctx context.Context) (io.ReadCloser, error) {
	response, err := c.Open(ctx, http.MethodGet, extPath("backup"), nil)
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}
