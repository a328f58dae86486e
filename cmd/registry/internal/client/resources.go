package client

import (
	"context"
	"net/http"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/registry/keys"
)

// CreateKEK stores a key encryption key.
func (c *Client) CreateKEK(ctx context.Context, kek *keys.KEKItem) error {
	return write(ctx, c, http.MethodPost, Path("dek-registry", "v1", "keks"), kek)
}

// CreateDEK stores a data encryption key under a key encryption key.
func (c *Client) CreateDEK(ctx context.Context, kekName string, dek api.DEKRequest) error {
	return write(ctx, c, http.MethodPost, Path("dek-registry", "v1", "keks", kekName, "deks"), dek)
}

// CreateAssociations associates subjects with a resource, such as a topic.
func (c *Client) CreateAssociations(ctx context.Context, request api.AssociationRequest) error {
	return write(ctx, c, http.MethodPost, "/associations", request)
}
