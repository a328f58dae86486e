package client

import (
	"context"
	"io"
	"net/http"

	"github.com/schemaregistry/schema-registry/internal/api"
)

// Ready asks a node of our registry whether it is ready. One that is not gives an error.
func (c *Client) Ready(ctx context.Context) (api.Health, error) {
	return Get[api.Health](ctx, c, "/health/ready")
}

// Backup starts the download of a backup of our registry. The caller closes the stream.
func (c *Client) Backup(ctx context.Context) (io.ReadCloser, error) {
	response, err := c.Open(ctx, http.MethodGet, extPath("backup"), nil)
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}
