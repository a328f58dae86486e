package ext

import (
	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

func healthRoutes() []transport.Route {
	return []transport.Route{
		transport.Get("/health/live", "Check that the process answers", transport.Plain(live)).Public(),
		transport.Get("/health/ready", "Check that the registry should get traffic", transport.Plain(ready)).Public(),
	}
}

func live(*transport.Request) (api.Health, error) { return api.Health{Status: "live"}, nil }

// ready fails only if the node's own store has. A node that has lost its cluster's
// database still answers 200, because it can serve reads.
func ready(r *transport.Request) (api.Health, error) {
	answer := api.Health{Status: "ready"}
	if stale := r.CatchUp(); stale != nil {
		answer = api.Health{Status: "stale", Reason: stale.Error()}
	}
	return answer, r.Store().Failure()
}
