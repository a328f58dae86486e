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
	// rediscoverAfter spares an issuer that is down a request for each of ours.
	rediscoverAfter = time.Second
)

var signingAlgorithms = []string{
	oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA,
}

// issuer verifies bearer tokens. It is first contacted for the first token, so
// that the registry starts, and serves other logins, while the issuer is down.
type issuer struct {
	config oidcConfig

	mu       sync.Mutex
	verifier *oidc.IDTokenVerifier
	failure  error
	failedAt time.Time
}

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
	} else if provider, err := oidc.NewProvider(ctx, i.config.Issuer); err == nil {
		i.verifier, i.failure = provider.Verifier(config), nil
	} else {
		i.failedAt = time.Now()
		i.failure = errcode.Unavailable.Errorf("The token cannot be checked, because its issuer does not answer: %.300v. Try again shortly.", err)
	}
	return i.verifier, i.failure
}

func (a *Access) bearer(ctx context.Context, raw string) (login, error) {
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
	names, groups := claim(claims, cmp.Or(config.UserClaim, "sub")), claim(claims, cmp.Or(config.GroupsClaim, "groups"))
	if len(names) != 1 || names[0] == "" {
		return login{}, errcode.Unauthenticated.Errorf("The bearer token names no user. Check the userClaim of the registry's access file.")
	}
	// A token is a listed user's only if that user says so; otherwise anyone
	// who could choose a name at the issuer would get that user's grants.
	u, _ := a.findUser(func(u user) bool { return u.Token == names[0] })
	caller := registry.Caller{Name: cmp.Or(u.Name, "token:"+names[0]), Grants: a.file.of(u.Name, slices.Concat(u.Groups, groups))}
	return login{caller, token.Expiry}, nil
}

// claim reads a text or a list of texts. A name with dots, unless a claim has
// that very name, leads into objects, as in "realm_access.roles".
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
