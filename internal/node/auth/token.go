package auth

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/oauth2"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

var signingAlgorithms = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
}

// issuer verifies the bearer tokens of one OIDC provider.
type issuer struct {
	config oidcConfig
	keys   *keySet
	// rules lacks the audience, which depends on the kind of token.
	rules oidc.Config
	// endpoint is nil until single sign-on has needed it.
	endpoint atomic.Pointer[oauth2.Endpoint]
}

// newIssuer takes over the keys that the last file had from the same source, so that a
// reload during an outage locks nobody out.
func (l *Loader) newIssuer(config oidcConfig) *issuer {
	source := keySource{issuer: config.Issuer, url: config.JWKS}
	keys := l.keySets[source]
	if keys == nil {
		keys = newKeySet(source, l.log, l.now)
	}
	rules := oidc.Config{Now: l.now}
	for _, algorithm := range signingAlgorithms {
		rules.SupportedSigningAlgs = append(rules.SupportedSigningAlgs, string(algorithm))
	}
	return &issuer{config: config, keys: keys, rules: rules}
}

// unnamedIssuer stands for an issuer without a name in the history, as in "token:ann".
const unnamedIssuer = "token"

// verifyToken checks a token, and finds its holder's grants by user and by group.
func (a *Access) verifyToken(ctx context.Context, at attempt, raw string) (registry.Caller, error) {
	signed, err := jose.ParseSignedCompact(raw, signingAlgorithms)
	if err != nil {
		return registry.Caller{}, bearerToken.refuse(err)
	}
	issuer, err := a.issuerOf(signed)
	if err != nil {
		return registry.Caller{}, err
	}
	token, err := issuer.verify(ctx, bearerToken, issuer.config.Audience, signed, raw)
	if err != nil {
		return registry.Caller{}, err
	}
	caller := a.file.callerOf(issuer.config.Name, token)
	a.logins.put(at.key, login{caller: caller, validAt: token.validAt})
	return caller, nil
}

// issuerOf picks the issuer that a token claims to be from. That only selects the keys
// and the rules by which the claim is then checked.
func (a *Access) issuerOf(signed *jose.JSONWebSignature) (*issuer, error) {
	if len(a.issuers) == 1 {
		return a.issuers[0], nil
	}
	claimed := strings.Join(claim(signed.UnsafePayloadWithoutVerification(), "iss"), " ")
	at := slices.IndexFunc(a.issuers, func(i *issuer) bool { return i.config.Issuer == claimed })
	if at < 0 { // Such an issuer refuses the token with a message about the slash.
		at = slices.IndexFunc(a.issuers, func(i *issuer) bool { return differBySlash(i.config.Issuer, claimed) })
	}
	if at < 0 {
		return nil, errcode.Unauthenticated.Errorf(
			"The bearer token is from %.200q, which the registry does not trust. Use an issuer that its access file lists.", claimed)
	}
	return a.issuers[at], nil
}

// callerOf names the holder of an issuer's token, and finds their grants.
func (f file) callerOf(issuer string, token tokenHolder) registry.Caller {
	h := holder{issuer: issuer}
	for _, group := range token.groups {
		h.groups = append(h.groups, principal{issuer: issuer, name: group})
	}
	if listed, ok := f.userWithToken(issuer, token.name); ok {
		h.user = listed.Name
		h.groups = append(h.groups, f.principals(listed.Groups)...)
	}
	unlisted := cmp.Or(issuer, unnamedIssuer) + ":" + token.name
	return registry.Caller{Name: cmp.Or(h.user, unlisted), Grants: f.grantsFor(h)}
}

// userWithToken finds the user whom an issuer knows by a name. It goes by the users' token
// keys, never by their names. Otherwise anyone who could choose such a name at the issuer
// would get the user's grants.
func (f file) userWithToken(issuer, name string) (user, bool) {
	for _, u := range f.Users {
		if f.principal(u.Token) == (principal{issuer: issuer, name: name}) {
			return u, true
		}
	}
	return user{}, false
}

// tokenKind is what messages call a token.
type tokenKind string

const (
	bearerToken tokenKind = "bearer token"
	idToken     tokenKind = "ID token"
)

func (kind tokenKind) refuse(cause error) error {
	return errcode.Unauthenticated.Errorf("The %s is refused: %.300v. Get a new one from the issuer.", kind, cause)
}

// tokenHolder is what a verified token says.
type tokenHolder struct {
	name   string
	groups []string
	// validAt reports whether the token can still be trusted without verifying it again.
	validAt func(time.Time) bool
}

// verify checks a token's signature, and then its claims.
func (i *issuer) verify(ctx context.Context, kind tokenKind, audience string, signed *jose.JSONWebSignature, raw string) (tokenHolder, error) {
	claims, keys, err := i.keys.verify(ctx, signed)
	if errors.Is(err, errUnknownKey) {
		return tokenHolder{}, kind.refuse(err)
	}
	if err != nil {
		return tokenHolder{}, err
	}
	if named := claim(claims, "iss"); len(named) == 1 && differBySlash(named[0], i.config.Issuer) {
		return tokenHolder{}, wrongIssuer(i.config.Issuer, named[0])
	}
	rules := i.rules
	rules.ClientID = audience
	token, err := oidc.NewVerifier(i.config.Issuer, verifiedClaims(claims), &rules).Verify(ctx, raw)
	if err != nil {
		return tokenHolder{}, kind.refuse(err)
	}
	for path, required := range i.config.RequiredClaims {
		if !slices.Contains(claim(claims, path), required) {
			return tokenHolder{}, errcode.Unauthenticated.Errorf(
				"The %s's claim %.80q is not what the registry requires. Check the requiredClaims of its access file.", kind, path)
		}
	}
	names := claim(claims, cmp.Or(i.config.UserClaim, "sub"))
	if len(names) != 1 || names[0] == "" {
		return tokenHolder{}, errcode.Unauthenticated.Errorf(
			"The %s names no user. Check the userClaim of the registry's access file.", kind)
	}
	expiry := token.Expiry
	return tokenHolder{
		name:    names[0],
		groups:  groupsIn(claims, cmp.Or(i.config.GroupsClaim, "groups")),
		validAt: func(now time.Time) bool { return now.Before(expiry) && i.keys.isCurrent(keys, now) },
	}, nil
}

// verifiedClaims hands the OIDC library the payload of a token whose signature has been
// checked. The library's own key set never expires, and its errors do not tell an
// outage from a forgery.
type verifiedClaims jsontext.Value

// VerifySignature implements [oidc.KeySet].
func (c verifiedClaims) VerifySignature(context.Context, string) ([]byte, error) { return c, nil }

func differBySlash(a, b string) bool {
	return a != b && strings.TrimRight(a, "/") == strings.TrimRight(b, "/")
}

// wrongIssuer is the error for an issuer that calls itself by another URL than the access
// file does. It is no outage, since trying again cannot help.
func wrongIssuer(configured, actual string) error {
	difference := ""
	if differBySlash(configured, actual) {
		difference = ", which differs by a trailing slash"
	}
	return errcode.Unauthenticated.Errorf(
		"The registry has a configuration error: its access file names the issuer %.200q, but the issuer calls itself %.200q%s. "+
			"Make oidc.issuer match exactly.", configured, actual, difference)
}
