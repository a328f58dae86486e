package server

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/server/internal/transport"
)

// cacheUsers is an administrator, and a user who may read some of the subjects.
var cacheUsers = map[string]string{"root": `admin "*", ":.eu:*", ":.__GLOBAL:*"`, "reader": `read "a", ":.eu:*"`}

func TestCachedAnswersEqualUncachedOnes(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			s := start(t, Config{AccessFile: accessFile(t, cacheUsers)})
			compareAfterRandomChanges(t, seed, s, s)
		})
	}
}

// compareAfterRandomChanges makes changes on one node, and after each compares what
// another answers with and without its cache. The two may be the same.
func compareAfterRandomChanges(t *testing.T, seed uint64, writer, reader *Server) {
	w := &walk{t: t, server: writer, random: rand.New(rand.NewPCG(seed, 18))}
	probes := cacheProbes(t, reader)
	asked := 0
	for step := range 150 {
		change := w.changeForCache()
		caller{t, writer, "root"}.do(change)
		for _, p := range probes {
			// Some answers go unasked for several changes.
			if w.random.IntN(3) == 0 {
				continue
			}
			asked++
			status, body := p.do(p.line)
			before, _ := reader.store.Revision(t.Context())
			wantStatus, wantBody := p.uncached()
			if after, _ := reader.store.Revision(t.Context()); after != before {
				t.Fatalf("step %d, after %s: %s was answered with %s and not written", step, change, p.line, body)
			}
			if status != wantStatus || body != wantBody {
				t.Fatalf("step %d, after %s: %s gets for %s\n%d %s, and without the cache\n%d %s",
					step, change, p.user, p.line, status, body, wantStatus, wantBody)
			}
		}
	}
	if hits := cacheHits(caller{t, reader, "root"}); hits < asked/2 {
		t.Errorf("only %d of %d answers came from the cache", hits, asked)
	}
}

// changeForCache adds aliases, wide settings, policies and undo to the walk's operations.
func (w *walk) changeForCache() string {
	if w.random.IntN(3) > 0 {
		return w.operation()
	}
	subject := w.pick(walkSubjects...)
	revision, _ := w.server.store.Revision(w.t.Context())
	return w.pick(
		`PUT /config/d {"alias":"`+subject+`"}`,
		"DELETE /config/"+w.pick("d", subject),
		`PUT /config {"compatibility":"`+w.pick("NONE", "FULL")+`"}`,
		`PUT /config/:.__GLOBAL: {"normalize":`+w.pick("true", "false")+`}`,
		"PUT /ext/v1/policies/"+w.pick("*", subject)+` {"tables":["iceberg"]}`,
		"DELETE /ext/v1/policies/"+w.pick("*", subject),
		undoing(int(revision)),
	)
}

// probe is a request that one user repeats.
type probe struct {
	caller
	line string
}

func (p probe) uncached() (status int, body string) {
	request := p.newRequest(p.line)
	request.RequestURI = ""
	return p.send(request)
}

// cacheProbes makes requests for every cached route, so a new one is covered as it is added.
func cacheProbes(t *testing.T, s *Server) (probes []probe) {
	random := rand.New(rand.NewPCG(0, 0))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	queries := []string{"", "", "", "deleted=true", "subject=d", "subject=a", "fetchMaxId=true", "asOf=9", "asOf=2999-01-01T00:00:00Z"}
	for _, route := range s.router.Routes() {
		if !route.IsCached {
			continue
		}
		for range 14 {
			text := pick(`"int"`, `"long"`, `"double"`, `["double","string"]`)
			content := model.Content{Type: "AVRO", Text: text}
			path := strings.NewReplacer(
				"{subject}", pick("a", "a", "b", "d", ":.eu:a"),
				"{version}", pick("1", "2", "latest"),
				"{id}", pick("1", "2", "3", "5"),
				"{guid}", uuid.UUID(content.GUID()).String(),
			).Replace(route.Path)
			line := route.Method + " " + path + "?" + pick(queries...) + " " + bodyFor(route, text)
			probes = append(probes, probe{caller: caller{t, s, pick("root", "reader")}, line: line})
		}
	}
	return probes
}

func bodyFor(route transport.Route, text string) string {
	if route.Method == http.MethodGet {
		return ""
	}
	return schemaBody(text)
}

func cacheHits(c caller) int {
	_, rest, _ := strings.Cut(c.must("GET /metrics"), `registry_cache_requests_total{result="hit"} `)
	count, _, _ := strings.Cut(rest, "\n")
	hits, _ := strconv.Atoi(count)
	return hits
}
