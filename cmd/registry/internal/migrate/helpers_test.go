package migrate_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/cmd/registry/internal/migrate"
	"github.com/schemaregistry/schema-registry/server"
)

// node is a real registry, which tests reach directly and migrations over HTTP.
type node struct {
	t       testing.TB
	config  server.Config
	current atomic.Pointer[server.Server]
}

func start(t testing.TB) *node { return startWith(t, server.Config{}) }

func startWith(t testing.TB, c server.Config) *node {
	c.DataDir, c.Logger = t.TempDir(), slog.New(slog.DiscardHandler)
	n := &node{t: t, config: c}
	n.restart()
	t.Cleanup(func() { n.current.Load().Close() })
	return n
}

func (n *node) restart() {
	if old := n.current.Load(); old != nil {
		old.Close()
	}
	s, err := server.New(n.config)
	must(n.t, err)
	n.current.Store(s)
}

func (n *node) ServeHTTP(w http.ResponseWriter, r *http.Request) { n.current.Load().ServeHTTP(w, r) }

// do sends a line such as `PUT /config {"compatibility":"FULL"}`.
func (n *node) do(line string) (int, string) {
	method, rest, _ := strings.Cut(line, " ")
	path, body, _ := strings.Cut(rest, " ")
	answer := httptest.NewRecorder()
	n.ServeHTTP(answer, httptest.NewRequest(method, path, strings.NewReader(body)))
	return answer.Code, answer.Body.String()
}

func (n *node) must(lines ...string) *node {
	n.t.Helper()
	for _, line := range lines {
		if status, body := n.do(line); status >= http.StatusBadRequest {
			n.t.Fatalf("%s: %d %s", line, status, body)
		}
	}
	return n
}

func (n *node) expect(line, part string) {
	n.t.Helper()
	if status, body := n.do(line); !strings.Contains(body, part) {
		n.t.Errorf("%s: got %d %s, want %s in it", line, status, body, part)
	}
}

// A quirk makes a registry of ours behave as some other server does.
type quirk func(http.Handler) http.Handler

// via connects to a node through quirks, the first of which is outermost.
func (n *node) via(quirks ...quirk) *client.Client {
	var h http.Handler = n
	for _, q := range slices.Backward(quirks) {
		h = q(h)
	}
	web := httptest.NewServer(h)
	n.t.Cleanup(web.Close)
	c, err := client.New(client.Options{URL: web.URL})
	must(n.t, err)
	return c
}

// source fails the test if it is sent anything but GET.
func (n *node) source(quirks ...quirk) *migrate.Source {
	watch := before(func(r *http.Request) {
		if r.Method != http.MethodGet {
			n.t.Errorf("the source was sent %s %s", r.Method, r.URL)
		}
	})
	return migrate.FromRegistry(n.via(append([]quirk{watch}, quirks...)...))
}

func before(fn func(*http.Request)) quirk {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			fn(r)
			next.ServeHTTP(w, r)
		})
	}
}

// answering replies with a bare status to the requests that it picks.
func answering(status int, pick func(*http.Request) bool) quirk {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if pick(r) {
				w.WriteHeader(status)
			} else {
				next.ServeHTTP(w, r)
			}
		})
	}
}

func under(prefixes ...string) func(*http.Request) bool {
	return func(r *http.Request) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(r.URL.Path, p) })
	}
}

func setting(parameter, value string) quirk {
	return before(func(r *http.Request) {
		if query := r.URL.Query(); query.Has(parameter) {
			query.Set(parameter, value)
			r.URL.RawQuery = query.Encode()
		}
	})
}

// withoutKeys leaves keys out of every object in an answer.
func withoutKeys(keys ...string) quirk {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			answer := httptest.NewRecorder()
			next.ServeHTTP(answer, r)
			w.WriteHeader(answer.Code)
			fmt.Fprint(w, strip(answer.Body.String(), keys...))
		})
	}
}

func strip(text string, keys ...string) string {
	var value any
	decoder := json.NewDecoder(strings.NewReader(text))
	if decoder.UseNumber(); decoder.Decode(&value) != nil {
		return text
	}
	objects, isList := value.([]any)
	if !isList {
		objects = []any{value}
	}
	for _, element := range objects {
		for _, key := range keys {
			if object, ok := element.(map[string]any); ok {
				delete(object, key)
			}
		}
	}
	stripped, _ := json.Marshal(value)
	return string(stripped)
}

var (
	confluent = answering(http.StatusNotFound, under("/ext/"))
	noSchemas = answering(http.StatusNotFound, func(r *http.Request) bool { return r.URL.Path == "/schemas" })
)

func register(subject, schema string, more ...string) string {
	return fmt.Sprintf(`POST /subjects/%s/versions {"schema":%q%s}`, subject, schema, strings.Join(append([]string{""}, more...), ","))
}

func fixed(name string) string { return `{"type":"fixed","name":"` + name + `","size":1}` }

func purge(path string) []string {
	return []string{"DELETE " + path, "DELETE " + path + "?permanent=true"}
}

