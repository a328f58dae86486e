package auth

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/registry"
)

// ssoLab is a provider that answers as a test tells it to. conformance/browser has a real one.
type ssoLab struct {
	t      *testing.T
	url    string
	tokens atomic.Pointer[http.HandlerFunc]
	log    sharedText
	text   string
	access *Access
}

func newSSOLab(t *testing.T) *ssoLab {
	lab := &ssoLab{t: t}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch r.URL.Path {
		case "/keys":
			publishing("a")(w, r)
		case "/token":
			(*lab.tokens.Load())(w, r)
		default:
			fmt.Fprintf(w, `{"issuer":%q,"jwks_uri":"%[1]s/keys","authorization_endpoint":"%[1]s/auth","token_endpoint":"%[1]s/token"}`,
				"http://"+r.Host)
		}
	}))
	t.Cleanup(web.Close)
	lab.url = web.URL
	lab.text = `users: [{name: ann, token: a-1}, {name: robot, certificate: robot}]
oidc:
  issuer: ` + web.URL + `
  audience: api
  requiredClaims: {org: acme}
  signIn: {clientId: page, redirectUrl: "https://Registry.example:443/ui/sso.html"}
grants: [{groups: [pay], allow: [write], subjects: [pay]}]`
	var err error
	lab.access, err = NewLoader(slog.New(slog.NewTextHandler(&lab.log, nil))).Parse(lab.text)
	if err != nil {
		t.Fatal(err)
	}
	return lab
}

func (lab *ssoLab) begin() (Flow, url.Values) {
	lab.t.Helper()
	flow, address, err := lab.access.BeginSSO(lab.t.Context(), Departure{Issuer: lab.url, Registry: "https://registry.example/"})
	if err != nil {
		lab.t.Fatal(err)
	}
	parsed, _ := url.Parse(address)
	return DecodeFlow(flow.Encode()), parsed.Query()
}

// signIn runs a flow whose ID token is signed by a key, and has a piece of its claims replaced.
func (lab *ssoLab) signIn(key, piece, replacement string) (Session, error) {
	flow, asked := lab.begin()
	claims := fmt.Sprintf(`{"iss":%q,"aud":"page","sub":"a-1","exp":9000000000,"org":"acme","groups":["pay"],"nonce":%q}`,
		lab.url, asked.Get("nonce"))
	signed := base64URL([]byte(`{"alg":"EdDSA","kid":"a"}`)) + "." + base64URL([]byte(strings.Replace(claims, piece, replacement, 1)))
	token := signed + "." + base64URL(ed25519.Sign(keyNamed(key), []byte(signed)))
	lab.tokens.Store(new(answering(http.StatusOK, `{"access_token":"x","id_token":"`+token+`"}`)))
	return lab.access.FinishSSO(lab.t.Context(), flow, Arrival{State: asked.Get("state"), Code: "code"})
}

func TestOnlyTheRightIDTokenSignsIn(t *testing.T) {
	t.Parallel()
	lab := newSSOLab(t)
	for _, test := range []struct{ key, piece, replacement, want string }{
		{"a", `"nonce":"`, `"nonce":"x`, "nonce"},
		{"a", `"nonce"`, `"other"`, "nonce"},
		{"a", `"aud":"page"`, `"aud":"api"`, "audience"},
		{"a", `"aud":"page"`, `"aud":["page","other"],"azp":"other"`, "another client"},
		{"a", `"iss":"http`, `"iss":"https`, "different provider"},
		{"a", "9000000000", "1000", "expired"},
		{"a", "acme", "other", `ID token's claim "org"`},
		{"a", `"a-1"`, `""`, "names no user"},
		{"b", "", "", "ID token is refused: it is not signed"},
	} {
		_, err := lab.signIn(test.key, test.piece, test.replacement)
		if !errors.Is(err, errcode.Unauthenticated) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%+v gives %v", test, err)
		}
	}
}

