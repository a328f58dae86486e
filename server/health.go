package server

import "github.com/schemaregistry/schema-registry/internal/wire"

func healthRoutes() []route {
	return []route{
		get("/health/live", "Check that the process answers", plain(live)).open(),
		get("/health/ready", "Check that the registry should get traffic", plain(ready)).open(),
	}
}

func live(*request) (wire.Health, error) { return wire.Health{Status: "live"}, nil }

func ready(r *request) (wire.Health, error) {
	answer := wire.Health{Status: "ready"}
	if stale := r.confirm(); stale != nil {
		answer = wire.Health{Status: "stale", Reason: stale.Error()}
	}
	return answer, r.server.store.Failure()
}
