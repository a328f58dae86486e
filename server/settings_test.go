package server

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
)

func TestTheDefaultLevelLiesUnderStoredConfigs(t *testing.T) {
	dir := t.TempDir()
	s := start(t, Config{DataDir: dir, DefaultLevel: "full"})
	c := caller{t: t, server: s}
	const full = `"compatibilityLevel":"FULL"`
	for _, path := range []string{"/config", "/config/:.__GLOBAL:", "/config/s?defaultToGlobal=true", "/config/:.eu:s?defaultToGlobal=true"} {
		c.expect("GET "+path, http.StatusOK, full)
	}
	c.expect("GET /config/s", http.StatusNotFound, "40408")
	c.expect("DELETE /config", http.StatusOK, full)

	// BACKWARD lets an int become a long, and FULL does not.
	widen := "POST /subjects/s/versions " + schemaBody(`"long"`)
	c.must("POST /subjects/s/versions " + schemaBody(`"int"`))
	c.expect(widen, http.StatusConflict, "FULL")
	c.must(`PUT /config/s {"normalize":true}`)
	c.expect("GET /config/s", http.StatusOK, full)
	c.expect("POST /compatibility/subjects/s/versions "+schemaBody(`"long"`), http.StatusOK, `"is_compatible":false`)
	c.expect("DELETE /config/s", http.StatusOK, full)
	c.must(`PUT /config {"compatibility":"BACKWARD"}`, widen, "DELETE /config")
	c.expect("GET /config", http.StatusOK, full)

	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	c.server = start(t, Config{DataDir: dir})
	c.expect("GET /config", http.StatusOK, `"compatibilityLevel":"BACKWARD"`)
}

func TestImmutableModesAndEmptySubjects(t *testing.T) {
	c := caller{t: t, server: start(t, Config{ImmutableModes: true, RejectEmptySubjects: true})}
	for _, line := range []string{`PUT /mode {"mode":"IMPORT"}`, `PUT /mode/s {"mode":null}`, "DELETE /mode", "DELETE /mode/s"} {
		c.expect(line, http.StatusUnprocessableEntity, "42205")
	}
	c.expect("GET /mode", http.StatusOK, "READWRITE")
	c.expect("POST /subjects/:.eu:/versions "+schemaBody(`"int"`), http.StatusUnprocessableEntity, "42208")
	c.must("POST /subjects/:.eu:s/versions "+schemaBody(`"int"`), `PUT /config/:.eu: {"compatibility":"NONE"}`)
}

func TestCORS(t *testing.T) {
	const page = "http://localhost:8000"
	named := start(t, Config{Network: &Network{CORS: CORS{Origins: []string{" http://LOCALHOST:*/"}, Methods: []string{"get", " POST"}}}})
	anyOrigin := start(t, Config{Network: &Network{CORS: CORS{Origins: []string{"*"}, Methods: []string{"*"}}}})
	none := start(t, Config{})
	register := "POST /subjects/s/versions " + schemaBody(`"int"`)
	for _, test := range []struct {
		name                      string
		server                    *Server
		origin, line, contentType string
		status                    int
		allowOrigin, credentials  string
	}{
		{name: "off", server: none, origin: page, line: "GET /subjects", status: 200},
		{name: "read", server: named, origin: page, line: "GET /subjects", status: 200, allowOrigin: page, credentials: "true"},
		{name: "error", server: anyOrigin, origin: page, line: "GET /schemas/ids/9", status: 404, allowOrigin: "*"},
		{name: "preflight", server: anyOrigin, origin: page, line: "OPTIONS /config", status: 204, allowOrigin: "*"},
		{name: "preflight of another method", server: named, origin: page, line: "OPTIONS /config", status: 204},
		{name: "write", server: anyOrigin, origin: page, line: register, contentType: "application/json", status: 200, allowOrigin: "*"},
		{name: "form", server: anyOrigin, origin: page, line: register, contentType: "text/plain; a=json", status: 403, allowOrigin: "*"},
		{name: "another method", server: named, origin: page, line: "DELETE /config", status: 403},
		{name: "another origin", server: named, origin: "http://example.org", line: register, contentType: "application/json", status: 403},
	} {
		t.Run(test.name, func(t *testing.T) {
			request := caller{}.newRequest(test.line)
			request.Header.Set("Origin", test.origin)
			request.Header.Set("Sec-Fetch-Site", "cross-site")
			request.Header.Set("Content-Type", test.contentType)
			request.Header.Set("Access-Control-Request-Method", "PUT")
			request.Header.Set("Access-Control-Request-Headers", "authorization,content-type")
			answer := httptest.NewRecorder()
			test.server.ServeHTTP(answer, request)
			header := answer.Header()
			if answer.Code != test.status || header.Get("Access-Control-Allow-Origin") != test.allowOrigin ||
				header.Get("Access-Control-Allow-Credentials") != test.credentials {
				t.Errorf("got %d %v %s, want %+v", answer.Code, header, answer.Body, test)
			}
		})
	}
}

func TestResponseHeadersAreOnEveryAnswer(t *testing.T) {
	s := start(t, Config{Network: &Network{ResponseHeaders: http.Header{"x-team": {"a", "b"}}}})
	for _, line := range []string{"GET /subjects", "GET /subjects", "GET /nowhere", "GET /ui/"} {
		answer := httptest.NewRecorder()
		s.ServeHTTP(answer, caller{}.newRequest(line))
		if got := answer.Header()["X-Team"]; !slices.Equal(got, []string{"a", "b"}) {
			t.Errorf("%s has X-Team %q", line, got)
		}
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for want, config := range map[string]Config{
		"not a compatibility level": {DefaultLevel: "STRICT"},
		"is no origin":              {Network: &Network{CORS: CORS{Origins: []string{"ui.example.com"}}}},
		"is no method":              {Network: &Network{CORS: CORS{Origins: []string{"*"}, Methods: []string{"GET POST"}}}},
		"is malformed":              {Network: &Network{ResponseHeaders: http.Header{"X-Team": {"a\r\nb"}}}},
		"differs from answer":       {Network: &Network{ResponseHeaders: http.Header{"content-length": {"1"}}}},
	} {
		config.DataDir = t.TempDir()
		if _, err := New(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
