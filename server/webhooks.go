package server

import "github.com/schemaregistry/schema-registry/internal/node/notify"

// webhookHosts reads where webhooks may go. Without logins anyone is an administrator, so the
// registry then connects nowhere unless the operator says so.
func webhookHosts(c Config) (notify.Hosts, error) {
	if len(c.Network.WebhookHosts) == 0 && c.AccessFile != "" {
		return notify.ParseHosts([]string{"*"})
	}
	return notify.ParseHosts(c.Network.WebhookHosts)
}

func (s *Server) newNotifier(hosts notify.Hosts) *notify.Notifier {
	return notify.New(notify.Config{
		Registry:     s.registry,
		Store:        s.store,
		Observations: s.observed.store,
		Hosts:        hosts,
		Sources: []notify.Source{
			notify.Refusals(s.observed.refusals),
			notify.Sunsets(s.registry),
			notify.Usage(s.registry, s.observed.usage),
		},
		Log: s.log,
	})
}
