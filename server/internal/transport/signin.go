package transport

import (
	"context"
	"errors"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/node/auth"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/observed"
)

// flowLifetime is how long a person may take at a provider.
const flowLifetime = 15 * time.Minute

// KeepSessionsIn gives the gate its store of sessions. Call it before the first request.
func (g *Gate) KeepSessionsIn(store *observed.Store) {
	if g.access != nil {
		g.sessions = auth.NewSessions(store, g.log)
	}
}

// SweepSessions deletes the sessions that have ended, until the context ends.
func (g *Gate) SweepSessions(ctx context.Context) {
	if g.access != nil {
		g.sessions.Run(ctx, g.access.Get)
	}
}

// loginPage identifies the person at the page. Their session comes first, so that they can
// switch from a login that their browser or a proxy adds. The session is nil for such a login.
func (g *Gate) loginPage(p *page) (registry.Caller, *auth.Session, error) {
	ctx := p.request.Context()
	access := g.access.Get()
	offered := credentials(p.request)
	if token := p.read(sessionCookie); token != "" {
		caller, session, err := g.sessions.Resume(ctx, access, token)
		if err == nil {
			return caller, &session, nil
		}
		if !errors.Is(err, errcode.Unauthenticated) || offered.IsEmpty() {
			return caller, nil, err
		}
	}
	if offered.IsEmpty() {
		return registry.Caller{}, nil, errSignedOut
	}
	caller, err := access.Login(ctx, offered)
	return caller, nil, err
}

var errSignedOut = errcode.Unauthenticated.Errorf("You are not signed in. Sign in, and try again.")

// SignInStatus tells the page who is signed in, and how someone can sign in.
type SignInStatus struct {
	// User is missing if nobody is signed in.
	User *auth.Identity `json:"user,omitzero"`
	// Expires is the end of the user's session. A certificate or a header logs in without one.
	Expires time.Time `json:"expires,omitzero"`
	// Refusal says why the browser's session or login does not count.
	Refusal string `json:"refusal,omitempty"`
	// Passwords is set if the form is of use.
	Passwords bool            `json:"passwords"`
	Providers []auth.Provider `json:"providers"`
}

// Status answers the page whether or not anyone is signed in.
func (g *Gate) Status(r *Request) (SignInStatus, error) {
	if g.access == nil {
		return SignInStatus{User: new(auth.Identify(r.Caller()))}, nil
	}
	access := g.access.Get()
	status := SignInStatus{Passwords: access.TakesPasswords(), Providers: access.Providers()}
	p := pageOf(r.HTTP())
	if p == nil { // Any other client has had to log in.
		status.User = new(auth.Identify(r.Caller()))
		return status, nil
	}
	caller, session, err := g.loginPage(p)
	switch {
	case errors.Is(err, errSignedOut):
		return status, nil
	case errors.Is(err, errcode.Unauthenticated):
		status.Refusal = err.Error()
		return status, nil
	case err != nil:
		return status, err
	}
	status.User = new(auth.Identify(caller))
	if session != nil {
		status.Expires = session.Expires
	}
	return status, nil
}

// SignIn starts a session for the user and password in the Authorization header. They are
// not in a body, because the registry reads no body for a client that has not logged in.
func (g *Gate) SignIn(r *Request) (auth.Identity, error) {
	p, err := g.pageWithLogins(r)
	if err != nil {
		return auth.Identity{}, err
	}
	session, err := g.access.Get().CheckPassword(r.Context(), credentials(r.HTTP()))
	if err != nil {
		return auth.Identity{}, err
	}
	return g.startSession(r, p, session)
}

// SignOut ends the page's session. If that fails the cookie stays, so that it can be tried again.
func (g *Gate) SignOut(r *Request) (NoContent, error) {
	p, err := g.pageWithLogins(r)
	if err != nil {
		return NoContent{}, err
	}
	if err := g.sessions.End(r.Context(), p.read(sessionCookie)); err != nil {
		return NoContent{}, err
	}
	p.forget(r.Response(), sessionCookie)
	return NoContent{}, nil
}

// BeginSSO returns the address at an issuer where the browser is to sign in.
func (g *Gate) BeginSSO(r *Request, issuer string, afresh bool) (string, error) {
	p, err := g.pageWithLogins(r)
	if err != nil {
		return "", err
	}
	departure := auth.Departure{Issuer: issuer, Registry: p.registry.String(), Afresh: afresh}
	flow, address, err := g.access.Get().BeginSSO(r.Context(), departure)
	if err != nil {
		return "", err
	}
	p.keep(r.Response(), flowCookie, flow.Encode(), flowLifetime)
	return address, nil
}

// FinishSSO starts a session for whom the provider has signed in.
func (g *Gate) FinishSSO(r *Request, back auth.Arrival) (auth.Identity, error) {
	p, err := g.pageWithLogins(r)
	if err != nil {
		return auth.Identity{}, err
	}
	back.Address = clientAddress(r.HTTP())
	session, err := g.access.Get().FinishSSO(r.Context(), auth.DecodeFlow(p.read(flowCookie)), back)
	if err != nil {
		return auth.Identity{}, err
	}
	p.forget(r.Response(), flowCookie)
	return g.startSession(r, p, session)
}

// pageWithLogins is the page that has sent a request, provided that it can have a session.
func (g *Gate) pageWithLogins(r *Request) (*page, error) {
	p := pageOf(r.HTTP())
	switch {
	case g.access == nil:
		return nil, errcode.BadRequest.Errorf("This registry asks for no login, so it has no sessions. Start it with --access-file.")
	case p == nil:
		return nil, errcode.BadRequest.Errorf("Only the registry's own page has sessions. Send a login with each request instead.")
	default:
		return p, r.Err()
	}
}

// startSession replaces the page's session, if it has one, with a new one.
func (g *Gate) startSession(r *Request, p *page, session auth.Session) (auth.Identity, error) {
	if err := g.sessions.End(r.Context(), p.read(sessionCookie)); err != nil {
		return auth.Identity{}, err
	}
	token, err := g.sessions.Start(r.Context(), session)
	if err != nil {
		return auth.Identity{}, err
	}
	caller, _, err := g.sessions.Resume(r.Context(), g.access.Get(), token)
	if err != nil {
		return auth.Identity{}, err
	}
	p.keep(r.Response(), sessionCookie, token, session.Expires.Sub(session.Started))
	g.log.Info("signed in", "user", caller.Name, "client", clientAddress(r.HTTP()))
	return auth.Identify(caller), nil
}
