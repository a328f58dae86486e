package server

import (
	"bytes"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const basicChallenge = `Basic realm="Schema registry", charset="UTF-8"`

// tab sends requests as the page does, with the cookie that it was last given.
type tab struct {
	t       *testing.T
	server  *Server
	address string
	cookie  *http.Cookie
}

// send makes a request with further headers, which replace the usual ones.
func (b *tab) send(line string, header http.Header) *httptest.ResponseRecorder {
	request := caller{}.newRequest(line)
	request.Header.Set("X-Registry-Page", b.address)
	request.Header.Set("Sec-Fetch-Site", "same-origin")
	if b.cookie != nil {
		request.AddCookie(b.cookie)
	}
	maps.Copy(request.Header, header)
	answer := httptest.NewRecorder()
	b.server.ServeHTTP(answer, request)
	for _, cookie := range answer.Result().Cookies() {
		b.cookie = cookie
	}
	return answer
}

func (b *tab) expect(line string, header http.Header, status int, part string) {
	b.t.Helper()
	if answer := b.send(line, header); answer.Code != status || !strings.Contains(answer.Body.String(), part) {
		b.t.Errorf("%s %v: %d %s, want %d with %s", line, header, answer.Code, answer.Body, status, part)
	}
}

func loginOf(user string) http.Header { return caller{user: user}.newRequest("GET /").Header }

func signedIn(t *testing.T, s *Server, address, user string) *tab {
	t.Helper()
	b := &tab{t: t, server: s, address: address}
	b.expect("POST /ext/v1/session", loginOf(user), http.StatusOK, `"name":"`+user+`"`)
	return b
}

func startWithAnnAndBob(t *testing.T, c Config) *Server {
	c.AccessFile = accessFile(t, map[string]string{"ann": `admin ":*:*"`, "bob": `read "*"`})
	return start(t, c)
}

func TestSessionCookiesFitThePagesAddress(t *testing.T) {
	s := startWithAnnAndBob(t, Config{})
	names := map[string]bool{}
	for _, want := range []struct {
		address, prefix, path string
		secure                bool
	}{
		{"http://localhost:8081/", "registry-", "/", false},
		{"http://localhost:8082/", "registry-", "/", false},
		{"https://example.com/", "__Host-", "/", true},
		{"https://example.com/a%20b/", "__Secure-", "/a%20b/", true},
	} {
		got := signedIn(t, s, want.address, "ann").cookie
		guarded := got.HttpOnly && got.SameSite == http.SameSiteStrictMode && got.MaxAge == 12*60*60
		if !guarded || !strings.HasPrefix(got.Name, want.prefix) || got.Path != want.path || got.Secure != want.secure || names[got.Name] {
			t.Errorf("%s gets %v", want.address, got)
		}
		names[got.Name] = true
	}
}

func TestACookieCountsOnlyFromThePage(t *testing.T) {
	cors := CORS{Origins: []string{"https://other.example"}, Methods: []string{"*"}, Headers: []string{"*"}}
	s := startWithAnnAndBob(t, Config{Network: &Network{CORS: cors}})
	page := signedIn(t, s, "https://example.com/", "ann")
	json := []string{"application/json"}
	for _, header := range []http.Header{
		{"X-Registry-Page": nil},
		{"X-Registry-Page": {"true"}},
		{"Sec-Fetch-Site": {"same-site"}, "Origin": {"https://other.example"}, "Content-Type": json},
		{"Sec-Fetch-Site": nil, "Origin": {"https://other.example"}, "Content-Type": json},
	} {
		for _, line := range []string{"GET /subjects", "PUT /config {}", "GET /ext/v1/session", "DELETE /ext/v1/session"} {
			page.expect(line, header, http.StatusUnauthorized, "needs a login")
		}
		maps.Copy(header, loginOf("bob"))
		page.expect("POST /ext/v1/session", header, http.StatusBadRequest, "Only the registry's own page")
	}
	page.expect("DELETE /ext/v1/session", http.Header{"Sec-Fetch-Site": {"cross-site"}}, http.StatusForbidden, "another origin")
	page.expect("PUT /config {}", nil, http.StatusOK, "")
	if got := page.send("GET /subjects", nil).Header().Get("Cache-Control"); got != "no-store" {
		t.Errorf("an answer to the page has Cache-Control %q", got)
	}
}

func TestClientsGetTheChallengeAndNoCookie(t *testing.T) {
	s := startWithAnnAndBob(t, Config{})
	for _, line := range []string{"GET /", "GET /ui/", "GET /subjects", "GET /ext/v1/session", "POST /ext/v1/session"} {
		for user, challenge := range map[string]string{"": basicChallenge, "nobody": basicChallenge, "ann": ""} {
			answer := httptest.NewRecorder()
			s.ServeHTTP(answer, caller{user: user}.newRequest(line))
			if got := answer.Header(); got.Get("WWW-Authenticate") != challenge || got["Set-Cookie"] != nil {
				t.Errorf("%s as %q has the headers %v", line, user, got)
			}
		}
	}
}

func TestThePageOpensOnlyItsOwnRoutesWithoutALogin(t *testing.T) {
	s := startWithAnnAndBob(t, Config{})
	page := &tab{t: t, server: s, address: "http://example.com/"}
	for _, r := range s.router.Routes() {
		if r.IsPublic || strings.HasPrefix(r.Path, "/ui") || strings.HasPrefix(r.Path, "/ext/v1/session") {
			continue
		}
		answer := page.send(r.Method+" "+tourParameters.Replace(r.Path), nil)
		if answer.Code != http.StatusUnauthorized || answer.Header().Get("WWW-Authenticate") == basicChallenge {
			t.Errorf("%s %s: %d %v", r.Method, r.Path, answer.Code, answer.Header())
		}
	}
	page.expect("GET /ext/v1/session", nil, http.StatusOK, `{"passwords":true,"providers":[]}`)
	page.expect("POST /ext/v1/session", nil, http.StatusUnauthorized, "did not arrive")
	page.expect("POST /ext/v1/session/sso?iss=http://a", nil, http.StatusBadRequest, "offers no single sign-on")
	page.expect("POST /ext/v1/session/sso/finish?code=c", nil, http.StatusUnauthorized, "Sign in again")
}

func TestSwitchingAndSigningOutEndTheOldCookie(t *testing.T) {
	page := signedIn(t, startWithAnnAndBob(t, Config{}), "http://example.com/", "ann")
	asAnn := *page
	page.expect("POST /ext/v1/session", loginOf("nobody"), http.StatusUnauthorized, "is wrong")
	page.expect("GET /ext/v1/whoami", loginOf("bob"), http.StatusOK, `"ann"`) // A session comes before a header.
	page.expect("POST /ext/v1/session", loginOf("bob"), http.StatusOK, `"bob"`)
	asAnn.expect("GET /subjects", nil, http.StatusUnauthorized, "has ended")
	page.expect("GET /subjects", http.Header{"X-Registry-User": {"ann"}}, http.StatusUnauthorized, "now logged in as")
	page.expect("GET /subjects", http.Header{"X-Registry-User": {"b%6Fb"}}, http.StatusOK, "[]")
	asBob := *page
	page.expect("DELETE /ext/v1/session", nil, http.StatusNoContent, "")
	asBob.expect("GET /subjects", nil, http.StatusUnauthorized, "has ended")
}

func TestASessionOutlastsARestartAndLeavesNoSecret(t *testing.T) {
	var log bytes.Buffer
	s := startWithAnnAndBob(t, Config{Logger: slog.New(slog.NewTextHandler(&log, nil)), AccessLog: true})
	page := signedIn(t, s, "http://example.com/", "ann")
	page.expect(registering("orders", `"int"`), nil, http.StatusOK, `"id":1`)
	page.expect("GET /ext/v1/changes", nil, http.StatusOK, `"actor":"ann"`)
	s.Close()

	_, secret, _ := strings.Cut(page.cookie.Value, ".")
	if !strings.Contains(log.String(), `msg="signed in" user=ann`) || strings.Contains(log.String(), secret) {
		t.Errorf("the log should have the sign-in and not its secret: %s", &log)
	}
	for _, name := range []string{"registry.db", "observations.db"} {
		content, err := os.ReadFile(filepath.Join(s.config.DataDir, name))
		if err != nil || bytes.Contains(content, []byte(secret)) {
			t.Errorf("%s holds the session's secret, or cannot be read: %v", name, err)
		}
	}

	page.server = start(t, Config{DataDir: s.config.DataDir, AccessFile: s.config.AccessFile})
	page.expect("GET /subjects", nil, http.StatusOK, `["orders"]`)
	if err := os.WriteFile(s.config.AccessFile, []byte(accessText(map[string]string{"ann": "read other"})), 0o600); err != nil {
		t.Fatal(err)
	}
	page.server.Reload()
	page.expect("GET /subjects", nil, http.StatusOK, "[]")
}
