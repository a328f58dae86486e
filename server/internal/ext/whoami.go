package ext

import (
	"github.com/schemaregistry/schema-registry/internal/node/auth"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

func whoamiRoutes() []transport.Route {
	return []transport.Route{
		transport.Get("/ext/v1/whoami", "Show the caller's name, groups and grants", transport.Plain(whoami)),
	}
}

func whoami(r *transport.Request) (auth.Identity, error) { return auth.Identify(r.Caller()), nil }
