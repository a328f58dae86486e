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

func TestConcurrentReadsNeverOutliveAGrant(t *testing.T) {
	t.Parallel()
	path := accessFile(t, map[string]string{"u": `write "s"`})
	c := caller{t, start(t, Config{AccessFile: path}), "u"}
	lines := []string{"POST /subjects/s/versions " + schemaBody(`"int"`), "GET /schemas/ids/1", "GET /subjects/s/versions/latest"}
	c.must(lines...)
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
