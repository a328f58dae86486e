//go:build lakehouse

package lakehouse

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/schemaregistry/schema-registry/conformance/harness"
)

// fault handles a request that changes a table. catalog passes one on to the real catalog.
type fault func(w http.ResponseWriter, r *http.Request, catalog http.Handler)

// proxy stands in front of the catalog, and hands each of the next changes of a table to a fault.
type proxy struct {
	*httptest.Server
	faults chan fault
	// changes counts the requests that create or change a table.
	changes atomic.Int32
}

func (s *session) reverseProxy(t *testing.T) http.Handler {
	target, err := url.Parse(s.catalog)
	must(t, err)
	return httputil.NewSingleHostReverseProxy(target)
}

func (s *session) startProxy(t *testing.T) *proxy {
	p := &proxy{faults: make(chan fault, 10)}
	catalog := s.reverseProxy(t)
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && strings.Contains(r.URL.Path, "/tables") {
			p.changes.Add(1)
			select {
			case next := <-p.faults:
				next(w, r, catalog)
				return
			default:
			}
		}
		catalog.ServeHTTP(w, r)
	}))
	t.Cleanup(p.Close)
	return p
}

// loseAnswer lets a change land, and cuts the connection.
func loseAnswer(_ http.ResponseWriter, r *http.Request, catalog http.Handler) {
	catalog.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

func failAfterwards(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
	catalog.ServeHTTP(httptest.NewRecorder(), r)
	w.WriteHeader(http.StatusGatewayTimeout)
}

func failAtOnce(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	w.WriteHeader(http.StatusServiceUnavailable)
}

// overtake has Spark run statements between the command's read and its commit.
func (s *session) overtake(t *testing.T, statements ...string) fault {
	return func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
		s.mustRun(t, statements...)
		catalog.ServeHTTP(w, r)
	}
}

// landLate makes two faults. The first holds a change back and fails, and the second lets it land ahead of the next one.
func landLate() []fault {
	held := make(chan *http.Request, 1)
	hold := func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		body, _ := io.ReadAll(r.Body)
		request := httptest.NewRequest(r.Method, r.URL.String(), strings.NewReader(string(body)))
		held <- request
		w.WriteHeader(http.StatusGatewayTimeout)
	}
	release := func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
		catalog.ServeHTTP(httptest.NewRecorder(), <-held)
		catalog.ServeHTTP(w, r)
	}
	return []fault{hold, release}
}

func (s *session) testFaults(t *testing.T) {
	registry := startWithPolicy(t, "iceberg")
	s.mustRun(t, "CREATE NAMESPACE IF NOT EXISTS rest.db")
	t.Run("commits", func(t *testing.T) { s.syncThroughFaults(t, registry) })
	t.Run("login", func(t *testing.T) { s.syncWithLogin(t, registry) })
	t.Run("follow", func(t *testing.T) { s.follow(t, registry) })
}

// Each case swaps two names and adds a column. A commit that took effect twice would swap the names back.
func (s *session) syncThroughFaults(t *testing.T, registry *harness.Registry) {
	const mended = "mended:missing:c mended:name:b mended:name:a"
	for _, c := range []struct {
		name   string
		faults []fault
		want   string
		// changes is how many the command sends, and schemas how many the table has afterwards.
		changes, schemas int
	}{
		{name: "lost_answer", faults: []fault{loseAnswer}, want: mended, changes: 1, schemas: 2},
		{name: "landed_with_504", faults: []fault{failAfterwards}, want: mended, changes: 1, schemas: 2},
		{name: "not_landed", faults: []fault{failAtOnce}, want: mended, changes: 2, schemas: 2},
		{name: "landed_late", faults: landLate(), want: mended, changes: 2, schemas: 2},
		{
			name:   "new_rows",
			faults: []fault{s.overtake(t, "INSERT INTO rest.db.new_rows VALUES ('one', 'two')")},
			want:   mended, changes: 1, schemas: 2,
		},
		{
			name:   "other_column",
			faults: []fault{s.overtake(t, "ALTER TABLE rest.db.other_column ADD COLUMN theirs INT")},
			want:   mended + " kept:extra:theirs", changes: 2, schemas: 3,
		},
		{
			name:   "same_column",
			faults: []fault{s.overtake(t, "ALTER TABLE rest.db.same_column ADD COLUMN c STRING")},
			want:   "mended:name:b mended:name:a", changes: 2, schemas: 3,
		},
		{
			name:   "other_type",
			faults: []fault{s.overtake(t, "ALTER TABLE rest.db.other_type ADD COLUMN c INT")},
			want:   "mendable:name:b mendable:name:a blocked:type:c", changes: 1, schemas: 2,
		},
		{
			// The table is back at the schema that was read, but the id for the new column is used.
			name:   "id_used",
			faults: []fault{s.overtake(t, "ALTER TABLE rest.db.id_used ADD COLUMN brief INT", "ALTER TABLE rest.db.id_used DROP COLUMN brief")},
			want:   mended, changes: 2, schemas: 3,
		},
		{
			// It has the same ids for other names.
			name:   "replaced",
			faults: []fault{s.overtake(t, "DROP TABLE rest.db.replaced", "CREATE TABLE rest.db.replaced (b STRING, a STRING) USING iceberg")},
			want:   "blocked:unclear:b blocked:unclear:a mendable:missing:c", changes: 1, schemas: 1,
		},
	} {
		p := s.startProxy(t)
		table := live{registry: registry, subject: c.name, flags: []string{"--catalog", p.URL, "--name", "db." + c.name, "--sync"}}
		table.register(t, "optional string a = 1; optional string b = 2;")
		p.faults <- loseAnswer
		table.expect(t, "mended:no-table:")

		table.register(t, "optional string b = 1; optional string a = 2; optional string c = 3;")
		for _, f := range c.faults {
			p.faults <- f
		}
		table.expect(t, c.want)
		changes, schemas := int(p.changes.Load())-1, len(s.metadataOf(t, c.name).Schemas)
		if changes != c.changes || schemas != c.schemas {
			t.Errorf("%s: %d changes led to %d schemas, want %d and %d", c.name, changes, schemas, c.changes, c.schemas)
		}
	}
	s.mustSelect(t, "*", "rest.db.new_rows", `{"b":"one","a":"two"}`)
}

