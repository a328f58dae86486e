package client

import (
	"context"
	"net/http"

	"github.com/schemaregistry/schema-registry/internal/registry/mirror"
)

// SetFollower makes our registry follow another. It then refuses all writes but the migration's.
func (c *Client) SetFollower(ctx context.Context, follower mirror.Follower) error {
	return write(ctx, c, http.MethodPut, extPath("migration", "follower"), follower)
}

// DeleteFollower lets our registry take writes again. If a run is named, it must be the one that follows.
func (c *Client) DeleteFollower(ctx context.Context, run string) error {
	params := query{"run": run}
	_, err := Delete[struct{}](ctx, c, extPath("migration", "follower")+params.encode())
	return err
}

// Copies asks our registry, for each item, whether it came from a migration's source.
func (c *Client) Copies(ctx context.Context, items mirror.Query) ([]bool, error) {
	return Send[[]bool](ctx, c, http.MethodPost, extPath("migration", "copies"), items)
}

// Migrate has our registry store a batch of a migration's changes.
func (c *Client) Migrate(ctx context.Context, batch mirror.Batch) error {
	return write(ctx, c, http.MethodPost, extPath("migration", "changes"), batch)
}
