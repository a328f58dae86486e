package auth

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

var base64URL = base64.RawURLEncoding.EncodeToString

// keyNamed derives a signing key from its id.
func keyNamed(id string) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(fmt.Appendf(nil, "%32s", id))
}

// publishing answers with a key set that starts with a key of an unknown kind.
func publishing(ids ...string) http.HandlerFunc {
	keys := []string{`{"kty":"future"}`}
	for _, id := range ids {
		public := keyNamed(id).Public().(ed25519.PublicKey)
		keys = append(keys, fmt.Sprintf(`{"kty":"OKP","crv":"Ed25519","kid":%q,"x":%q}`, id, base64URL(public)))
	}
	return answering(http.StatusOK, `{"keys":[`+strings.Join(keys, ",")+`]}`)
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

// tokenLab is an issuer on loopback and an access file that trusts it, with a clock that the test moves.
type tokenLab struct {
	t       *testing.T
	url     string
	keys    atomic.Pointer[http.HandlerFunc]
	fetches atomic.Int32
	ahead   atomic.Int64
	log     sharedText
	loader  *Loader
	access  *Access
}

func newTokenLab(t *testing.T) *tokenLab {
	t.Parallel()
	lab := &tokenLab{t: t}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/keys" {
			lab.fetches.Add(1)
			(*lab.keys.Load())(w, r)
			return
		}
		fmt.Fprintf(w, `{"issuer":"http://%[1]s","jwks_uri":"http://%[1]s/keys"}`, r.Host)
	}))
	t.Cleanup(web.Close)
	lab.url = web.URL
	lab.loader = NewLoader(slog.New(slog.NewTextHandler(&lab.log, nil)))
	lab.loader.now = func() time.Time { return time.Now().Add(time.Duration(lab.ahead.Load())) }
	lab.serve(publishing("a"))
	lab.load("issuer: " + lab.url)
	return lab
}

func (lab *tokenLab) serve(keys http.HandlerFunc) { lab.keys.Store(&keys) }
func (lab *tokenLab) pass(d time.Duration)        { lab.ahead.Add(int64(d)) }

func (lab *tokenLab) load(settings string) {
	lab.t.Helper()
	var err error
	lab.access, err = lab.loader.Parse("oidc:\n  audience: registry\n  " + settings)
	if err != nil {
		lab.t.Fatal(err)
	}
}

// login sends a token that names one key and is signed by another, or the same.
func (lab *tokenLab) login(named, signer string) error {
	header := fmt.Appendf(nil, `{"alg":"EdDSA","kid":%q}`, named)
	claims := fmt.Appendf(nil, `{"iss":%q,"aud":"registry","sub":"s","exp":9000000000}`, lab.url)
	signed := base64URL(header) + "." + base64URL(claims)
	token := signed + "." + base64URL(ed25519.Sign(keyNamed(signer), []byte(signed)))
	_, err := lab.access.Login(lab.t.Context(), Credentials{Authorization: "Bearer " + token})
	return err
}

func (lab *tokenLab) expect(key string, want error) {
	lab.t.Helper()
	if err := lab.login(key, key); !errors.Is(err, want) {
		lab.t.Errorf("a token by the key %s gives %v, want %v", key, err, want)
	}
}

func TestAWithdrawnKeyExpires(t *testing.T) {
	lab := newTokenLab(t)
	lab.expect("a", nil)
	lab.serve(publishing())
	lab.pass(keyLifetime / 2)
	lab.expect("a", nil)
	if n := lab.fetches.Load(); n != 1 {
		t.Errorf("fresh keys were fetched %d times", n)
	}
	lab.pass(keyLifetime / 2)
	lab.expect("a", errcode.Unauthenticated)
}

func TestANewKeyWorksAtOnceAndEndsTheLoginsOfTheOld(t *testing.T) {
	lab := newTokenLab(t)
	lab.expect("a", nil)
	lab.serve(publishing("b"))
	lab.expect("b", nil) // This comes within the pause between two fetches.
	lab.pass(fetchPause)
	lab.expect("a", errcode.Unauthenticated)
}

func TestTheIssuerMayShortenTheLifetime(t *testing.T) {
	for header, want := range map[string]time.Duration{
		"":                    keyLifetime,
		"public, max-age=15":  15 * time.Second,
		"max-age=86400":       keyLifetime,
		"no-cache, max-age=0": keyLifetime,
	} {
		if got := lifetimeOf(http.Header{"Cache-Control": {header}}); got != want {
			t.Errorf("%q gives %v, want %v", header, got, want)
		}
	}
}

