package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"log/slog"
	"strings"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/observed"
)

const (
	// maxSessionsEach bounds one person's sessions, so that signing in again and again
	// pushes out their own and nobody else's.
	maxSessionsEach = 20
	maxSessionBytes = 16 << 20
	// sweepEvery is how often expired sessions are deleted. They are refused from the moment that they expire.
	sweepEvery = time.Hour
)

var (
	errSessionEnded = errcode.Unauthenticated.Errorf("Your session has ended. Sign in again.")
	// errNoSessions leaves the cause to the log, since it goes to a client that has not logged in.
	errNoSessions = errcode.Unavailable.Errorf(
		"The registry cannot reach the database that holds its sessions. Try again shortly; its log has the cause.")
)

// Sessions keeps sessions among the observations, which all nodes share and no backup holds.
//
// It writes at once, and reads the store for every request. So a sign-in or a sign-out
// holds on every node as soon as it is answered.
//
// A browser has a token, "OWNER.SECRET". The owner, a digest of the person's name, is the
// row's group. A digest of the random secret is its key, so no token can be made from a row.
type Sessions struct {
	// table holds pointers, for which its generic code takes less room in the binary.
	table *observed.Table[*storedSession]
	log   *slog.Logger
}

// storedSession is a session with the place of its row.
type storedSession struct {
	Session Session `json:"session"`
	Owner   string  `json:"owner"`
	Key     string  `json:"key"`
}

// NewSessions declares the table of sessions.
func NewSessions(store *observed.Store, log *slog.Logger) *Sessions {
	spec := observed.Spec[*storedSession]{Name: "sessions", MaxBytes: maxSessionBytes, MaxPerGroup: maxSessionsEach}
	return &Sessions{table: observed.NewTable(store, spec), log: log}
}

// Start stores a session, and returns the token that resumes it.
func (all *Sessions) Start(ctx context.Context, s Session) (token string, err error) {
	person := []string{s.User}
	if s.SSO != nil {
		person = []string{s.SSO.Issuer, s.SSO.Name}
	}
	secret := rand.Text()
	stored := &storedSession{Session: s, Owner: digestOf(person...), Key: digestOf(secret)}
	if err := all.table.Put(ctx, stored.Owner, stored.Key, stored); err != nil {
		all.log.Error("cannot store a session", "error", err)
		return "", errNoSessions
	}
	return stored.Owner + "." + secret, nil
}

// Resume finds the caller behind a token, and their session. One that has ended gives
// [errcode.Unauthenticated], and a store that cannot be read [errcode.Unavailable].
func (all *Sessions) Resume(ctx context.Context, a *Access, token string) (registry.Caller, Session, error) {
	stored, err := all.find(ctx, token)
	if err != nil {
		return registry.Caller{}, Session{}, err
	}
	if stored == nil || !a.honours(stored.Session) {
		return registry.Caller{}, Session{}, errSessionEnded
	}
	session := stored.Session
	session.Expires = a.expiry(session)
	return a.callerIn(session, sha256.Sum256([]byte(token))), session, nil
}

// End deletes the session of a token, if there is one.
func (all *Sessions) End(ctx context.Context, token string) error {
	stored, err := all.find(ctx, token) // A made-up token must not cost a write.
	if stored == nil {
		return err
	}
	if err := all.table.Delete(ctx, stored.Owner, stored.Key); err != nil {
		all.log.Error("cannot delete a session", "error", err)
		return errNoSessions
	}
	return nil
}

// find returns nil if a token has no session.
func (all *Sessions) find(ctx context.Context, token string) (*storedSession, error) {
	owner, secret, wellFormed := strings.Cut(token, ".")
	if !wellFormed {
		return nil, nil
	}
	stored, _, err := all.table.Get(ctx, owner, digestOf(secret))
	if err != nil {
		return nil, errNoSessions // The node logs the loss of its database once, not for each request.
	}
	return stored, nil
}

// Run deletes the sessions that have ended, until the context ends. It looks whenever the
// access file has changed, so that putting a user or a password back revives no session.
func (all *Sessions) Run(ctx context.Context, access func() *Access) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	var sweptBy *Access
	var sweptAt time.Time
	for {
		current := access()
		due := current != sweptBy || time.Since(sweptAt) > sweepEvery
		if due && all.sweep(ctx, access) == nil {
			sweptBy = current
			sweptAt = time.Now()
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

func (all *Sessions) sweep(ctx context.Context, access func() *Access) error {
	rows, _, err := all.table.All(ctx)
	if err != nil {
		return err
	}
	current := access() // An earlier reading might not know the user of the newest session.
	for _, stored := range rows {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if stored == nil || current.honours(stored.Session) {
			continue
		}
		if err := all.table.Delete(ctx, stored.Owner, stored.Key); err != nil {
			return err
		}
	}
	return nil
}
