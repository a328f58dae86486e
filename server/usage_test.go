package server

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/schemaregistry/schema-registry/internal/api"
	"github.com/schemaregistry/schema-registry/internal/registry/history"
	"github.com/schemaregistry/schema-registry/internal/registry/usage"
)

// expectUsage compares the clients of a subject's first version, written as "role name×count".
func (c caller) expectUsage(subject, want string) {
	c.t.Helper()
	version := decoded[usage.Subject](c.t, c.must("GET /ext/v1/subjects/"+subject+"/usage")).Versions[0]
	var got []string
	for i, clients := range [][]usage.Client{version.Producers, version.Consumers, version.Fetchers} {
		for _, client := range clients {
			text := fmt.Sprintf("%s %s×%d", []string{"producer", "consumer", "fetcher"}[i], client.Label(), client.Count)
			if client.Shared {
				text += " shared"
			}
			got = append(got, text)
		}
	}
	if strings.Join(got, ", ") != want {
		c.t.Errorf("the usage of %s is %q, want %q", subject, got, want)
	}
}

func TestTrafficMarksItsClientsAcrossARestart(t *testing.T) {
	config := Config{DataDir: t.TempDir()}
	s := start(t, config)
	nobody := caller{t: t, server: s}
	for range 3 {
		caller{t, s, "shop"}.must(registering("s", `"int"`), "POST /subjects/s "+schemaBody(`"int"`))
		nobody.must("GET /schemas/ids/1", "GET /subjects/s/versions/1?asOf=1", "GET /subjects/s/versions")
		caller{t, s, strings.Repeat("x", 40)}.must("GET /subjects/s/versions/latest")
		nobody.expect(registering("s", `"string"`), 409, "")
		nobody.expect(registering("new", `{`), 422, "")
	}
	for name, value := range map[string]string{"User-Agent": api.OwnUserAgent, "X-Registry-Page": "true"} {
		request := nobody.newRequest("GET /schemas/ids/1")
		request.Header.Set(name, value)
		nobody.send(request)
	}
	want := "producer shop (unverified)×6, consumer 192.0.2.1×3, fetcher " + strings.Repeat("x", 40) + " (unverified)×3"
	nobody.expectUsage("s", want)
	before := decoded[history.RefusalList](t, nobody.must("GET /ext/v1/refusals")).Refusals

	s.Close()
	nobody.server = start(t, config)
	nobody.expectUsage("s", want)
	nobody.expect(registering("new", `{`), 422, "")
	after := decoded[history.RefusalList](t, nobody.must("GET /ext/v1/refusals")).Refusals
	if len(after) != 2 || after[0].Subject != "new" || after[0].Count != 4 || after[0].ID != before[0].ID || after[0].ID == after[1].ID {
		t.Errorf("the refusals were %+v and are %+v", before, after)
	}
}

func TestAFetchOfASharedSchemaCountsForAllItsSubjects(t *testing.T) {
	s := start(t, Config{})
	own := func(line string) string {
		request := caller{}.newRequest(line)
		request.Header.Set("User-Agent", api.OwnUserAgent)
		_, body := caller{server: s}.send(request)
		return body
	}
	c := caller{t: t, server: s}
	guid := decoded[api.Schema](t, own(registering("a", `"int"`))).GUID
	c.must("GET /schemas/ids/1")
	own(registering("b", `"int"`))
	own(registering(":.eu:c", `"int"`))
	c.expectUsage("b", "")
	c.must("GET /schemas/ids/1", "GET /schemas/ids/1")
	c.expectUsage("a", "consumer 192.0.2.1×3")
	c.expectUsage("b", "consumer 192.0.2.1×2 shared")
	c.expectUsage(":.eu:c", "")
	c.must("GET /schemas/guids/"+guid, "GET /schemas/ids/1?subject=b")
	c.expectUsage("a", "consumer 192.0.2.1×4")
	c.expectUsage("b", "consumer 192.0.2.1×4")
	c.expectUsage(":.eu:c", "consumer 192.0.2.1×1 shared")

	own("DELETE /subjects/b")
	c.expectUsage("b", "consumer 192.0.2.1×4")
	own("DELETE /subjects/b?permanent=true")
	c.expect("GET /ext/v1/subjects/b/usage", 404, "40401")
	time.Sleep(2 * time.Millisecond) // Versions and marks are timed to the millisecond.
	own(registering("b", `"int"`))
	c.expectUsage("b", "")
}

