package conformance_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

func basic(user, secret string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+secret))
}

// expectStatus asks for a subject's config, which needs read on that subject.
func expectStatus(t *testing.T, registry *harness.Registry, authorization, subject string, want int) {
	t.Helper()
	client := harness.Client{URL: registry.URL, Header: http.Header{"Authorization": {authorization}}}
	answer, err := client.Send(http.MethodGet, "/config/"+subject+"?defaultToGlobal=true", nil)
	if err != nil || answer.Status != want {
		t.Errorf("%.20s… on %s: %v %v, want %d", authorization, subject, answer, err, want)
	}
}

func TestAccessFileIsReloaded(t *testing.T) {
	t.Parallel()
	const password = "correct horse"
	hash := harness.Command(t, "credentials", "ann", "--password-stdin")
	hash.Stdin = strings.NewReader(password + "\r\n")
	ann, err := hash.Output()
	if err != nil {
		t.Fatal(err)
	}
	ci, key := harness.Credentials(t, "ci")
	file := func(subjects string) string {
		return fmt.Sprintf("users:\n%s%sgrants:\n  - {users: [ann, ci], allow: [read], subjects: [%q]}\n", ann, ci, subjects)
	}
	path := harness.WriteFile(t, "access.yaml", file("a*"))
	registry := harness.Start(t, "--access-file", path, "--log-level", "debug")
	for _, login := range []string{basic("ann", password), basic("ci", key)} {
		expectStatus(t, registry, login, "a", http.StatusOK)
		expectStatus(t, registry, login, "b", http.StatusForbidden)
	}
	for _, login := range []string{"", basic("ann", key), basic("ci", password), basic("ci", ""), basic("", ""), "Basic !", "Bearer " + key} {
		expectStatus(t, registry, login, "a", http.StatusUnauthorized)
	}

	registry.AwaitLog(`msg="login refused" method=basic user=ann`)

	harness.WriteFile(t, path, strings.Replace(file("b*"), "grants", "grnats", 1))
	registry.AwaitLog("grnats")
	expectStatus(t, registry, basic("ann", password), "a", http.StatusOK)
	if result := harness.Run(t, "serve", "--listen", "127.0.0.1:0", "--data", t.TempDir(), "--access-file", path); result.Code == 0 || !strings.Contains(result.Stderr, "line 6") {
		t.Errorf("starting on a bad file: %+v", result)
	}

	harness.WriteFile(t, path, file("b*"))
	registry.AwaitLog("reloaded")
	expectStatus(t, registry, basic("ann", password), "a", http.StatusForbidden)
	expectStatus(t, registry, basic("ann", password), "b", http.StatusOK)
	if log := registry.Log(); strings.Contains(log, key) || strings.Contains(log, password) || strings.Contains(log, "Basic ") {
		t.Errorf("a secret is in the log:\n%s", log)
	}
}

func TestBearerTokens(t *testing.T) {
	t.Parallel()
	issuer, stranger := harness.StartIssuer(t), harness.StartIssuer(t)
	ci, _ := harness.Credentials(t, "ci")
	registry := harness.Start(t, "--access-file", harness.WriteFile(t, "access.yaml", fmt.Sprintf(`
oidc: {issuer: %q, audience: %s}
users:
%s  - {name: ann, token: u-17}
grants:
  - {groups: [payments], allow: [read], subjects: [pay]}
  - {users: [ann, ci], allow: [read], subjects: [own]}
`, issuer.URL, harness.Audience, ci)))
	bearer := func(claims harness.Claims) string { return "Bearer " + issuer.Sign(claims) }

	good := issuer.Claims("u-1", "other", "payments")
	expectStatus(t, registry, bearer(good), "pay", http.StatusOK)
	expectStatus(t, registry, bearer(good), "own", http.StatusForbidden)
	expectStatus(t, registry, bearer(issuer.Claims("u-17")), "own", http.StatusOK)
	expectStatus(t, registry, bearer(issuer.Claims("ci")), "own", http.StatusForbidden)

	expired, misdirected, foreign := good, good, good
	expired.Expiry, misdirected.Audience, foreign.Issuer = 1, "another", stranger.URL
	unsigned := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + strings.Split(issuer.Sign(good), ".")[1] + "."
	for _, login := range []string{bearer(expired), bearer(misdirected), bearer(foreign), "Bearer " + stranger.Sign(good), "Bearer " + unsigned, "Bearer"} {
		expectStatus(t, registry, login, "pay", http.StatusUnauthorized)
	}
}

