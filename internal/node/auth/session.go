package auth

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// defaultSessionLifetime covers a working day.
const defaultSessionLifetime = 12 * time.Hour

// Session records that a person has signed in to the web page. It holds no grants, which
// come from the access file in force at each request. It is stored as JSON, so add keys
// and never change one.
type Session struct {
	// User is the name in the access file. It is empty for someone whom only an issuer knows.
	User string `json:"user,omitempty"`
	// SSO is nil after a sign-in with a password.
	SSO *vouched `json:"sso,omitzero"`
	// Basis is a digest of what the sign-in was checked against: the hashes of the user's
	// secrets, or the issuer's settings. The session ends when that changes.
	Basis   string    `json:"basis"`
	Started time.Time `json:"started"`
	Expires time.Time `json:"expires"`
}

// vouched is what an issuer said of a person when they signed in.
type vouched struct {
	// Issuer is the issuer's URL.
	Issuer string   `json:"issuer"`
	Name   string   `json:"name"`
	Groups []string `json:"groups,omitempty"`
}

// CheckPassword is [Access.Login] for the sign-in form, with the same guards against
// guessing. It returns a session that [Sessions.Start] has yet to store.
func (a *Access) CheckPassword(ctx context.Context, c Credentials) (Session, error) {
	if scheme, _ := c.split(); scheme != "basic" {
		return Session{}, errcode.Unauthenticated.Errorf(
			"The user and password did not arrive. Have any proxy in front of the registry pass the Authorization header on.")
	}
	caller, err := a.Login(ctx, c)
	if err != nil {
		return Session{}, err
	}
	return a.newSession(caller.Name, a.accounts[caller.Name].basis()), nil
}

// TakesPasswords reports whether anyone could use the sign-in form.
func (a *Access) TakesPasswords() bool {
	return slices.ContainsFunc(a.file.Users, func(u user) bool { return len(u.Secrets) > 0 })
}

func (a *Access) newSession(user, basis string) Session {
	now := a.loader.now().UTC()
	return Session{User: user, Basis: basis, Started: now, Expires: now.Add(a.file.sessionLifetime())}
}

func (f file) sessionLifetime() time.Duration {
	return cmp.Or(time.Duration(f.SessionLifetime), defaultSessionLifetime)
}

// expiry is when a session ends. A shorter lifetime in the file applies to the sessions
// under way, and a longer one only to new ones.
func (a *Access) expiry(s Session) time.Time {
	if shortened := s.Started.Add(a.file.sessionLifetime()); shortened.Before(s.Expires) {
		return shortened
	}
	return s.Expires
}

// honours reports whether a session is still good by this reading of the access file.
func (a *Access) honours(s Session) bool {
	if !a.loader.now().Before(a.expiry(s)) {
		return false
	}
	if s.SSO == nil {
		account, listed := a.accounts[s.User]
		return listed && account.basis() == s.Basis
	}
	issuer := a.signInIssuer(s.SSO.Issuer)
	if issuer == nil || issuer.config.basis() != s.Basis {
		return false
	}
	// Someone who was not listed may become so, but a listed user has to stay.
	listed, _ := a.file.userWithToken(issuer.config.Name, s.SSO.Name)
	return s.User == "" || s.User == listed.Name
}

// callerIn finds the grants of a session that the file honours. The key identifies the session.
func (a *Access) callerIn(s Session, key loginKey) registry.Caller {
	if s.SSO == nil {
		return a.accounts[s.User].caller
	}
	// The cache of answers knows a caller by their Grants value, so each request must get the same.
	caller, known := a.signedIn.get(key)
	if !known {
		issuer := a.signInIssuer(s.SSO.Issuer)
		caller = a.file.callerOf(issuer.config.Name, tokenHolder{name: s.SSO.Name, groups: s.SSO.Groups})
		a.signedIn.put(key, caller)
	}
	return caller
}

// basis sums up a user's secrets. It is of no use for guessing a password, since it hides bcrypt's salt.
func (u user) basis() string {
	var hashes []string
	for _, hash := range u.Secrets {
		hashes = append(hashes, string(hash))
	}
	slices.Sort(hashes)
	return digestOf(hashes...)
}

// basis sums up the settings that decide whom an issuer can sign in, and as whom.
func (c oidcConfig) basis() string {
	required := fmt.Sprintf("%q", c.RequiredClaims) // A map is printed in the order of its keys.
	return digestOf(c.Name, c.SignIn.ClientID, c.UserClaim, c.GroupsClaim, required)
}

func digestOf(texts ...string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", texts)))
}
