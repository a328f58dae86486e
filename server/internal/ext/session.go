package ext

import (
	"github.com/schemaregistry/schema-registry/internal/node/auth"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// sessionRoutes are how the web page signs in and out.
func (a *API) sessionRoutes() []transport.Route {
	routes := []transport.Route{
		transport.Get("/ext/v1/session", "Show who is signed in, and the ways to sign in", transport.Plain(a.Gate.Status)),
		transport.Post("/ext/v1/session", "Sign the web page in with a password", transport.Plain(a.Gate.SignIn)),
		transport.Delete("/ext/v1/session", "Sign the web page out", transport.Plain(a.Gate.SignOut)),
		transport.Post("/ext/v1/session/sso", "Begin the web page's single sign-on", transport.Plain(a.beginSSO)).
			With(issuerParam, afreshParam),
		transport.Post("/ext/v1/session/sso/finish", "Finish the web page's single sign-on", transport.Plain(a.finishSSO)).
			With(stateParam, codeParam, errorParam, issuerParam),
	}
	for i, route := range routes {
		routes[i] = route.OpenTo(transport.IsFromPage)
	}
	return routes
}

// signInAddress is where a browser signs in at a provider.
type signInAddress struct {
	URL string `json:"url"`
}

func (a *API) beginSSO(r *transport.Request) (signInAddress, error) {
	address, err := a.Gate.BeginSSO(r, r.Text(issuerParam), r.Flag(afreshParam))
	return signInAddress{URL: address}, err
}

func (a *API) finishSSO(r *transport.Request) (auth.Identity, error) {
	return a.Gate.FinishSSO(r, auth.Arrival{
		State:  r.Text(stateParam),
		Code:   r.Text(codeParam),
		Error:  r.Text(errorParam),
		Issuer: r.Text(issuerParam),
	})
}
