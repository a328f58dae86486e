package client

import (
	"context"
	"net/http"

	"github.com/schemaregistry/schema-registry/internal/node/notify"
	"github.com/schemaregistry/schema-registry/internal/registry/webhook"
)

// Webhooks lists our registry's webhooks, and how far each got.
func (c *Client) Webhooks(ctx context.Context) ([]notify.Status, error) {
	return Get[[]notify.Status](ctx, c, extPath("webhooks"))
}

// Webhook reads one of them.
func (c *Client) Webhook(ctx context.Context, name string) (notify.Status, error) {
	return Get[notify.Status](ctx, c, extPath("webhooks", name))
}

// SetWebhook creates or changes a webhook.
func (c *Client) SetWebhook(ctx context.Context, name string, request webhook.Request) (webhook.Saved, error) {
	return Send[webhook.Saved](ctx, c, http.MethodPut, extPath("webhooks", name), request)
}

// DeleteWebhook deletes a webhook, and returns what it was.
func (c *Client) DeleteWebhook(ctx context.Context, name string) (webhook.Webhook, error) {
	return Delete[webhook.Webhook](ctx, c, extPath("webhooks", name))
}
