package auth

import (
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/registry"
)

const someUser = "users: [{name: u, certificate: u}]\n"

const someIssuer = "oidc: [{name: ci, issuer: 'http://a', audience: r}]\n"

func parse(text string) (*Access, error) { return NewLoader(slog.New(slog.DiscardHandler)).Parse(text) }

// sharedText is a log that can be read while it is written.
type sharedText struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *sharedText) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *sharedText) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

var badFiles = map[string]string{
	"":                            "empty",
	"# only a comment":            "empty",
	"grants: []":                  "nobody could log in",
	someUser + "user: []":         `line 2: the key "user" is unknown`,
	someUser + "---\n" + someUser: "second YAML document",
	"users: [{name: u}]":          "cannot log in",
	"users: [{name: u, token: t}, {name: u, token: s}]":                    "two users have the name \"u\"",
	"users: [{name: 'u ', token: t}, {name: 'u ', token: s}]":              `two users have the name "u "`,
	"users: [{name: u, token: 't '}, {name: v, token: 't '}]":              `two users have the token "t "`,
	"users: [{name: u, secrets: [hunter2]}]":                               "line 1: a secret must be a hash",
	"users: [{name: u, secrets: hunter2}]":                                 "line 1: a list is needed",
	"users: [{name: u, password: hunter2}]":                                `"password" is unknown`,
	"oidc: {issuer: 'https://issuer.example'}":                             "needs an audience",
	someUser + "grants: [{users: [v], allow: [read], subjects: [a]}]":      `"v", who is not listed`,
	someUser + "grants: [{users: [u], allow: [reed], subjects: [a]}]":      `line 2: "reed" is not a permission`,
	someUser + "grants: [{users: [u], allow: [read]}]":                     "grant 1 needs",
	someUser + "grants: [{users: [u], allow: [read], subjects: [a*b]}]":    "a star may stand only at the end",
	someUser + `grants: [{users: [u], allow: [read], subjects: [":.e:"]}]`: "names no subject",

	someUser + "grants: [{groups: ['*'], allow: [read], subjects: [a]}]":                 `for any login, write users: ["*"]`,
	someIssuer + "grants: [{groups: [team-*], allow: [read], subjects: [a]}]":            "a star may only end a group",
	someIssuer + "grants: [{groups: [a*b], allow: [read], subjects: ['{group}']}]":       "a star may only end a group",
	someUser + "grants: [{groups: [g], allow: [read], subjects: [a]}]":                   `can match nobody: no user has the group "g"`,
	someUser + "grants: [{groups: ['*'], allow: [read], subjects: ['{group}']}]":         "can match nobody",
	someIssuer + "grants: [{groups: [g], allow: [read], subjects: [a]}]":                 "written as ci:NAME",
	someIssuer + "grants: [{groups: ['ci:'], allow: [read], subjects: [a]}]":             "can match nobody",
	someIssuer + "grants: [{users: ['cd:*'], allow: [read], subjects: [a]}]":             "who is not listed",
	someUser + "grants: [{users: [u], allow: [read], subjects: ['{group}']}]":            "may list only groups",
	someIssuer + "grants: [{groups: ['ci:g'], allow: [read], subjects: ['{group}', a]}]": "move the rest",
	"users: [{name: u, token: t}]\ngrants: [{users: [u], allow: [read], subjects: [a]}]": "has only a token",

	"oidc: [{issuer: 'http://a', audience: r}, {issuer: 'http://b', audience: r}]":          "a name of its own",
	"oidc: [{issuer: 'http://a', audience: r}, {issuer: 'http://a', audience: r, name: b}]": "twice",
	"oidc: [{issuer: 'http://a', audience: r, name: token}]":                                "cannot be called",
	"oidc: [{issuer: 'http://a', audience: r, requiredClaims: {owner: }}]":                  "has no value",
	"oidc: [{issuer: 'http://a', audience: r, label: a}]":                                   `"label" is unknown`,
	"oidc: {issuer: 'http://a', audience: r, label: a}":                                     `"label" is unknown`,

	someUser + "sessionLifetime: 8":                                                          `line 2: "8" is no lifetime`,
	someUser + "sessionLifetime: 10ms":                                                       "is no lifetime",
	signingIn("redirectUrl: 'http://r/ui/sso.html'"):                                         "needs the clientId",
	signingIn("clientId: c, redirectUrl: 'http://r/ui/'"):                                    "needs a redirectUrl",
	signingIn("clientId: c, redirectUrl: /ui/sso.html"):                                      "needs a redirectUrl",
	signingIn("clientId: c, redirectUrl: 'http://r/ui/sso.html', clientSecret: hunter2"):     `"clientSecret" is unknown`,
	signingIn("clientId: c, redirectUrl: 'http://r/ui/sso.html', clientSecretFile: hunter2"): "is missing, empty or unreadable",
}

func signingIn(settings string) string {
	return "oidc: {issuer: 'http://a', audience: r, signIn: {" + settings + "}}"
}

func TestBadFilesAreRefusedWithoutTheirSecrets(t *testing.T) {
	for text, want := range badFiles {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestPatterns(t *testing.T) {
	all := []registry.Subject{"a", "ab", "b", "", ":.eu:a", ":.eu:", ":.eux:a", registry.Everywhere}
	for pattern, want := range map[string][]registry.Subject{
		"a":            {"a"},
		":.:a*":        {"a", "ab"},
		"*":            {"a", "ab", "b", ""},
		":.eu:*":       {":.eu:a", ":.eu:"},
		":*:a":         {"a", ":.eu:a", ":.eux:a"},
		":*:*":         all,
		":.__GLOBAL:*": nil,
	} {
		access, err := parse(someUser + `grants: [{users: [u], allow: [WRITE], subjects: ["` + pattern + `"]}]`)
		if err != nil {
			t.Fatal(err)
		}
		caller, _ := access.Login(t.Context(), Credentials{Certificate: named("u")})
		got := slices.DeleteFunc(slices.Clone(all), func(s registry.Subject) bool { return !caller.Allows(registry.Write, s) })
		if !slices.Equal(got, want) || caller.Allows(registry.Delete, "a") {
			t.Errorf("%s covers %q, want %q", pattern, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range badFiles {
		f.Add(text, "Basic dTo=")
	}
	f.Fuzz(func(t *testing.T, text, authorization string) {
		access, err := parse(text)
		if err != nil || len(access.issuers) > 0 { // An issuer would be contacted.
			return
		}
		if caller, err := access.Login(t.Context(), Credentials{Authorization: authorization}); err == nil && caller.Grants == nil {
			t.Errorf("%q is let in without grants, which would mean all of them", authorization)
		}
	})
}
