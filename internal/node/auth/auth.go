// Package auth says who a request is from and what they may do, by an access
// file: users with hashed secrets or client certificates, an OIDC issuer, and
// grants on subjects. Package registry enforces the grants.
//
// An [Access] is one reading of the file and never changes. A reload makes a new
// one, with an empty cache of logins and new Grants values, so nothing that was
// cached outlives a revocation.
package auth

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// maxLogins bounds the cache of verified logins.
const maxLogins = 10000

// hashSlots limits how many bcrypt hashes run at once, so that a flood of wrong
// passwords leaves half of the processors for other work.
var hashSlots = make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2))

// Access is the users and grants of one reading of the access file.
type Access struct {
	file    file
	callers map[string]registry.Caller // by user name
	issuer  *issuer

	mu     sync.RWMutex
	logins map[loginKey]login
}

// loginKey is the digest of an Authorization header, so that the cache holds no secret.
type loginKey [sha256.Size]byte

// login is a caller whose credentials have been verified.
type login struct {
	caller registry.Caller
	// expires is zero for a password, which lasts until the file changes.
	expires time.Time
}

// Parse reads an access file. Its errors never repeat a secret.
func Parse(text string) (*Access, error) {
	f, err := parseFile(text)
	if err != nil {
		return nil, err
	}
	a := &Access{file: f, callers: map[string]registry.Caller{}, logins: map[loginKey]login{}}
	for _, u := range f.Users {
		a.callers[u.Name] = registry.Caller{Name: u.Name, Grants: f.grantsFor(u.Name, u.Groups)}
	}
	if f.OIDC != nil {
		a.issuer = &issuer{config: *f.OIDC}
	}
	return a, nil
}

func (a *Access) findUser(match func(user) bool) (user, bool) {
	if i := slices.IndexFunc(a.file.Users, match); i >= 0 {
		return a.file.Users[i], true
	}
	return user{}, false
}

// Login identifies a caller by an Authorization header, or without one by the
// common name of a client certificate that TLS has verified.
func (a *Access) Login(ctx context.Context, authorization, commonName string) (registry.Caller, error) {
	if authorization == "" {
		u, ok := a.findUser(func(u user) bool { return commonName != "" && u.Certificate == commonName })
		if !ok {
			return registry.Caller{}, errcode.Unauthenticated.Errorf(
				"The registry needs a login. Send a user and secret with HTTP Basic, or a bearer token.")
		}
		return a.callers[u.Name], nil
	}
	key := loginKey(sha256.Sum256([]byte(authorization)))
	if caller, ok := a.cached(key); ok {
		return caller, nil
	}
	scheme, credentials, _ := strings.Cut(authorization, " ")
	credentials = strings.TrimSpace(credentials)
	var verified login
	var err error
	switch {
	case strings.EqualFold(scheme, "Basic"):
		verified, err = a.verifyBasic(ctx, key, credentials)
	case strings.EqualFold(scheme, "Bearer") && a.issuer != nil:
		verified, err = a.verifyBearer(ctx, credentials)
	default:
		err = errcode.Unauthenticated.Errorf(
			"The registry takes no login of this kind. Use HTTP Basic, or a bearer token if its access file names an issuer.")
	}
	if err == nil {
		a.remember(key, verified)
	}
	return verified.caller, err
}

func (a *Access) cached(key loginKey) (registry.Caller, bool) {
	a.mu.RLock()
	defer a.mu.RUnlock()
	known, ok := a.logins[key]
	valid := known.expires.IsZero() || time.Now().Before(known.expires)
	return known.caller, ok && valid
}

// remember caches a login. A full cache is simply emptied.
func (a *Access) remember(key loginKey, verified login) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.logins) >= maxLogins {
		clear(a.logins)
	}
	a.logins[key] = verified
}

// verifyBasic checks the credentials of HTTP Basic. Malformed ones and an unknown user
// get the same refusal as a wrong secret.
func (a *Access) verifyBasic(ctx context.Context, key loginKey, credentials string) (login, error) {
	decoded, _ := base64.StdEncoding.DecodeString(credentials)
	name, password, _ := strings.Cut(string(decoded), ":")
	u, _ := a.findUser(func(u user) bool { return u.Name == name })
	verified := login{caller: a.callers[name]}
	if slices.ContainsFunc(u.Secrets, secret.slow) {
		select {
		case hashSlots <- struct{}{}:
			defer func() { <-hashSlots }()
		case <-ctx.Done():
			return login{}, ctx.Err()
		}
		// Another request may have verified the same login while this one waited. So a
		// thousand consumers that restart together do not each pay for a hash.
		if _, ok := a.cached(key); ok {
			return verified, nil
		}
	}
	if !slices.ContainsFunc(u.Secrets, func(s secret) bool { return s.matches(password) }) {
		return login{}, errcode.Unauthenticated.Errorf(
			"The user or the secret is wrong. Check them against the registry's access file.")
	}
	// Cache the login before the slot is freed, so that the next request in the queue finds it.
	a.remember(key, verified)
	return verified, nil
}
