package server

import "github.com/schemaregistry/schema-registry/internal/api"

func healthRoutes() []route {
	return []route{
		get("/health/live", "Check that the process answers", plain(live)).open(),
		get("/health/ready", "Check that the registry should get traffic", plain(ready)).open(),
	}
}

func live(*request) (api.Health, error) { return api.Health{Status: "live"}, nil }

func ready(r *request) (api.Health, error) {
	answer := api.Health{Status: "ready"}
	if stale := r.confirm(); stale != nil {
		answer = api.Health{Status: "stale", Reason: stale.Error()}
	}
	return answer, r.server.store.Failure()
}
