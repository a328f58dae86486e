package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"golang.org/x/oauth2"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

// Provider is an issuer that people can sign in at.
type Provider struct {
	// Issuer is its URL.
	Issuer string `json:"issuer"`
	// Title is its name in the access file, or else its host.
	Title string `json:"title"`
}

// Providers lists the issuers that offer single sign-on.
func (a *Access) Providers() []Provider {
	var providers []Provider
	for _, c := range a.file.OIDC {
		if c.SignIn != nil {
			address, _ := url.Parse(c.Issuer) // The file has been validated.
			providers = append(providers, Provider{Issuer: c.Issuer, Title: cmp.Or(c.Name, address.Host)})
		}
	}
	return providers
}

// signInIssuer finds an issuer by its URL. It returns nil unless that offers single sign-on.
func (a *Access) signInIssuer(issuerURL string) *issuer {
	for _, i := range a.issuers {
		if i.config.Issuer == issuerURL && i.config.SignIn != nil {
			return i
		}
	}
	return nil
}

// Flow is one run of OIDC's code flow. The browser keeps it in a cookie while it is at the
// provider, so any node can finish it, and beginning one stores nothing.
//
// It needs no signature. It only proves that the browser that finishes a flow is the one that
// began it, and whoever alters their own gains nothing that the provider would not give them.
type Flow struct {
	issuer string
	// state ties the provider's answer to the browser, nonce does so for the ID token, and
	// verifier for the code (PKCE).
	state, nonce, verifier string
}

// Encode writes a flow as the value of a cookie.
func (f Flow) Encode() string {
	return strings.Join([]string{url.QueryEscape(f.issuer), f.state, f.nonce, f.verifier}, "|")
}

// DecodeFlow undoes [Flow.Encode]. Any other text gives a flow that cannot be finished.
func DecodeFlow(text string) Flow {
	parts := strings.Split(text, "|")
	if len(parts) != 4 || slices.Contains(parts, "") {
		return Flow{}
	}
	issuer, _ := url.QueryUnescape(parts[0])
	return Flow{issuer: issuer, state: parts[1], nonce: parts[2], verifier: parts[3]}
}

// Departure is a browser's wish to sign in at a provider.
type Departure struct {
	Issuer string
	// Registry is the registry's URL as the browser has it, with a final slash.
	Registry string
	// Afresh has the provider ask who is there, even if it remembers someone.
	Afresh bool
}

// BeginSSO starts a flow, and returns the provider's address for the browser to go to.
func (a *Access) BeginSSO(ctx context.Context, d Departure) (flow Flow, address string, err error) {
	issuer := a.signInIssuer(d.Issuer)
	if issuer == nil {
		return flow, "", errcode.BadRequest.Errorf("The registry offers no single sign-on at %.200q. Reload the page.", d.Issuer)
	}
	// The browser would come back to another address, which has no cookie with the flow.
	if expected := issuer.config.SignIn.registryURL(); expected != d.Registry {
		return flow, "", errcode.BadRequest.Errorf(
			"Single sign-on is set up for the page at %sui/. Open it there, or correct redirectUrl in the registry's access file.", expected)
	}
	client, err := issuer.client(ctx)
	if err != nil {
		return flow, "", a.providerFailure(issuer, err)
	}
	flow = Flow{issuer: d.Issuer, state: rand.Text(), nonce: rand.Text(), verifier: oauth2.GenerateVerifier()}
	options := []oauth2.AuthCodeOption{oidc.Nonce(flow.nonce), oauth2.S256ChallengeOption(flow.verifier)}
	if d.Afresh {
		options = append(options, oauth2.SetAuthURLParam("prompt", "login"))
	}
	return flow, client.AuthCodeURL(flow.state, options...), nil
}

// Arrival is what a browser brings back from a provider.
type Arrival struct {
	State string
	// Code is empty if the provider has sent an Error instead.
	Code, Error string
	// Issuer is set by the providers that follow RFC 9207.
	Issuer string
	// Address is the client's IP address.
	Address string
}

// FinishSSO ends a flow. It returns a session that [Sessions.Start] has yet to store.
func (a *Access) FinishSSO(ctx context.Context, flow Flow, back Arrival) (Session, error) {
	session, err := a.finishSSO(ctx, flow, back)
	if errors.Is(err, errcode.Unauthenticated) {
		a.loader.refusals.add(attempt{method: "sso", address: back.Address}, err)
	}
	return session, err
}

func (a *Access) finishSSO(ctx context.Context, flow Flow, back Arrival) (Session, error) {
	issuer := a.signInIssuer(flow.issuer)
	sameState := subtle.ConstantTimeCompare([]byte(flow.state), []byte(back.State)) == 1
	switch {
	case issuer == nil || !sameState:
		return Session{}, errcode.Unauthenticated.Errorf(
			"This sign-in is not the last one that this browser began, or it took too long. Sign in again.")
	case back.Issuer != "" && back.Issuer != flow.issuer:
		return Session{}, errcode.Unauthenticated.Errorf(
			"The sign-in began at %.200q, but the answer is from %.200q. Sign in again.", flow.issuer, back.Issuer)
	case back.Code == "":
		return Session{}, errcode.Unauthenticated.Errorf(
			"The provider did not sign you in, and says %.80q. Sign in again, or ask its administrator for access.", back.Error)
	}
	raw, err := issuer.redeem(ctx, back.Code, flow.verifier)
	if err != nil {
		return Session{}, a.providerFailure(issuer, err)
	}
	holder, err := issuer.verifyIDToken(ctx, raw, flow.nonce)
	if err != nil {
		return Session{}, err
	}
	listed, _ := a.file.userWithToken(issuer.config.Name, holder.name)
	session := a.newSession(listed.Name, issuer.config.basis())
	session.SSO = &vouched{Issuer: flow.issuer, Name: holder.name, Groups: holder.groups}
	return session, nil
}

// verifyIDToken checks an ID token by the rules for a bearer token, except that it has to be
// meant for the page's client and for this flow.
func (i *issuer) verifyIDToken(ctx context.Context, raw, nonce string) (tokenHolder, error) {
	signed, err := jose.ParseSignedCompact(raw, signingAlgorithms)
	if err != nil {
		return tokenHolder{}, idToken.refuse(err)
	}
	clientID := i.config.SignIn.ClientID
	holder, err := i.verify(ctx, idToken, clientID, signed, raw)
	if err != nil {
		return tokenHolder{}, err
	}
	claims := signed.UnsafePayloadWithoutVerification() // It has just been verified.
	if !slices.Equal(claim(claims, "nonce"), []string{nonce}) {
		return tokenHolder{}, idToken.refuse(errors.New("its nonce is that of another sign-in"))
	}
	if party := claim(claims, "azp"); len(party) > 0 && party[0] != clientID {
		return tokenHolder{}, idToken.refuse(errors.New("it was issued to another client"))
	}
	return holder, nil
}

// providerFailure words a failed request to a provider for a person who has not logged in.
// Unless the error has a code, only the log gets the cause.
func (a *Access) providerFailure(i *issuer, err error) error {
	if errcode.Of(err) != 0 || errors.Is(err, context.Canceled) {
		return err
	}
	a.loader.log.Error("single sign-on failed", "issuer", i.config.Issuer, "error", err)
	return errcode.Unavailable.Errorf("The registry cannot deal with the provider just now. Try again shortly; the registry's log has the cause.")
}
