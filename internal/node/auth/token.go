package auth

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

const (
	issuerTimeout = 5 * time.Second
	// rediscoverAfter is the pause after a failed discovery, so that an issuer that is
	// down does not get a request for each login.
	rediscoverAfter = time.Second
)

var signingAlgorithms = []string{
	oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA,
}

// issuer verifies bearer tokens. It is first contacted for the first token, so
// that the registry starts, and serves other logins, while the issuer is down.
type issuer struct {
	config oidcConfig

	// mu guards the fields below, and lets one discovery run at a time.
	mu       sync.Mutex
	verifier *oidc.IDTokenVerifier
	failure  error
	failedAt time.Time
}

// discover returns the verifier, which it sets up on first use.
func (i *issuer) discover() (*oidc.IDTokenVerifier, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.verifier != nil || time.Since(i.failedAt) < rediscoverAfter {
		return i.verifier, i.failure
	}
	// The keys are fetched under this context for as long as the verifier lives.
	ctx := oidc.ClientContext(context.Background(), &http.Client{Timeout: issuerTimeout})
	config := &oidc.Config{ClientID: i.config.Audience, SupportedSigningAlgs: signingAlgorithms}
	if i.config.JWKS != "" {
		i.verifier = oidc.NewVerifier(i.config.Issuer, oidc.NewRemoteKeySet(ctx, i.config.JWKS), config)
		return i.verifier, nil
	}
	provider, err := oidc.NewProvider(ctx, i.config.Issuer)
	if err != nil {
		i.failedAt = time.Now()
		i.failure = errcode.Unavailable.Errorf(
			"The token cannot be checked, because its issuer does not answer: %.300v. Try again shortly.", err)
		return nil, i.failure
	}
	i.verifier = provider.Verifier(config)
	i.failure = nil
	return i.verifier, nil
}

// verifyBearer checks a token, and finds its holder's grants by user and by group.
func (a *Access) verifyBearer(ctx context.Context, raw string) (login, error) {
	verifier, err := a.issuer.discover()
	if err != nil {
		return login{}, err
	}
	token, err := verifier.Verify(ctx, raw)
	var claims jsontext.Value
	if err == nil {
		err = token.Claims(&claims)
	}
	if err != nil {
		return login{}, errcode.Unauthenticated.Errorf("The bearer token is refused: %.300v. Get a new one from the issuer.", err)
	}
	config := a.issuer.config
	names := claim(claims, cmp.Or(config.UserClaim, "sub"))
	groups := claim(claims, cmp.Or(config.GroupsClaim, "groups"))
	if len(names) != 1 || names[0] == "" {
		return login{}, errcode.Unauthenticated.Errorf(
			"The bearer token names no user. Check the userClaim of the registry's access file.")
	}
	// A token is matched with a user's token key, never with the user's name. Otherwise
	// anyone who could choose that name at the issuer would get the user's grants.
	u, _ := a.findUser(func(u user) bool { return u.Token == names[0] })
	caller := registry.Caller{
		Name:   cmp.Or(u.Name, "token:"+names[0]),
		Grants: a.file.grantsFor(u.Name, slices.Concat(u.Groups, groups)),
	}
	return login{caller: caller, expires: token.Expiry}, nil
}

// claim reads a claim that is a string or a list of strings. A name with dots, such as
// "realm_access.roles", is a path into nested objects unless a claim has exactly that name.
func claim(object jsontext.Value, name string) []string {
	var members map[string]jsontext.Value
	if json.Unmarshal(object, &members) != nil {
		return nil
	}
	value, ok := members[name]
	if outer, inner, nested := strings.Cut(name, "."); !ok && nested {
		return claim(members[outer], inner)
	}
	var one string
	if json.Unmarshal(value, &one) == nil {
		return []string{one}
	}
	var many []string
	_ = json.Unmarshal(value, &many) // A claim of another shape names nobody.
	return many
}
