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
	access   *reload.Value[auth.Access] // nil in an open registry
	sessions *auth.Sessions             // nil in an open registry
	hosts    allowedHosts
	origins  allowedOrigins
	log      *slog.Logger
}

// GateConfig describes a [Gate].
type GateConfig struct {
	// AccessFile is empty for a gate that asks for no login.
	AccessFile string
	// AllowedHosts lists further names under which browsers may pass such a gate.
	AllowedHosts []string
	CORS         CORS
	Log          *slog.Logger
}

// LoadGate reads the access file, if there is one.
func LoadGate(config GateConfig) (*Gate, error) {
	hosts, err := parseHosts(config.AllowedHosts)
	if err != nil {
		return nil, err
	}
	origins, err := parseOrigins(config.CORS)
	if err != nil {
		return nil, err
	}
	gate := &Gate{hosts: hosts, origins: origins, log: config.Log}
	if config.AccessFile == "" {
		return gate, nil
	}
	loader := auth.NewLoader(config.Log)
	parse := func(texts []string) (*auth.Access, error) { return loader.Parse(texts[0]) }
	gate.access, err = reload.Load(parse, config.AccessFile)
	if err != nil {
		//nolint:errorlint // Wrapped, it would pass for an error of the data folder.
		return nil, fmt.Errorf("the access file %s cannot be used: %v", config.AccessFile, err)
	}
	return gate, nil
}

// Watch reloads the access file whenever it changes, until the context ends.
func (g *Gate) Watch(ctx context.Context) {
	if g.access != nil {
		g.access.Watch(ctx, g.log)
	}
}

// Reload reads the access file now.
func (g *Gate) Reload() {
	if g.access != nil {
		g.access.Reload(g.log)
	}
}

// admit keeps the pages of other sites out, checks the login, and puts the caller
// into the request's context. The user is empty if no login was needed.
func (g *Gate) admit(route *Route, c echo.Context) (user string, err error) {
	request := c.Request()
	if err := g.origins.check(request); err != nil {
		return "", err
	}
	if route.IsPublic {
		return "", nil
	}
	if g.access == nil {
		return "", g.hosts.check(request)
	}
	p := pageOf(request)
	if p != nil {
		// A cache takes an Authorization header to mean that an answer is private, but not a cookie.
		c.Response().Header().Set("Cache-Control", "no-store")
	}
	if route.openTo != nil && route.openTo(request) {
		return "", nil
	}
	caller, err := g.login(request, p)
	switch {
	case errors.Is(err, errcode.Unauthenticated) && p != nil:
		// A browser answers the challenge of Basic with a pop-up of its own.
		c.Response().Header().Set("WWW-Authenticate", `Cookie realm="Schema registry"`)
	case errors.Is(err, errcode.Unauthenticated):
		c.Response().Header().Set("WWW-Authenticate", `Basic realm="Schema registry", charset="UTF-8"`)
	case errors.Is(err, errcode.Unavailable):
		c.Response().Header().Set("Retry-After", "1")
	}
	if err != nil {
		return "", err
	}
	c.SetRequest(request.WithContext(registry.WithCaller(request.Context(), caller)))
	return caller.Name, nil
}

// login identifies the sender of a request. The page is nil for any other client.
func (g *Gate) login(request *http.Request, p *page) (registry.Caller, error) {
	if p == nil {
		return g.access.Get().Login(request.Context(), credentials(request))
	}
	caller, _, err := g.loginPage(p)
	if err == nil && p.showsAnother(caller.Name) {
		return registry.Caller{}, errcode.Unauthenticated.Errorf("The browser is now logged in as %.80q. Reload the page.", caller.Name)
	}
	return caller, err
}

func credentials(request *http.Request) auth.Credentials {
	offered := auth.Credentials{Authorization: request.Header.Get("Authorization"), Address: clientAddress(request)}
	if request.TLS != nil && len(request.TLS.VerifiedChains) > 0 {
		offered.Certificate = request.TLS.VerifiedChains[0][0]
	}
	return offered
}

// clientAddress is the IP address at the other end of a request's connection.
func clientAddress(request *http.Request) string {
	address, _, _ := net.SplitHostPort(request.RemoteAddr)
	return address
}

// limitRate counts a request against its user, or without one its address.
// Public routes, such as the health checks, are not counted.
func (t *Transport) limitRate(x *exchange, request *http.Request) error {
	if t.rate == nil || x.route.IsPublic {
		return nil
	}
	client := cmp.Or(x.user, clientAddress(request))
	if t.rate.Allow(client) {
		return nil
	}
	return errcode.TooManyRequests.Errorf(
		"The client %.80q is over the limit of %d requests a second (--max-rate), and nothing was done. Try again in a second.",
		client, t.config.Rate)
}
