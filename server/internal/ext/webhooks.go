package ext

import (
	"github.com/schemaregistry/schema-registry/internal/node/notify"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/webhook"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

func (a *API) webhookRoutes() []transport.Route {
	const (
		all = "/ext/v1/webhooks"
		one = all + "/{webhook}"
	)
	return []transport.Route{
		transport.Get(all, "List the webhooks, and how far each got", transport.Plain(a.listWebhooks)),
		transport.Get(one, "Get a webhook, and how far it got", transport.Plain(a.getWebhook)),
		transport.Put(one, "Create or change a webhook", transport.WritesBody("webhook", a.setWebhook)),
		transport.Delete(one, "Delete a webhook", transport.Writes("webhook", deleteWebhook)),
	}
}

func (a *API) listWebhooks(r *transport.Request) ([]notify.Status, error) {
	subscriptions, err := transport.Read(r, webhook.List)
	if err != nil {
		return nil, err
	}
	statuses := make([]notify.Status, len(subscriptions))
	for i, s := range subscriptions {
		statuses[i], err = a.Notifier.Status(r.Context(), s)
		if err != nil {
			return nil, err
		}
	}
	return statuses, nil
}

func (a *API) getWebhook(r *transport.Request) (notify.Status, error) {
	s, err := transport.Read(r, func(v *registry.View) (webhook.Subscription, error) { return webhook.Get(v, r.Segment("webhook")) })
	if err != nil {
		return notify.Status{}, err
	}
	return a.Notifier.Status(r.Context(), s)
}

func (a *API) setWebhook(r *transport.Request, tx *registry.Tx, body webhook.Request) (webhook.Saved, error) {
	return webhook.Set(tx, r.Segment("webhook"), body, a.Notifier.CheckHost)
}

func deleteWebhook(r *transport.Request, tx *registry.Tx) (webhook.Webhook, error) {
	return webhook.Delete(tx, r.Segment("webhook"))
}