func TestAFlowIsFinishedOnlyByItsOwnAnswer(t *testing.T) {
	lab := newSSOLab(t)
	lab.tokens.Store(new(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the code was sent to the provider") })))
	flow, asked := lab.begin()
	other, _ := lab.begin()
	state := asked.Get("state")
	for name, test := range map[string]struct {
		flow Flow
		back Arrival
	}{
		"another flow":   {other, Arrival{State: state, Code: "code"}},
		"no state":       {flow, Arrival{Code: "code"}},
		"no flow":        {DecodeFlow(""), Arrival{Code: "code"}},
		"an empty state": {DecodeFlow(url.QueryEscape(lab.url) + "||n|v"), Arrival{Code: "code"}},
		"another issuer": {flow, Arrival{State: state, Code: "code", Issuer: "https://other.example"}},
	} {
		if _, err := lab.access.FinishSSO(t.Context(), test.flow, test.back); !errors.Is(err, errcode.Unauthenticated) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestAFailingTokenEndpointIsNamedAndNotQuoted(t *testing.T) {
	lab := newSSOLab(t)
	for _, test := range []struct {
		answer http.HandlerFunc
		code   errcode.Code
		want   string
	}{
		{answering(401, `{"error":"invalid_client","error_description":"hunter2"}`), errcode.Unauthenticated, "Check clientId"},
		{answering(502, "hunter2"), errcode.Unavailable, "502 Bad Gateway"},
		{answering(200, `{"access_token":"hunter2"}`), errcode.Unavailable, "sent no ID token"},
		{answering(200, `{"access_token":"x","id_token":"hunter2"}`), errcode.Unauthenticated, "ID token is refused"},
	} {
		lab.tokens.Store(&test.answer)
		flow, asked := lab.begin()
		_, err := lab.access.FinishSSO(t.Context(), flow, Arrival{State: asked.Get("state"), Code: "hunter2"})
		told := fmt.Sprint(err, lab.log.String())
		if !errors.Is(err, test.code) || !strings.Contains(told, test.want) || strings.Contains(told, "hunter2") {
			t.Errorf("got %s, want %d with %q", told, test.code, test.want)
		}
	}
}

func TestASessionFromAProviderFollowsTheAccessFile(t *testing.T) {
	lab := newSSOLab(t)
	sessions, _ := newSessions(t)
	tokens := map[string]string{}
	for _, subject := range []string{"a-1", "b-2"} {
		session, err := lab.signIn("a", "a-1", subject)
		if err == nil {
			tokens[subject], err = sessions.Start(t.Context(), session)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	// want is who the session then is, and whether they may write. It is empty if the session has ended.
	for _, test := range []struct{ subject, piece, replacement, want string }{
		{"a-1", "", "", "ann true"},
		{"b-2", "", "", "token:b-2 true"},
		{"a-1", "allow: [write]", "allow: [read]", "ann false"},
		{"b-2", "certificate: robot", "token: b-2", "robot true"},
		{"a-1", "{name: ann, token: a-1}, ", "", ""},
		{"a-1", "name: ann", "name: root", ""},
		{"b-2", "org: acme", "org: other", ""},
		{"b-2", "audience: api", "audience: api\n  userClaim: email", ""},
		{"b-2", "  signIn:", "  #", ""},
		{"b-2", "issuer: http", "issuer: https", ""},
	} {
		access := mustParse(t, strings.Replace(lab.text, test.piece, test.replacement, 1))
		got := ""
		if caller, _, err := sessions.Resume(t.Context(), access, tokens[test.subject]); err == nil {
			got = fmt.Sprintf("%s %t", caller.Name, caller.Allows(registry.Write, "pay"))
		}
		if got != test.want {
			t.Errorf("%+v gives %q", test, got)
		}
	}
}

func FuzzDecodeFlow(f *testing.F) {
	f.Add("https%3A%2F%2Fa|s|n|v")
	f.Add("%|||")
	f.Fuzz(func(t *testing.T, text string) {
		flow := DecodeFlow(text)
		if flow.issuer != "" && (flow.state == "" || flow.nonce == "" || DecodeFlow(flow.Encode()) != flow) {
			t.Errorf("%q gives %+v", text, flow)
		}
	})
}
