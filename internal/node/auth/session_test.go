package auth

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/node/observedfile"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/observed"
)

func newSessions(t *testing.T) (*Sessions, observed.Backend) {
	log := slog.New(slog.DiscardHandler)
	backend := observedfile.New(t.TempDir(), log)
	t.Cleanup(func() { backend.Close() })
	return NewSessions(observed.New(observed.Config{Backend: backend}), log), backend
}

// usersWith lists ann with a key, and bob with the key "key".
func usersWith(annsKey string) string {
	return fmt.Sprintf("users: [{name: ann, secrets: [%q]}, {name: bob, secrets: [%q]}]\n", hashKey(annsKey), hashKey("key"))
}

func basic(user, password string) Credentials {
	return Credentials{Authorization: "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))}
}

func signIn(t *testing.T, sessions *Sessions, a *Access, user string) (token string) {
	t.Helper()
	session, err := a.CheckPassword(t.Context(), basic(user, "key"))
	if err == nil {
		token, err = sessions.Start(t.Context(), session)
	}
	if err != nil {
		t.Fatal(err)
	}
	return token
}

func lasts(t *testing.T, sessions *Sessions, a *Access, token string) bool {
	t.Helper()
	_, _, err := sessions.Resume(t.Context(), a, token)
	if err != nil && !errors.Is(err, errcode.Unauthenticated) {
		t.Fatal(err)
	}
	return err == nil
}

func TestSessionsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sessions, _ := newSessions(t)
		usual := mustParse(t, usersWith("key"))
		shorter := mustParse(t, usersWith("key")+"sessionLifetime: 1h")
		longer := mustParse(t, usersWith("key")+"sessionLifetime: 7d")
		token := signIn(t, sessions, usual, "ann")
		time.Sleep(12*time.Hour - time.Second)
		if !lasts(t, sessions, usual, token) || lasts(t, sessions, shorter, token) {
			t.Error("a session should last for 12 hours, unless the file then says less")
		}
		time.Sleep(time.Second)
		if lasts(t, sessions, usual, token) || lasts(t, sessions, longer, token) {
			t.Error("a session outlasts the lifetime that it began with")
		}
	})
}

func TestASessionFollowsTheAccessFile(t *testing.T) {
	sessions, _ := newSessions(t)
	token := signIn(t, sessions, mustParse(t, usersWith("key")), "ann")
	for _, ended := range []string{usersWith("new key"), "users: [{name: ann, certificate: ann}]", someUser} {
		if lasts(t, sessions, mustParse(t, ended), token) {
			t.Errorf("the session lasts under %q", ended)
		}
	}
	granted := mustParse(t, usersWith("key")+"grants: [{users: [ann], allow: [write], subjects: [a]}]")
	caller, _, err := sessions.Resume(t.Context(), granted, token)
	if err != nil || !caller.Allows(registry.Write, "a") || caller.Allows(registry.Read, "b") {
		t.Errorf("the session does not have exactly the new grant: %v", err)
	}
}

func TestPuttingAUserBackRevivesNoSession(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sessions, _ := newSessions(t)
		first := mustParse(t, usersWith("key"))
		var file atomic.Pointer[Access]
		file.Store(first)
		ann := signIn(t, sessions, first, "ann")
		bob := signIn(t, sessions, first, "bob")
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go sessions.Run(ctx, file.Load)
		synctest.Wait()

		file.Store(mustParse(t, strings.Replace(usersWith("key"), "ann", "eve", 1)))
		time.Sleep(2 * time.Second)
		if lasts(t, sessions, first, ann) || !lasts(t, sessions, first, bob) {
			t.Error("the session of the removed user, and no other, should be gone")
		}
		time.Sleep(defaultSessionLifetime + sweepEvery + time.Minute)
		if rows, _, err := sessions.table.All(ctx); len(rows) > 0 || err != nil {
			t.Errorf("expired sessions stay stored: %v, %v", rows, err)
		}
	})
}

func TestOnePersonPushesOutOnlyTheirOwnSessions(t *testing.T) {
	sessions, _ := newSessions(t)
	access := mustParse(t, usersWith("key"))
	bob := signIn(t, sessions, access, "bob")
	first := signIn(t, sessions, access, "ann")
	second := signIn(t, sessions, access, "ann")
	for range maxSessionsEach - 1 {
		signIn(t, sessions, access, "ann")
	}
	if lasts(t, sessions, access, first) || !lasts(t, sessions, access, second) || !lasts(t, sessions, access, bob) {
		t.Error("only ann's oldest session should have ended")
	}
}

func TestTheStoreHoldsNoTokenAndNoHash(t *testing.T) {
	sessions, backend := newSessions(t)
	access := mustParse(t, usersWith("key"))
	token := signIn(t, sessions, access, "ann")
	owner, secret, _ := strings.Cut(token, ".")
	rows, err := backend.Read(t.Context(), []string{"sessions/"})
	if err != nil || len(rows) != 1 {
		t.Fatal(rows, err)
	}
	stored := rows[0].Key + string(rows[0].Value)
	if strings.Contains(stored, secret) || strings.Contains(stored, hashKey("key")) {
		t.Errorf("the row holds a secret: %q", stored)
	}
	for _, forged := range []string{"", ".", owner, owner + ".", owner + "." + digestOf(secret), token + "x"} {
		if lasts(t, sessions, access, forged) {
			t.Errorf("%q resumes a session", forged)
		}
	}

	backend.Close()
	if _, _, err := sessions.Resume(t.Context(), access, token); !errors.Is(err, errcode.Unavailable) {
		t.Errorf("without its store, a session gives %v", err)
	}
	if err := sessions.End(t.Context(), token); !errors.Is(err, errcode.Unavailable) {
		t.Errorf("without its store, a sign-out gives %v", err)
	}
}

func TestTheFormSharesTheGuardsOfBasic(t *testing.T) {
	lab := newPasswordLab(t)
	_ = lab.login(t.Context(), "", "ann", "guess")
	hashes := len(lab.passwords)
	_, repeated := lab.access.CheckPassword(t.Context(), basic("ann", "guess"))
	if !errors.Is(repeated, errWrongSecret) || len(lab.passwords) != hashes {
		t.Errorf("a repeated guess gives %v, after %d more hashes", repeated, len(lab.passwords)-hashes)
	}
	_, unknown := lab.access.CheckPassword(t.Context(), basic("nobody", "guess"))
	if !errors.Is(unknown, errWrongSecret) || len(lab.passwords) != 2*hashes {
		t.Errorf("an unknown user gives %v after %d hashes, want %d", unknown, len(lab.passwords)-hashes, hashes)
	}
	if _, err := lab.access.CheckPassword(t.Context(), Credentials{Certificate: named("robot")}); err == nil {
		t.Error("a certificate passes for a password")
	}
}