func TestTheLastGoodKeysOutlastAnOutageAndAReload(t *testing.T) {
	for name, outage := range map[string]http.HandlerFunc{
		"an error":     answering(http.StatusBadGateway, `{"keys":[]}`),
		"a web page":   answering(http.StatusOK, "<html>"),
		"other JSON":   answering(http.StatusOK, `{"error":"later"}`),
		"a disconnect": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		t.Run(name, func(t *testing.T) {
			lab := newTokenLab(t)
			lab.serve(outage)
			lab.expect("a", errcode.Unavailable)
			lab.serve(publishing("a"))
			lab.pass(fetchPause)
			lab.expect("a", nil)

			lab.serve(outage)
			lab.pass(keyLifetime)
			lab.expect("a", nil)
			lab.load("issuer: " + lab.url + "\n  groupsClaim: roles")
			lab.expect("a", nil)
			lab.pass(fetchPause)
			lab.expect("unknown", errcode.Unavailable)
			lab.pass(fetchPause)
			if err := lab.login("a", "forger"); !errors.Is(err, errcode.Unauthenticated) {
				t.Errorf("a forged token gives %v", err)
			}
			if n := strings.Count(lab.log.String(), "cannot fetch"); n != 2 {
				t.Errorf("two outages are logged %d times:\n%s", n, &lab.log)
			}

			lab.pass(longestOutage)
			lab.expect("a", errcode.Unavailable)
		})
	}
}

func TestKnownKeysDoNotWaitForASilentIssuer(t *testing.T) {
	lab := newTokenLab(t)
	lab.expect("a", nil)
	lab.serve(answering(http.StatusBadGateway, ""))
	lab.pass(keyLifetime)
	lab.expect("a", nil)

	asked := make(chan struct{})
	lab.serve(func(w http.ResponseWriter, r *http.Request) {
		<-asked
		publishing("b")(w, r)
	})
	lab.pass(fetchPause)
	before := lab.access.issuers[0].keys.state.Load()
	lab.expect("a", nil)
	if lab.access.issuers[0].keys.state.Load() != before {
		t.Error("the login waited for the fetch to end")
	}
	close(asked)
	lab.expect("b", nil)
}

func TestKeysAreNotKeptForAnotherSource(t *testing.T) {
	lab := newTokenLab(t)
	lab.expect("a", nil)
	lab.serve(answering(http.StatusBadGateway, ""))
	lab.load("issuer: " + lab.url + "\n  jwksUrl: " + lab.url + "/keys")
	lab.expect("a", errcode.Unavailable)
}

func TestUnknownKeysShareAFetch(t *testing.T) {
	lab := newTokenLab(t)
	const tokens = 50
	var crowd sync.WaitGroup
	for i := range tokens {
		crowd.Go(func() { lab.expect(fmt.Sprint(i), errcode.Unauthenticated) })
	}
	crowd.Wait()
	if n := lab.fetches.Load(); n > tokens/5 {
		t.Errorf("%d tokens caused %d fetches", tokens, n)
	}
}

func TestATrailingSlashIsAConfigurationError(t *testing.T) {
	lab := newTokenLab(t)
	for _, more := range []string{"", "\n  jwksUrl: " + lab.url + "/keys"} {
		lab.load("issuer: " + lab.url + "/" + more)
		err := lab.login("a", "a")
		if !errors.Is(err, errcode.Unauthenticated) || !strings.Contains(err.Error(), "trailing slash") {
			t.Errorf("with %q: %v", more, err)
		}
	}
	if !strings.Contains(lab.log.String(), "level=ERROR") {
		t.Errorf("the log has no error:\n%s", &lab.log)
	}
}

const someClaims = `{"sub":"s","exp":5,"none":null,"realm":{"roles":["a","b"]},"https://example.com/groups":["c"],
	"kubernetes":{"io":{}},"kubernetes.io":{"namespace":"pay","serviceaccount":{"name":"ci"},"a.b":"d"},
	"scope":"read  write","scp":["x y"],"team":"Former Admins"}`

func TestClaims(t *testing.T) {
	for path, want := range map[string][]string{
		"sub":                               {"s"},
		"realm.roles":                       {"a", "b"},
		"https://example.com/groups":        {"c"},
		"kubernetes.io.namespace":           {"pay"},
		"kubernetes.io.serviceaccount.name": {"ci"},
		"kubernetes.io.a.b":                 {"d"},
		"scope":                             {"read  write", "read", "write"},
		"scp":                               {"x y"},
		"team":                              {"Former Admins"},
		"exp":                               nil,
		"none":                              nil,
		"no.such":                           nil,
	} {
		if got := groupsIn([]byte(someClaims), path); !slices.Equal(got, want) {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
}

func FuzzClaims(f *testing.F) {
	f.Add(someClaims, "scope")
	f.Add(someClaims, "kubernetes.io.a.b")
	f.Fuzz(func(t *testing.T, claims, path string) {
		plain, groups := claim([]byte(claims), path), groupsIn([]byte(claims), path)
		if path != "scope" && path != "scp" && !slices.Equal(plain, groups) {
			t.Errorf("%q was split into %q", plain, groups)
		}
	})
}
