package harness

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"
)

// Audience is the audience that an Issuer's tokens are usually for.
const Audience = "registry"

// Issuer is an OIDC provider on loopback: a discovery document, one key, and
// whatever tokens a test asks it to sign.
type Issuer struct {
	URL string
	// Down has every request answered with 502 while it is set.
	Down atomic.Bool
	key  ed25519.PrivateKey
}

// Claims is the content of a token.
type Claims struct {
	Issuer   string   `json:"iss"`
	Audience string   `json:"aud"`
	Subject  string   `json:"sub"`
	Expiry   int64    `json:"exp"`
	Groups   []string `json:"groups,omitempty"`
	Scope    string   `json:"scope,omitempty"`
}

var base64URL = base64.RawURLEncoding.EncodeToString

// StartIssuer serves an issuer until the test ends.
func StartIssuer(t testing.TB) *Issuer {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	issuer := &Issuer{key: private}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if issuer.Down.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		w.Header().Set("Cache-Control", "max-age=1") // Tests need not wait long for the keys to expire.
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path == "/keys" {
			fmt.Fprintf(w, `{"keys":[{"kty":"OKP","crv":"Ed25519","kid":"1","x":%q}]}`, base64URL(public))
		} else {
			fmt.Fprintf(w, `{"issuer":"http://%[1]s","jwks_uri":"http://%[1]s/keys"}`, r.Host)
		}
	}))
	t.Cleanup(web.Close)
	issuer.URL = web.URL
	return issuer
}

// Claims returns those of a token that is good for an hour.
func (i *Issuer) Claims(subject string, groups ...string) Claims {
	return Claims{
		Issuer:   i.URL,
		Audience: Audience,
		Subject:  subject,
		Expiry:   time.Now().Add(time.Hour).Unix(),
		Groups:   groups,
	}
}

// Sign returns a bearer token.
func (i *Issuer) Sign(claims Claims) string {
	payload, _ := json.Marshal(claims)
	signed := base64URL([]byte(`{"alg":"EdDSA","kid":"1"}`)) + "." + base64URL(payload)
	return signed + "." + base64URL(ed25519.Sign(i.key, []byte(signed)))
}
