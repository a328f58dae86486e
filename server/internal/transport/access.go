package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/node/auth"
	"github.com/schemaregistry/schema-registry/internal/node/reload"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// Gate decides who comes in. What they may then do is checked by the registry's
// rules, so that no route can forget to. The zero value asks for no login.
type Gate struct {
	access  *reload.Value[auth.Access] // nil in an open registry
	origins http.CrossOriginProtection
}

// LoadGate reads an access file. With an empty path, the gate asks for no login.
func LoadGate(path string) (*Gate, error) {
	if path == "" {
		return &Gate{}, nil
	}
	parse := func(texts []string) (*auth.Access, error) { return auth.Parse(texts[0]) }
	access, err := reload.Load(parse, path)
	if err != nil {
		//nolint:errorlint // Wrapped, it would pass for an error of the data folder.
		return nil, fmt.Errorf("the access file %s cannot be used: %v", path, err)
	}
	return &Gate{access: access}, nil
}

// Watch reloads the access file whenever it changes, until the context ends.
func (g *Gate) Watch(ctx context.Context, log *slog.Logger) {
	if g.access != nil {
		g.access.Watch(ctx, log)
	}
}

// admit refuses a page of another site that tries to write, checks the login, and
// puts the caller into the request's context. The user is empty if no login was needed.
func (g *Gate) admit(route *Route, c echo.Context) (user string, err error) {
	request := c.Request()
	if g.origins.Check(request) != nil {
		return "", errcode.Forbidden.Errorf(
			"A page of another origin may only read from the registry. Call it from a server, or use its own page.")
	}
	if g.access == nil || route.IsPublic {
		return "", nil
	}
	caller, err := g.access.Get().Login(request.Context(), request.Header.Get("Authorization"), certificateName(request))
	if errors.Is(err, errcode.Unauthenticated) {
		c.Response().Header().Set("WWW-Authenticate", `Basic realm="Schema registry", charset="UTF-8"`)
	}
	if err != nil {
		return "", err
	}
	c.SetRequest(request.WithContext(registry.WithCaller(request.Context(), caller)))
	return caller.Name, nil
}

// certificateName is the common name of a verified client certificate, or empty.
func certificateName(request *http.Request) string {
	if request.TLS == nil || len(request.TLS.VerifiedChains) == 0 {
		return ""
	}
	return request.TLS.VerifiedChains[0][0].Subject.CommonName
}

// limitRate counts a request against its user, or without one its address.
// Public routes, such as the health checks, are not counted.
func (t *Transport) limitRate(x *exchange, request *http.Request) error {
	if t.rate == nil || x.route.IsPublic {
		return nil
	}
	address, _, _ := net.SplitHostPort(request.RemoteAddr)
	client := cmp.Or(x.user, address)
	if t.rate.Allow(client) {
		return nil
	}
	return errcode.TooManyRequests.Errorf(
		"The client %.80q is over the limit of %d requests a second (--max-rate), and nothing was done. Try again in a second.",
		client, t.config.Rate)
}
