package server

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
)

func TestCachedAnswersAnnounceASunset(t *testing.T) {
	s := start(t, Config{})
	anyone := caller{t, s, ""}
	expect := func(path, sunset string) {
		t.Helper()
		for range 2 { // The second answer comes from the cache.
			answer := httptest.NewRecorder()
			s.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, path, nil))
			deprecated := strings.HasPrefix(answer.Header().Get("Deprecation"), "@")
			if answer.Header().Get("Sunset") != sunset || deprecated != (sunset != "") {
				t.Errorf("%s has the headers %v, want the sunset %q", path, answer.Header(), sunset)
			}
		}
	}
	const early, late = "Thu, 01 Jan 2099 00:00:00 GMT", "Fri, 01 Jan 2100 00:00:00 GMT"
	anyone.must("POST /subjects/s/versions "+schemaBody(`"int"`), "POST /subjects/s/versions "+schemaBody(`"long"`))
	expect("/schemas/ids/1", "")
	anyone.must(`PUT /ext/v1/subjects/s/deprecation?version=1 {"sunset":"2099-01-01"}`)
	expect("/schemas/ids/1", early)
	expect("/subjects/s/versions/latest", "")
	anyone.must(`PUT /ext/v1/subjects/s/deprecation {"sunset":"2100-01-01"}`)
	expect("/subjects/s/versions/1", early)
	expect("/subjects/s/versions", late)
	anyone.must("DELETE /ext/v1/subjects/s/deprecation?version=1")
	expect("/schemas/ids/1", late)
}

func TestADeclarationIsItsOwners(t *testing.T) {
	s := start(t, Config{AccessFile: accessFile(t, map[string]string{"root": `admin "*"`, "ann": `read "s"`, "bob": `read "s"`})})
	root, ann, bob := caller{t, s, "root"}, caller{t, s, "ann"}, caller{t, s, "bob"}
	const path = "/ext/v1/subjects/s/consumers/app"
	root.must("POST /subjects/s/versions " + schemaBody(`"int"`))
	ann.must("PUT " + path + ` {"version":1}`)
	for _, line := range []string{"PUT " + path + ` {"version":1,"contact":"b"}`, "DELETE " + path, "POST /ext/v1/changes/2/undo"} {
		bob.expect(line, http.StatusForbidden, "belongs to")
	}
	ann.expect("PUT /ext/v1/subjects/s/deprecation {}", http.StatusForbidden, "write")
	root.expect("PUT "+path+` {"version":1,"contact":"r"}`, http.StatusOK, `"owner":"ann"`)
	for i := range 9 {
		ann.must("PUT " + path + strconv.Itoa(i) + ` {"version":1}`)
	}
	ann.expect("PUT "+path+`x {"version":1}`, http.StatusUnprocessableEntity, "the most consumers")
}

func TestAFloorProtectsDeclaredConsumers(t *testing.T) {
	s := start(t, Config{AccessFile: accessFile(t, map[string]string{"root": `admin "*"`, "team": `admin "s"`})})
	caller{t, s, "root"}.must(
		"POST /subjects/s/versions "+schemaBody(`"int"`),
		`PUT /ext/v1/subjects/s/consumers/app {"version":1}`,
		`PUT /ext/v1/policies/* {"refuse":[],"floor":{"refuse":["consumer-cannot-read"]}}`,
	)
	caller{t, s, "team"}.expect("POST /subjects/s/versions?force=true "+schemaBody(`"long"`), http.StatusForbidden, "floor")
}

// orderVersions gives three schemas, each of which can read the one before it. The last cannot read the first.
func orderVersions() (first, second, third string) {
	withFields := func(fields string) string { return `{"type":"record","name":"Order","fields":[` + fields + `]}` }
	return withFields(""), withFields(`{"name":"id","type":"int","default":0}`), withFields(`{"name":"id","type":"int"}`)
}

func TestNothingPassesForUnusedWhileClientsWereNotWatched(t *testing.T) {
	first, second, third := orderVersions()
	config := Config{DataDir: t.TempDir(), NoUsage: true}
	s := start(t, config)
	c := caller{t: t, server: s}
	c.must(
		registering("s", first),
		registering("s", second),
		"GET /schemas/ids/1",
		`PUT /ext/v1/policies/s {"refuse":["produced-version-unreadable","version-in-use","use-not-checked"]}`,
	)
	c.expect(registering("s", third), http.StatusConflict, "may still be in use: the registry keeps no usage.")
	c.expect("DELETE /subjects/s/versions/1", errcode.InUse.Status(), "may be in use: the registry keeps no usage, and no topic")

	s.Close()
	c.server = start(t, Config{DataDir: config.DataDir})
	c.expect(registering("s", third), http.StatusConflict, "its clients have been watched only since")
}

func TestAJobThatHasMovedOnProducesNoOldVersion(t *testing.T) {
	first, second, third := orderVersions()
	s := start(t, Config{})
	warningsAfter := func(subject, firstUser, secondUser string) []string {
		caller{t, s, firstUser}.must(registering(subject, first))
		caller{t, s, secondUser}.must(registering(subject, second))
		request := caller{t: t, server: s}.newRequest(registering(subject, third))
		request.Header.Set(api.CheckUseHeader, "true")
		response := httptest.NewRecorder()
		s.ServeHTTP(response, request)
		return response.Header().Values(api.WarningHeader)
	}
	if got := warningsAfter("one-job", "ci", "ci"); len(got) > 0 {
		t.Errorf("a job that has registered both versions got %q", got)
	}
	if got := warningsAfter("two-services", "till", "web"); len(got) != 1 || !strings.Contains(got[0], "still produced by till") {
		t.Errorf("two services got %q, want a warning about the first", got)
	}
	if got := warningsAfter("one-address", "", ""); len(got) != 1 {
		t.Errorf("an address, which services may share, got %q, want a warning", got)
	}
}
