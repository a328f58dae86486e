package server

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"
	"time"
)

// hammer repeats requests from several goroutines until the test ends, so that
// the cache is being filled while the state changes.
func hammer(t *testing.T, c caller, lines ...string) {
	var busy sync.WaitGroup
	for _, line := range lines {
		busy.Go(func() {
			for t.Context().Err() == nil {
				c.do(line)
				time.Sleep(20 * time.Microsecond)
			}
		})
	}
	t.Cleanup(busy.Wait)
}

func TestConcurrentReadsNeverOutliveAChange(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	const latest, list, aliased = "GET /subjects/s/versions/latest", "GET /subjects", "GET /subjects/alias/versions/latest"
	lookup, register := "POST /subjects/s "+schemaBody(`"int"`), "POST /subjects/s/versions "+schemaBody(`"int"`)
	hammer(t, c, latest, latest, list, aliased, lookup, lookup)
	for round := 1; round <= 100; round++ {
		c.expect(register, http.StatusOK, fmt.Sprintf(`{"version":%d,`, round))
		c.expect(latest, http.StatusOK, fmt.Sprintf(`"version":%d,`, round))
		c.expect(list, http.StatusOK, `["s"]`)
		c.must(`PUT /config/alias {"alias":"s"}`, aliased, lookup, register, "DELETE /config/alias")
		c.expect(aliased, http.StatusNotFound, "40401")
		c.must("DELETE /subjects/s")
		c.expect(latest, http.StatusNotFound, "40401")
		c.expect(lookup, http.StatusNotFound, "40401")
		c.expect(list, http.StatusOK, `[]`)
	}
}

func TestConcurrentRefusalsNeverOutliveAChange(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	const latest, byID = "GET /subjects/s/versions/latest", "GET /schemas/ids/2"
	lookup := "POST /subjects/s " + schemaBody(`"string"`)
	// It names a version that is never the next, so it writes nothing even if it is compatible.
	attempt := registering("s", `"boolean"`, `"version":9999`)
	c.must(registering("s", `"int"`))
	hammer(t, c, latest, byID, lookup, lookup, attempt, attempt)
	c.expect(byID, http.StatusNotFound, "40403")
	for round := range 50 {
		c.expect(attempt, http.StatusConflict, "40901")
		c.expect(lookup, http.StatusNotFound, "40403")
		c.must(`PUT /config {"compatibility":"NONE"}`)
		c.expect(attempt, http.StatusUnprocessableEntity, "The next version")
		c.must(registering("s", `"string"`), lookup)
		c.expect(fmt.Sprint("GET /schemas/ids/", 2+round), http.StatusOK, "string")
		c.must("DELETE /subjects/s/versions/2", "DELETE /subjects/s/versions/2?permanent=true", "DELETE /config")
		c.expect(byID, http.StatusNotFound, "40403")
		c.expect(latest, http.StatusOK, `"version":1,`)
	}
}

func TestAnswersAndRefusalsOutliveWritesElsewhere(t *testing.T) {
	c := caller{t: t, server: start(t, Config{})}
	c.must(registering("s", `"int"`), registering("other", avroRecord()))
	statuses := map[string]int{
		"GET /subjects":                              http.StatusOK,
		"GET /schemas/ids/1":                         http.StatusOK,
		"GET /schemas/ids/1?subject=unknown":         http.StatusOK,
		"GET /subjects/s/versions/latest":            http.StatusOK,
		"GET /subjects/unknown/versions/latest":      http.StatusNotFound,
		"POST /subjects/s " + schemaBody(`"int"`):    http.StatusOK,
		"POST /subjects/s " + schemaBody(`"string"`): http.StatusNotFound,
		registering("s", `"int"`):                    http.StatusOK,
		registering("s", `"string"`):                 http.StatusConflict,
	}
	const rounds = 4
	for round := range rounds {
		for line, status := range statuses {
			c.expect(line, status, "")
		}
		c.must(registering("other", avroRecord(fmt.Sprintf(`{"name":"f%d","type":"int","default":0}`, round))))
		c.must(`PUT /config/other {"compatibility":"FULL"}`, "DELETE /config/other")
	}
	if hits, want := cacheHits(c), (rounds-1)*len(statuses); hits != want {
		t.Errorf("%d answers came from the cache, want %d", hits, want)
	}
	c.expect("GET /ext/v1/subjects/s/refusals", http.StatusOK, fmt.Sprintf(`"count":%d,`, rounds))
	c.expect("GET /metrics", http.StatusOK, fmt.Sprintf(`registry_refusals_total{code="40901"} %d`+"\n", rounds))
}

func TestConcurrentReadsNeverOutliveAGrant(t *testing.T) {
	t.Parallel()
	path := accessFile(t, map[string]string{"u": `write "s"`})
	c := caller{t, start(t, Config{AccessFile: path}), "u"}
	lines := []string{"POST /subjects/s/versions " + schemaBody(`"int"`), "GET /schemas/ids/1", "GET /subjects/s/versions/latest"}
	c.must(lines...)
	// These refusals quote a stored schema.
	lines = append(lines, registering("s", `"string"`), "POST /subjects/s "+schemaBody(`"string"`))
	c.expect(lines[3], http.StatusConflict, "oldSchema")
	c.expect(lines[4], http.StatusNotFound, "nearest")
	hammer(t, c, lines...)
	if err := os.WriteFile(path, []byte(accessText(map[string]string{"u": `write "other"`})), 0o600); err != nil {
		t.Fatal(err)
	}
	// The config route is never cached, so it shows when the file has been reloaded.
	for status := 0; status != http.StatusForbidden; status, _ = c.do("GET /config/s") {
		time.Sleep(10 * time.Millisecond)
	}
	for range 100 {
		for _, line := range lines {
			c.expect(line, http.StatusForbidden, "40301")
		}
	}
}

// BenchmarkCachedRead fetches a schema by id, as a serializer does.
func BenchmarkCachedRead(b *testing.B) {
	for name, accept := range map[string]string{"plain": "*/*", "java": "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2"} {
		b.Run(name, func(b *testing.B) {
			c := caller{t: b, server: start(b, Config{})}
			c.must(registering("s", `"int"`))
			request := c.newRequest("GET /schemas/ids/1?fetchMaxId=false")
			request.Header.Set("Accept", accept)
			response := &httptest.ResponseRecorder{} // Without a Body, it keeps nothing.
			b.ReportAllocs()
			for b.Loop() {
				c.server.ServeHTTP(response, request)
			}
		})
	}
}