// plainData is what even an old server can hold: gaps, soft deletes, references
// against the order of names, a shared id, a purged highest id and settings.
var plainData = slices.Concat([]string{
	`PUT /config {"compatibility":"NONE"}`,
	register("orders", fixed("A")), register("orders", fixed("B")), register("orders", fixed("C")), register("orders", fixed("D")),
	"DELETE /subjects/orders/versions/3",
	register("a%2Fb%20+.proto", `syntax = "proto3"; message M { int32 a = 1; }`, `"schemaType":"PROTOBUF"`),
	register("zone", fixed("Zone")), register("copy", fixed("A")),
	register("address", `["null","Zone"]`, `"references":[{"name":"Zone","subject":"zone","version":1}]`),
	register("old-part", fixed("Part")),
	register("old", `["null","Part"]`, `"references":[{"name":"Part","subject":"old-part","version":1}]`),
	"DELETE /subjects/old", "DELETE /subjects/old-part",
	register("spent", fixed("Spent")),
	`PUT /config/orders {"compatibility":"FULL"}`, `PUT /mode/zone {"mode":"READONLY"}`,
}, purge("/subjects/orders/versions/2"), purge("/subjects/spent"))

// richData adds contexts with namesakes, contracts, associations and keys.
var richData = slices.Concat(plainData, []string{
	register(":.eu:orders", fixed("Europe"), `"metadata":{"properties":{"owner":"eu"}}`,
		`"ruleSet":{"domainRules":[{"name":"r","type":"CEL","expr":"true"}]}`),
	`PUT /config/:.eu: {"compatibility":"NONE","normalize":true}`, `PUT /config/:.__GLOBAL: {"compatibility":"FORWARD"}`,
	register(":.eu:orders", fixed("Second")), register(":.eu:spent", fixed("Spent")),
	`POST /associations {"resourceName":"t","resourceNamespace":"n","resourceId":"r","associations":[{"subject":"a/b +.proto"}]}`,
	`POST /associations {"resourceName":"u","resourceNamespace":"n","resourceId":"s","associations":[{"schema":{"schema":"\"int\""}}]}`,
	`POST /dek-registry/v1/keks {"name":"k","kmsType":"local-kms","kmsKeyId":"id","kmsProps":{"a":"b"}}`,
	`POST /dek-registry/v1/keks/k/deks/orders {"encryptedKeyMaterial":"one"}`,
	`POST /dek-registry/v1/keks/k/deks/orders {"encryptedKeyMaterial":"two","version":3,"algorithm":"AES256_SIV"}`,
	"DELETE /dek-registry/v1/keks/k/deks/orders?algorithm=AES256_SIV",
	`POST /dek-registry/v1/keks {"name":"gone","kmsType":"local-kms","kmsKeyId":"id"}`, "DELETE /dek-registry/v1/keks/gone",
}, purge("/subjects/:.eu:spent"))

var questions = []string{
	"/schemas?subjectPrefix=:*:&deleted=true", "/contexts", "/subjects?deleted=true", "/subjects",
	"/schemas/ids/1?subject=copy&fetchMaxId=true", "/schemas/ids/1?subject=:.eu:&fetchMaxId=true",
	"/subjects/zone/versions/1/referencedby", "/associations/resources/-/-",
	"/config", "/config/orders", "/config/:.eu:", "/config/:.__GLOBAL:", "/config/nick", "/config/zone",
	"/mode", "/mode/zone", "/mode/orders", "/mode/:.eu:", "/mode/old", "/mode/registry-migrate-counter",
	"/dek-registry/v1/keks/k", "/dek-registry/v1/keks/gone?deleted=true", "/dek-registry/v1/keks/k/deks/orders",
	"/dek-registry/v1/keks/k/deks/orders/versions/3?algorithm=AES256_SIV&deleted=true",
}

// disagreements asks both registries directly, so it shares no code with the
// migration's own comparison.
func disagreements(a, b *node, ignore ...string) (found []string) {
	for _, path := range questions {
		_, want := a.do("GET " + path)
		_, got := b.do("GET " + path)
		if want, got = strip(want, ignore...), strip(got, ignore...); got != want {
			found = append(found, fmt.Sprintf("%s:\n got %s\nwant %s", path, got, want))
		}
	}
	return found
}

func agree(t *testing.T, a, b *node, ignore ...string) {
	t.Helper()
	for _, d := range disagreements(a, b, ignore...) {
		t.Error(d)
	}
}

func run(t testing.TB, source *migrate.Source, target *client.Client) migrate.Report {
	t.Helper()
	report, err := migrate.Run(t.Context(), migrate.Options{Source: source, Target: target})
	must(t, err)
	return report
}

func succeed(t testing.TB, source *migrate.Source, target *client.Client) migrate.Report {
	t.Helper()
	report := run(t, source, target)
	if !report.OK() {
		t.Fatalf("the migration failed: %+v", report)
	}
	return report
}

func mentions(t *testing.T, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("got %v, want %q in it", got, want)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
