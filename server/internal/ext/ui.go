package ext

import (
	"strings"

	"github.com/schemaregistry/schema-registry/server/internal/transport"
	"github.com/schemaregistry/schema-registry/server/internal/ui"
)

// uiRoutes give a browser the page without a login. Its files hold no data, and it has the sign-in form.
func uiRoutes() []transport.Route {
	page := transport.Plain(servePage)
	return []transport.Route{
		transport.Get("/ui", "Open the web page", page).Streaming(ui.MediaTypes()...).OpenTo(transport.IsFromBrowser),
		transport.Get("/ui/{file}", "Get a view or a file of the web page", page).Streaming(ui.MediaTypes()...).OpenTo(transport.IsFromBrowser),
	}
}

// servePage answers only at /ui/ and /ui/NAME, where the page's relative links work.
// Those links are what lets a proxy serve the registry under any prefix.
func servePage(r *transport.Request) (transport.NoContent, error) {
	name := r.Segment("file")
	endsInSlash := strings.HasSuffix(r.HTTP().URL.Path, "/")
	if name == "" && !endsInSlash {
		return transport.NoContent{}, r.Redirect("ui/")
	}
	if name != "" && endsInSlash {
		return transport.NoContent{}, transport.ErrNoRoute
	}
	if found := ui.Serve(r.Response(), r.HTTP(), name); !found {
		return transport.NoContent{}, transport.ErrNoRoute
	}
	return transport.NoContent{}, nil
}