// The gateway demands a token from the catalog's own OAuth route, and puts its warehouse under a prefix.
func (s *session) syncWithLogin(t *testing.T, registry *harness.Registry) {
	const secret, token, prefix = "s3cret+/=", "client-credentials-token:sub=etl", "lakes/eu%2F1"
	catalog := s.reverseProxy(t)
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		rest, hasPrefix := strings.CutPrefix(r.URL.EscapedPath(), "/api/v1/"+prefix+"/")
		switch {
		case r.URL.Path == "/api/v1/oauth/tokens":
			form, _ := io.ReadAll(r.Body)
			if !strings.Contains(string(form), "client_secret="+url.QueryEscape(secret)) {
				http.Error(w, "unknown client in "+string(form), http.StatusUnauthorized)
				return
			}
			catalog.ServeHTTP(w, httptest.NewRequest(r.Method, "/v1/oauth/tokens", strings.NewReader(string(form))))
		case r.Header.Get("Authorization") != "Bearer "+token:
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/api/v1/config" && r.URL.Query().Get("warehouse") == "eu 1":
			_, _ = io.WriteString(w, `{"defaults": {"prefix": "other"}, "overrides": {"prefix": "`+prefix+`"}}`)
		case hasPrefix:
			catalog.ServeHTTP(w, httptest.NewRequest(r.Method, "/v1/"+rest, r.Body))
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	defer gateway.Close()
	saved := func(text string) string {
		path := filepath.Join(t.TempDir(), "secret")
		must(t, os.WriteFile(path, []byte("\ufeff"+text+"\r\n"), 0o600))
		return path
	}

	// Without a separator in the configuration, a namespace's levels are joined by the usual one.
	table := live{registry: registry, subject: "login", flags: []string{"--catalog", gateway.URL + "/api/", "--name", "eu.a b+c.x y+z"}}
	table.register(t, "string id = 1;")
	table.expectError(t, "REGISTRY_CATALOG_TOKEN")
	table.expectError(t, "--catalog-warehouse", "--catalog-token-file", saved(token))
	table.flags = append(table.flags, "--catalog-warehouse", "eu 1")
	printed := table.expectError(t, "no OAuth token", "--catalog-oauth-client-id", "etl", "--catalog-oauth-client-secret-file", saved("mist+aken"))
	if strings.Contains(printed, "aken") {
		t.Errorf("the secret is printed: %s", printed)
	}
	table.expect(t, "mended:no-table:", "--sync", "--catalog-oauth-client-id", "etl", "--catalog-oauth-client-secret-file", saved(secret))
	table.expect(t, "", "--catalog-token-file", saved(token))
	s.mustSelect(t, "id", "rest.eu.`a b+c`.`x y+z`")
}

func (s *session) follow(t *testing.T, registry *harness.Registry) {
	p := s.startProxy(t)
	table := live{registry: registry, subject: ":.eu:follow", flags: []string{"--catalog", p.URL, "--name", "db.follow"}}
	table.register(t, "string id = 1;")
	follower := harness.Command(t, table.args("--sync", "--follow", "--url", registry.URL+"/contexts/.eu", "--subject", "follow")...)
	var warnings strings.Builder
	follower.Stderr = &warnings
	output, err := follower.StdoutPipe()
	must(t, err)
	must(t, follower.Start())
	reports := json.NewDecoder(output)
	await := func(version int, want string) {
		t.Helper()
		var d drift
		if err := reports.Decode(&d); err != nil || d.Version != version || d.summary() != want {
			t.Fatalf("got %+v %v, want %s at version %d", d, err, want, version)
		}
	}
	await(1, "mended:no-table:")
	table.register(t, "string id = 1; string a = 2;")
	await(2, "mended:missing:a")

	// It outlasts a refusal of the catalog.
	p.faults <- func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusForbidden) }
	table.register(t, "string id = 1; string a = 2; string b = 3;")
	await(3, "mended:missing:b")

	must(t, follower.Process.Signal(os.Interrupt))
	if err := follower.Wait(); err != nil || !strings.Contains(warnings.String(), "403 Forbidden") {
		t.Errorf("it ends with %v after %q", err, &warnings)
	}
	s.mustSelect(t, "id, a, b", "rest.db.follow")
}
