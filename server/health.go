package server

func healthRoutes() []route {
	return []route{
		get("/health/live", "Check that the process answers", plain(live)).open(),
		get("/health/ready", "Check that the registry takes writes", plain(ready)).open(),
	}
}

type health struct {
	Status string `json:"status"`
}

func live(*request) (health, error) { return health{"live"}, nil }

func ready(r *request) (health, error) { return health{"ready"}, r.server.store.Failure() }