func TestUsageFollowsGrants(t *testing.T) {
	s := start(t, Config{AccessFile: accessFile(t, map[string]string{"root": `admin ":*:*"`, "ann": `read "pay*"`})})
	root, ann := caller{t, s, "root"}, caller{t, s, "ann"}
	root.must(registering("hr", `"int"`), registering("pay", `"long"`), registering("pay2", `"string"`))
	root.expect(registering("hr", `{`), 422, "")
	ann.must("GET /schemas/ids/2")
	ann.expectUsage("pay", "producer root×1, consumer ann×1")
	ann.expect("GET /ext/v1/subjects/hr/usage", 403, "")
	if body := ann.must("GET /ext/v1/usage") + ann.must("GET /ext/v1/refusals"); strings.Contains(body, "192.0") || strings.Contains(body, "hr") {
		t.Errorf("ann sees too much: %s", body)
	}
	root.expect("GET /ext/v1/subjects/pay/usage", 200, `"address":"192.0.2.1"`)
	ann.expect("GET /ext/v1/usage?limit=1", 200, `"next":"pay"`)
	ann.expect("GET /ext/v1/usage?after=pay", 200, `"subjects":[{"subject":"pay2"`)
	ann.expect("GET /ext/v1/usage?after=pay&subjectPrefix=p", 200, `"subjects":[{"subject":"pay2"`)
	ann.expect("GET /ext/v1/usage?unusedFor=soon", 400, "90d")
}

func TestUsageCanBeTurnedOff(t *testing.T) {
	dir := t.TempDir()
	s := start(t, Config{DataDir: dir, NoUsage: true})
	c := caller{t: t, server: s}
	c.must(registering("s", `"int"`))
	c.expect("GET /ext/v1/subjects/s/usage?unusedFor=1h", 200, `"off":true,"versions":[]`)
	s.Close()
	c.server = start(t, Config{DataDir: dir})
	c.expectUsage("s", "")
}

// cachedRead returns a function that repeats a fetch by id.
func cachedRead(t testing.TB, userAgent string) func() {
	c := caller{t: t, server: start(t, Config{}), user: strings.Repeat("service", 10)}
	c.must(registering("orders-value", `"int"`))
	request := c.newRequest("GET /schemas/ids/1")
	request.Header.Set("User-Agent", userAgent)
	response := &httptest.ResponseRecorder{} // Without a Body, it keeps nothing.
	return func() { c.server.ServeHTTP(response, request) }
}

func TestAMarkAllocatesNothing(t *testing.T) {
	unmarked := testing.AllocsPerRun(5000, cachedRead(t, api.OwnUserAgent))
	if marked := testing.AllocsPerRun(5000, cachedRead(t, "Java/21")); marked > unmarked {
		t.Errorf("a cached read allocates %v times with a mark, and %v without", marked, unmarked)
	}
}

func BenchmarkUsage(b *testing.B) {
	for name, userAgent := range map[string]string{"unmarked": api.OwnUserAgent, "marked": "Java/21"} {
		b.Run(name, func(b *testing.B) {
			read := cachedRead(b, userAgent)
			b.ReportAllocs()
			for b.Loop() {
				read()
			}
		})
	}
}

func TestANegativeWindowOfUseIsRefused(t *testing.T) {
	if _, err := New(Config{DataDir: t.TempDir(), InUseFor: -time.Hour}); err == nil || !strings.Contains(err.Error(), "InUseFor") {
		t.Errorf("got %v, want an error that names InUseFor", err)
	}
}
