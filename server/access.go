package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/node/auth"
	"github.com/schemaregistry/schema-registry/internal/node/reload"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// gate decides who comes in. What they may do is checked by the rules themselves.
type gate struct {
	access  *reload.Value[auth.Access] // nil in an open registry
	origins http.CrossOriginProtection
	stop    context.CancelFunc
}

// load reads the access file, if there is one.
func (g *gate) load(path string) (err error) {
	if path == "" {
		return nil
	}
	if g.access, err = reload.Load(func(texts []string) (*auth.Access, error) { return auth.Parse(texts[0]) }, path); err != nil {
		return fmt.Errorf("the access file %s cannot be used: %v", path, err) //nolint:errorlint // It must not pass for an error of the data folder.
	}
	return nil
}

// watchAccess reloads the access file until the server is closed.
func (s *Server) watchAccess() {
	var ctx context.Context
	if ctx, s.gate.stop = context.WithCancel(context.Background()); s.gate.access != nil {
		go s.gate.access.Watch(ctx, s.log)
	}
}

// admit refuses a page of another site that tries to write, and makes the
// request that of whoever has logged in.
func (g *gate) admit(route *route, c echo.Context) error {
	sent := c.Request()
	if g.origins.Check(sent) != nil {
		return errcode.Forbidden.Errorf("A page of another origin may only read from the registry. Call it from a server, or use its own page.")
	}
	if g.access == nil || route.public {
		return nil
	}
	var commonName string
	if sent.TLS != nil && len(sent.TLS.VerifiedChains) > 0 {
		commonName = sent.TLS.VerifiedChains[0][0].Subject.CommonName
	}
	caller, err := g.access.Get().Login(sent.Context(), sent.Header.Get("Authorization"), commonName)
	if errors.Is(err, errcode.Unauthenticated) {
		c.Response().Header().Set("WWW-Authenticate", `Basic realm="Schema registry", charset="UTF-8"`)
	}
	if err == nil {
		c.SetRequest(sent.WithContext(registry.WithCaller(sent.Context(), caller)))
	}
	return err
}
