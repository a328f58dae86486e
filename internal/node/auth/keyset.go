package auth

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"golang.org/x/sync/singleflight"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

const (
	// keyLifetime is how long keys are trusted before the issuer is asked again.
	keyLifetime = 5 * time.Minute
	// longestOutage is how long the last good keys serve while the issuer does not answer.
	longestOutage = 24 * time.Hour
	// fetchPause is the least time between two fetches, whatever tokens arrive.
	fetchPause = time.Second
	// outageMemory is how long after a failed fetch the issuer is presumed to be down.
	outageMemory = time.Minute
)

// errIssuerDown leaves the cause to the log, since it goes to a client that has not logged in.
var errIssuerDown = errcode.Unavailable.Errorf(
	"The token cannot be checked, because the registry cannot get its issuer's keys. " +
		"Try again shortly; the registry's log has the cause.")

var errUnknownKey = errors.New("it is not signed by any of the issuer's present keys")

// keySet holds an issuer's signing keys. It fetches them only when a token needs them,
// so that the registry starts, and serves other logins, while the issuer is down.
type keySet struct {
	source  keySource
	log     *slog.Logger
	now     func() time.Time
	state   atomic.Pointer[keyState]
	fetches singleflight.Group
}

// keyState is what is known after a fetch. It never changes.
type keyState struct {
	// keys and fetchedAt are from the last fetch that succeeded.
	keys      []jose.JSONWebKey
	fetchedAt time.Time
	// triedAt is the end of the last fetch, and failure its error as a client gets it.
	triedAt time.Time
	failure error
	// expires is when the issuer has to be asked again.
	expires time.Time
}

func newKeySet(source keySource, log *slog.Logger, now func() time.Time) *keySet {
	s := &keySet{source: source, log: log, now: now}
	s.state.Store(&keyState{})
	return s
}

// isCurrent reports whether what was verified in a state still holds.
func (s *keySet) isCurrent(state *keyState, now time.Time) bool {
	return s.state.Load() == state && now.Before(state.expires)
}

// verify checks a token's signature. It returns the payload, and the state that it rests on.
func (s *keySet) verify(ctx context.Context, token *jose.JSONWebSignature) ([]byte, *keyState, error) {
	state := s.state.Load()
	now := s.now()
	expired := !now.Before(state.expires)
	issuerDown := state.failure != nil && now.Sub(state.triedAt) < outageMemory
	if expired && issuerDown {
		s.refresh() // Tokens that the old keys verify do not wait for it.
	}
	if !expired || issuerDown {
		if payload, ok := state.verify(token); ok {
			return payload, state, nil
		}
	}
	// The keys are old, or the issuer may have a new one.
	select {
	case <-s.refresh():
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	state = s.state.Load()
	if payload, ok := state.verify(token); ok {
		return payload, state, nil
	}
	if state.failure != nil && !state.hasKey(keyID(token)) {
		return nil, nil, state.failure
	}
	return nil, nil, errUnknownKey
}

// refresh starts a fetch unless one is under way. The channel tells when it has ended.
//
// A fetch that comes too soon is put off and not skipped. Otherwise the first token with
// a new key could get a 401, which clients do not retry.
func (s *keySet) refresh() <-chan singleflight.Result {
	return s.fetches.DoChan("", func() (any, error) {
		last := s.state.Load()
		time.Sleep(last.triedAt.Add(fetchPause).Sub(s.now()))
		s.state.Store(s.fetch(last))
		return nil, nil
	})
}

// fetch asks the issuer, and returns the state that follows the last one. Only the start
// and the end of a run of failures are logged.
func (s *keySet) fetch(last *keyState) *keyState {
	keys, lifetime, err := s.source.fetch()
	now := s.now()
	if err == nil {
		if last.failure != nil {
			s.log.Info("fetched the issuer's keys again", "issuer", s.source.issuer)
		}
		return &keyState{keys: keys, fetchedAt: now, triedAt: now, expires: now.Add(lifetime)}
	}
	next := &keyState{triedAt: now, failure: errIssuerDown, expires: now.Add(fetchPause)}
	if now.Sub(last.fetchedAt) < longestOutage {
		next.keys = last.keys
		next.fetchedAt = last.fetchedAt
	}
	if mismatch, ok := errors.AsType[*oidc.IssuerMismatchError](err); ok {
		next.failure = wrongIssuer(mismatch.Provided, mismatch.Discovered)
		err = next.failure
	}
	if errcode.Of(next.failure) != errcode.Of(last.failure) || len(next.keys) != len(last.keys) {
		s.log.Error("cannot fetch the issuer's keys", "issuer", s.source.issuer, "keptKeys", len(next.keys), "error", err)
	}
	return next
}

// verify tries the keys that a token names, or all of them if it names none.
func (s *keyState) verify(token *jose.JSONWebSignature) (payload []byte, ok bool) {
	id := keyID(token)
	for _, key := range s.keys {
		if id != "" && id != key.KeyID {
			continue
		}
		if payload, err := token.Verify(key); err == nil {
			return payload, true
		}
	}
	return nil, false
}

func (s *keyState) hasKey(id string) bool {
	return id != "" && slices.ContainsFunc(s.keys, func(key jose.JSONWebKey) bool { return key.KeyID == id })
}

// keyID is the name that a token gives its key. A compact token has exactly one signature.
func keyID(token *jose.JSONWebSignature) string { return token.Signatures[0].Header.KeyID }
