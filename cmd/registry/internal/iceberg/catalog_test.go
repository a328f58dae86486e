package iceberg

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
	"github.com/schemaregistry/schema-registry/internal/schema/table"
)

// These tests have the answers that Iceberg's own catalog never gives. conformance/lakehouse has the rest.

// serve answers /v1/config as a catalog does, and all else with a handler.
func serve(t *testing.T, handler http.HandlerFunc) Options {
	mux := http.NewServeMux()
	mux.HandleFunc("/v1/config", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"defaults":{},"overrides":{}}`)
	})
	mux.HandleFunc("/", handler)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return Options{URL: server.URL + "/v1/"}
}

func connect(t *testing.T, o Options) *Catalog {
	t.Helper()
	catalog, err := Connect(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(catalog.Close)
	return catalog
}

func refuse(w http.ResponseWriter, status int, exception, message string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"error":{"type":%q,"message":%q}}`, exception, message)
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func TestWhatIsNoCatalogIsAnError(t *testing.T) {
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") }))
	_, err := Connect(t.Context(), Options{URL: page.URL})
	wantError(t, err, "does not answer as an Iceberg REST catalog")
	page.Close()
	_, err = Connect(t.Context(), Options{URL: page.URL})
	wantError(t, err, "no answer from the catalog at "+page.URL)
}

func TestAPrivateAuthorityIsTrustedOnlyIfNamed(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"defaults":{}}`)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	_, err := Connect(t.Context(), Options{URL: server.URL})
	wantError(t, err, "certificate")

	authority := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	connect(t, Options{URL: server.URL, CAFile: authority})
}

func TestOnlyTheCatalogCanSayThatATableIsMissing(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"404 Not Found": http.NotFound,
		"file is gone": func(w http.ResponseWriter, _ *http.Request) {
			refuse(w, http.StatusNotFound, "NotFoundException", "file is gone")
		},
		"has no metadata": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") },
	} {
		_, err := connect(t, serve(t, handler)).load(t.Context(), Name{"db", "t"})
		wantError(t, err, want)
	}
}

func TestAnAnswerThatStallsTimesOut(t *testing.T) {
	catalog := connect(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	catalog.options.Timeout = 10 * time.Millisecond
	_, err := catalog.load(t.Context(), Name{"db", "t"})
	wantError(t, err, "within 10ms")
}

func TestATokenIsRenewedAndNeverQuoted(t *testing.T) {
	issued := 0
	options := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/oauth/tokens" {
			refuse(w, http.StatusUnauthorized, "NotAuthorizedException", "bad "+r.Header.Get("Authorization"))
			return
		}
		issued++
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token":"token-%d"}`, issued)
	})
	options.OAuth = client.OAuth{ClientID: "etl", ClientSecret: "secret"}
	_, err := connect(t, options).load(t.Context(), Name{"db", "t"})
	wantError(t, err, "(bad Bearer xxxxx)")
	if issued != 2 {
		t.Errorf("%d tokens were issued", issued)
	}
}

func TestNamespacesAreCreatedFromTheTop(t *testing.T) {
	made := []string{"a"}
	catalog := connect(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		var request createNamespaceRequest
		_ = json.NewDecoder(r.Body).Decode(&request)
		if !slices.Contains(made, strings.Join(Name(request.Namespace).namespace(), ".")) {
			refuse(w, http.StatusNotFound, "NoSuchNamespaceException", "no parent")
			return
		}
		made = append(made, Name(request.Namespace).String())
	}))
	if err := catalog.createNamespace(t.Context(), []string{"a", "b", "c"}); err != nil || !slices.Equal(made, []string{"a", "a.b", "a.b.c"}) {
		t.Errorf("made %v, %v", made, err)
	}
}

func TestAnUnknownOutcomeIsSaidToBeUnknown(t *testing.T) {
	committed := false
	catalog := connect(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodPost:
			committed = true
			refuse(w, http.StatusInternalServerError, "CommitStateUnknownException", "unknown")
		case committed:
			refuse(w, http.StatusForbidden, "ForbiddenException", "no longer")
		default:
			refuse(w, http.StatusNotFound, "NoSuchTableException", "none")
		}
	}))
	_, err := catalog.Sync(t.Context(), Name{"db", "t"}, func(context.Context, *table.Live) (table.Plan, error) {
		return table.Plan{Creation: &table.IcebergCreation{}}, nil
	})
	wantError(t, err, "may or may not have been made")
}

func TestRetriesEnd(t *testing.T) {
	for status, want := range map[int]int{http.StatusConflict: maxAttempts, http.StatusTooManyRequests: maxAttempts, http.StatusBadRequest: 1} {
		synctest.Test(t, func(t *testing.T) {
			attempts := 0
			_, err := retry(t.Context(), func() (table.Drift, error) {
				attempts++
				return table.Drift{}, &refusal{status: status}
			})
			if attempts != want || statusOf(err) != status {
				t.Errorf("the status %d is tried %d times, and gives %v", status, attempts, err)
			}
		})
	}
}
