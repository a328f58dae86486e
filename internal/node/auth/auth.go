// Package auth says who a request is from and what they may do, by an access
// file: users with hashed secrets or client certificates, OIDC issuers, and
// grants on subjects. Package registry enforces the grants.
//
// An [Access] is one reading of the file and never changes. A reload makes a new
// one, with an empty cache of logins and new Grants values, so nothing that was
// cached outlives a revocation. What must outlive a reload is in the [Loader].
//
// Each way to log in has its own file: password.go, token.go and certificate.go. A person
// at the web page signs in once, with a password or at an issuer (sso.go), and then has a [Session].
package auth

import (
	"context"
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// Loader reads one version of an access file after another. It holds what they
// share: the issuers' keys, the queue for password hashes and the log of refusals.
type Loader struct {
	log      *slog.Logger
	now      func() time.Time
	hasher   *hasher
	refusals *refusalLog
	// keySets has the key sets that the last good file named.
	keySets map[keySource]*keySet
}

// NewLoader returns a loader that logs refused logins, and failures of the issuer.
func NewLoader(log *slog.Logger) *Loader {
	return &Loader{log: log, now: time.Now, hasher: newHasher(), refusals: newRefusalLog(log)}
}

// Access is the users and grants of one reading of the access file.
type Access struct {
	loader   *Loader
	file     file
	accounts map[string]account // by user name
	awsKeys  map[string]ownedKey
	decoys   decoys
	issuers  []*issuer

	logins cache[login]
	// wrong has the Basic credentials that were refused. It is apart from logins, so
	// that no flood of wrong passwords pushes a right one out.
	wrong cache[struct{}]
	// signedIn has the callers of sessions that began at an issuer. It does not show that a session lasts.
	signedIn cache[registry.Caller]
}

// account is a user with the grants that the file gives it.
type account struct {
	user
	caller registry.Caller
}

// Parse reads an access file. Its errors never repeat a secret. Calls must not overlap.
func (l *Loader) Parse(text string) (*Access, error) {
	f, err := parseFile(text)
	if err != nil {
		return nil, err
	}
	warnings, err := f.validate()
	if err != nil {
		return nil, err
	}
	for _, warning := range warnings {
		l.log.Warn("a part of the access file has no effect", "reason", warning)
	}
	a := &Access{loader: l, file: f, accounts: map[string]account{}, awsKeys: f.awsKeysByID(), decoys: newDecoys(f.Users)}
	for _, u := range f.Users {
		caller := registry.Caller{Name: u.Name, Grants: f.grantsFor(holder{user: u.Name, groups: f.principals(u.Groups)})}
		a.accounts[u.Name] = account{user: u, caller: caller}
	}
	keySets := map[keySource]*keySet{}
	for _, config := range f.OIDC {
		issuer := l.newIssuer(config)
		a.issuers = append(a.issuers, issuer)
		keySets[issuer.keys.source] = issuer.keys
	}
	l.keySets = keySets
	return a, nil
}

// Credentials is what a request offers to log in with.
type Credentials struct {
	// Authorization is the header of that name.
	Authorization string
	// Certificate is the client's, if TLS has verified one. It counts only without the header.
	Certificate *x509.Certificate
	// Address is the client's IP address, without the port.
	Address string
}

// IsEmpty reports whether a request offers no login at all.
func (c Credentials) IsEmpty() bool { return c.Authorization == "" && c.Certificate == nil }

// split takes the Authorization header apart. The scheme is in lower case.
func (c Credentials) split() (scheme, value string) {
	scheme, value, _ = strings.Cut(c.Authorization, " ")
	return strings.ToLower(scheme), strings.TrimSpace(value)
}

// Login identifies a caller. Wrong credentials give [errcode.Unauthenticated], and a
// token that cannot be checked while its issuer is down gives [errcode.Unavailable].
func (a *Access) Login(ctx context.Context, c Credentials) (registry.Caller, error) {
	attempt := attempt{key: sha256.Sum256([]byte(c.Authorization)), address: c.Address}
	if known, ok := a.logins.get(attempt.key); ok && known.holds(a.loader.now) {
		return known.caller, nil
	}
	scheme, value := c.split()
	var caller registry.Caller
	var err error
	switch {
	case c.IsEmpty():
		// This is not logged, because some clients send their login only when they are asked for it.
		return caller, errcode.Unauthenticated.Errorf(
			"The registry needs a login. Send a user and secret with HTTP Basic, or a bearer token.")
	case c.Authorization == "":
		attempt.method = "certificate"
		caller, err = a.verifyCertificate(c.Certificate)
	case scheme == "basic":
		attempt.method = "basic"
		name, password := decodeBasic(value)
		attempt.user = a.accounts[name].Name
		caller, err = a.verifyPassword(ctx, attempt, name, password)
	case scheme == "bearer" && len(a.issuers) > 0:
		attempt.method = "bearer"
		caller, err = a.verifyToken(ctx, attempt, value)
	default:
		attempt.method = "other"
		err = errcode.Unauthenticated.Errorf(
			"The registry takes no login of this kind. Use HTTP Basic, or a bearer token if its access file names an issuer.")
	}
	if errors.Is(err, errcode.Unauthenticated) {
		a.loader.refusals.add(attempt, err)
	}
	return caller, err
}

// attempt describes one try to log in. It holds no secret.
type attempt struct {
	key     loginKey
	address string
	method  string
	// user is empty unless the file lists the name, since any other may be a misplaced secret.
	user string
}
