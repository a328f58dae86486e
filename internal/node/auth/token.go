package auth

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json/jsontext"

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
	rules  *oidc.Config
}

// newIssuer takes over the keys that the last file had from the same source, so that a
// reload during an outage locks nobody out.
func (l *Loader) newIssuer(config oidcConfig) *issuer {
	source := keySource{issuer: config.Issuer, url: config.JWKS}
	keys := l.keySets[source]
	if keys == nil {
		keys = newKeySet(source, l.log, l.now)
	}
	rules := &oidc.Config{ClientID: config.Audience, Now: l.now}
	for _, algorithm := range signingAlgorithms {
		rules.SupportedSigningAlgs = append(rules.SupportedSigningAlgs, string(algorithm))
	}
	return &issuer{config: config, keys: keys, rules: rules}
}

// verifyToken checks a token, and finds its holder's grants by user and by group.
func (a *Access) verifyToken(ctx context.Context, at attempt, raw string) (registry.Caller, error) {
	holder, err := a.issuer.verify(ctx, raw)
	if err != nil {
		return registry.Caller{}, err
	}
	// A token is matched with a user's token key, never with the user's name. Otherwise
	// anyone who could choose that name at the issuer would get the user's grants.
	var listed user
	if i := slices.IndexFunc(a.file.Users, func(u user) bool { return u.Token == holder.name }); i >= 0 {
		listed = a.file.Users[i]
	}
	caller := registry.Caller{
		Name:   cmp.Or(listed.Name, "token:"+holder.name),
		Grants: a.file.grantsFor(listed.Name, slices.Concat(listed.Groups, holder.groups)),
	}
	a.logins.put(at.key, login{caller: caller, validAt: holder.validAt})
	return caller, nil
}

// tokenHolder is what a verified token says.
type tokenHolder struct {
	name   string
	groups []string
	// validAt reports whether the token can still be trusted without verifying it again.
	validAt func(time.Time) bool
}

// verify checks a token's signature, and then its claims.
func (i *issuer) verify(ctx context.Context, raw string) (tokenHolder, error) {
	signed, err := jose.ParseSignedCompact(raw, signingAlgorithms)
	if err != nil {
		return tokenHolder{}, refuseToken(err)
	}
	claims, keys, err := i.keys.verify(ctx, signed)
	if err != nil {
		return tokenHolder{}, err
	}
	if named := claim(claims, "iss"); len(named) == 1 && differBySlash(named[0], i.config.Issuer) {
		return tokenHolder{}, wrongIssuer(i.config.Issuer, named[0])
	}
	token, err := oidc.NewVerifier(i.config.Issuer, verifiedClaims(claims), i.rules).Verify(ctx, raw)
	if err != nil {
		return tokenHolder{}, refuseToken(err)
	}
	names := claim(claims, cmp.Or(i.config.UserClaim, "sub"))
	if len(names) != 1 || names[0] == "" {
		return tokenHolder{}, errcode.Unauthenticated.Errorf(
			"The bearer token names no user. Check the userClaim of the registry's access file.")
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

func refuseToken(cause error) error {
	return errcode.Unauthenticated.Errorf("The bearer token is refused: %.300v. Get a new one from the issuer.", cause)
}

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