func TestAnIssuersOutage(t *testing.T) {
	t.Parallel()
	issuer := harness.StartIssuer(t)
	registry := harness.Start(t, "--access-file", harness.WriteFile(t, "access.yaml", fmt.Sprintf(`
oidc: {issuer: %q, jwksUrl: %q, audience: %s, groupsClaim: scope}
grants: [{groups: [payments], allow: [read], subjects: [pay]}]
`, issuer.URL, issuer.URL+"/keys", harness.Audience)))
	claims := issuer.Claims("u-1")
	claims.Scope = "openid payments"
	token := "Bearer " + issuer.Sign(claims)

	issuer.Down.Store(true)
	expectStatus(t, registry, token, "pay", http.StatusServiceUnavailable)
	registry.AwaitLog("502 Bad Gateway")
	issuer.Down.Store(false)
	expectStatus(t, registry, token, "pay", http.StatusOK)

	issuer.Down.Store(true)
	registry.Signal(syscall.SIGHUP)
	registry.AwaitLog("reloaded")
	expectStatus(t, registry, token, "pay", http.StatusOK)
}

func TestHangUpReloadsAndGoesOn(t *testing.T) {
	t.Parallel()
	pem := harness.WriteFile(t, "server.pem", selfSigned(t, "server"))
	secure := harness.Start(t, "--tls-cert", pem, "--tls-key", pem)
	secure.Signal(syscall.SIGHUP)
	secure.AwaitLog("reloaded")
	secure.Stop()

	open := harness.Start(t)
	open.Signal(syscall.SIGHUP)
	open.AwaitLog("SIGHUP")
	open.Call(t, http.MethodGet, "/subjects", nil, nil)
}

func TestAPageCannotRebindItsNameToAnOpenRegistry(t *testing.T) {
	t.Parallel()
	expect := func(registry *harness.Registry, host, agent string, want int) {
		t.Helper()
		request, _ := http.NewRequest(http.MethodGet, registry.URL+"/subjects", nil)
		request.Host = host
		request.Header.Set("User-Agent", agent)
		answer, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer answer.Body.Close()
		if answer.StatusCode != want {
			t.Errorf("%s at %s gets %d, want %d", agent, host, answer.StatusCode, want)
		}
	}
	registry := harness.Start(t)
	expect(registry, "page.test:8081", "Mozilla/5.0", http.StatusForbidden)
	expect(registry, "schema-registry:8081", "Java/21", http.StatusOK)
	registry = harness.Start(t, "--allowed-hosts", "registry.example.com,schema-registry")
	expect(registry, "schema-registry:8081", "Mozilla/5.0", http.StatusOK)
}

func TestACertificateWithoutACommonNameLogsIn(t *testing.T) {
	t.Parallel()
	server := harness.WriteFile(t, "server.pem", selfSigned(t, "server"))
	client := harness.WriteFile(t, "client.pem", selfSigned(t, ""))
	access := harness.WriteFile(t, "access.yaml", `users: [{name: robot, certificate: "IP:127.0.0.1"}]`)
	registry := harness.Start(t, "--tls-cert", server, "--tls-key", server, "--tls-client-ca", client, "--access-file", access)
	if result := harness.Run(t, "subjects", "--url", registry.URL, "--ca-cert", server, "--client-cert", client); result.Code != 0 {
		t.Errorf("got %+v", result)
	}
}
