package server

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/schemaregistry/schema-registry/server/internal/ui"
)

func uiRoutes() []route {
	return []route{
		get("/ui", "Open the web page", plain(servePage)).streaming(ui.MediaTypes()...),
		get("/ui/{file}", "Get a view or a file of the web page", plain(servePage)).streaming(ui.MediaTypes()...),
	}
}

// servePage keeps to addresses at which the page's relative links work. Those
// are what lets a proxy serve the registry under any prefix.
func servePage(r *request) (noContent, error) {
	name, slashed := r.param("file"), strings.HasSuffix(r.echo.Request().URL.Path, "/")
	switch {
	case name == "" && !slashed:
		return noContent{}, r.echo.Redirect(http.StatusFound, "ui/")
	case name != "" && slashed, !ui.Serve(r.echo.Response(), r.echo.Request(), name):
		return noContent{}, echo.ErrNotFound
	}
	return noContent{}, nil
}

// fromBrowser tells a person's browser from an old JDK, which also asks for
// text/html first, but never for XHTML.
func fromBrowser(r *http.Request) bool {
	return r.Method == http.MethodGet && strings.Contains(r.Header.Get("Accept"), "application/xhtml+xml")
}
