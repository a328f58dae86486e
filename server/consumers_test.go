package server

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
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
