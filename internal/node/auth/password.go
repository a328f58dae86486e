package auth

import (
	"context"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

var errWrongSecret = errcode.Unauthenticated.Errorf(
	"The user or the secret is wrong. Check them against the registry's access file.")

// decodeBasic reads the credentials of HTTP Basic. Malformed ones are simply wrong.
func decodeBasic(encoded string) (name, password string) {
	decoded, _ := base64.StdEncoding.DecodeString(encoded)
	name, password, _ = strings.Cut(string(decoded), ":")
	return name, password
}

// verifyPassword checks an API key or a password. An unknown user takes the same steps
// as a known one with a wrong secret, so neither the answer nor its delay tells them apart.
func (a *Access) verifyPassword(ctx context.Context, at attempt, name, password string) (registry.Caller, error) {
	account := a.accounts[name]
	if hasKey(account.Secrets, password) {
		a.logins.put(at.key, login{caller: account.caller})
		return account.caller, nil
	}
	if len(a.decoys) == 0 { // No user has a password, so there is nothing slow to imitate.
		return registry.Caller{}, errWrongSecret
	}
	// Another request may settle the same credentials while this one waits. So a thousand
	// clients that send one password, right or wrong, do not each pay for a hash.
	for _, lane := range a.loader.hasher.lanes(at.address, name) {
		if caller, settled, err := a.settled(at.key); settled {
			return caller, err
		}
		leave, err := a.loader.hasher.enter(ctx, lane)
		if err != nil {
			return registry.Caller{}, err
		}
		defer leave() // The outcome is cached by then, so the next request in the lane finds it.
	}
	if caller, settled, err := a.settled(at.key); settled {
		return caller, err
	}
	if !a.hasPassword(account.Secrets, password) {
		a.wrong.put(at.key, struct{}{})
		return registry.Caller{}, errWrongSecret
	}
	a.logins.put(at.key, login{caller: account.caller})
	return account.caller, nil
}

// settled returns the outcome that the same credentials have had before, if any.
func (a *Access) settled(key loginKey) (caller registry.Caller, settled bool, err error) {
	if _, ok := a.wrong.get(key); ok {
		return caller, true, errWrongSecret
	}
	known, ok := a.logins.get(key)
	return known.caller, ok, nil
}

// hasPassword reports whether a password matches one of a user's bcrypt hashes. Before it
// says no, it makes up with decoys for the hashes that the user lacks.
func (a *Access) hasPassword(secrets []secret, password string) bool {
	own := byCost(secrets)
	matches := func(s secret) bool { return a.loader.hasher.matches(s, password) }
	for _, hashes := range own {
		if slices.ContainsFunc(hashes, matches) {
			return true
		}
	}
	for cost, hashes := range a.decoys {
		for _, decoy := range hashes[len(own[cost]):] {
			matches(decoy)
		}
	}
	return false
}

// decoys is the work that every refusal takes: for each bcrypt cost, as many hashes as
// any one user has of that cost. They are real users' hashes, and a match is ignored.
type decoys map[int][]secret

func newDecoys(users []user) decoys {
	most := decoys{}
	for _, u := range users {
		for cost, hashes := range byCost(u.Secrets) {
			if len(hashes) > len(most[cost]) {
				most[cost] = hashes
			}
		}
	}
	return most
}
