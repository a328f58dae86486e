package client_test

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/client"
)

// cloud is an issuer and a registry that takes only the latest token, with both of Confluent Cloud's headers.
type cloud struct {
	options client.Options
	// issued counts the tokens. The latest is that number.
	issued atomic.Int64
}

func startCloud(t *testing.T, lifetimeSeconds int) *cloud {
	c := new(cloud)
	routes := http.NewServeMux()
	routes.HandleFunc("POST /token", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		id, secret, _ := r.BasicAuth()
		if got := strings.Join([]string{id, secret, r.FormValue("grant_type"), r.FormValue("scope")}, " "); got != "app secret client_credentials a b" {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprint(w, `{"error":"invalid_client"}`)
			return
		}
		fmt.Fprintf(w, `{"access_token":"%d","expires_in":%d}`, c.issued.Add(1), lifetimeSeconds)
	})
	routes.HandleFunc("/subjects", func(w http.ResponseWriter, r *http.Request) {
		got := fmt.Sprintln(r.Header["Authorization"], r.Header["Target-Sr-Cluster"], r.Header["Confluent-Identity-Pool-Id"])
		if got != fmt.Sprintf("[Bearer %d] [lsrc-1] [pool-1]\n", c.issued.Load()) {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, "[]")
	})
	web := httptest.NewTLSServer(routes)
	t.Cleanup(web.Close)
	ca := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	c.options = client.Options{
		URL:            web.URL,
		CAFile:         ca,
		OAuth:          client.OAuth{TokenURL: web.URL + "/token", ClientID: "app", ClientSecret: "secret", Scope: "a b"},
		LogicalCluster: "lsrc-1",
		IdentityPool:   "pool-1",
	}
	return c
}

// lister returns a function that lists the subjects, and fails the test if that is refused.
func (c *cloud) lister(t *testing.T) func() {
	connection, err := client.New(c.options)
	if err != nil {
		t.Fatal(err)
	}
	return func() {
		if _, err := client.Get[[]string](t.Context(), connection, "/subjects"); err != nil {
			t.Error(err)
		}
	}
}

func (c *cloud) expectIssued(t *testing.T, want int64) {
	t.Helper()
	if got := c.issued.Load(); got != want {
		t.Errorf("%d tokens were issued, want %d", got, want)
	}
}

func TestATokenIsSharedUntilItIsRefused(t *testing.T) {
	c := startCloud(t, 3600)
	list := c.lister(t)
	listInParallel := func() {
		var group sync.WaitGroup
		for range 8 {
			group.Go(list)
		}
		group.Wait()
	}
	listInParallel()
	c.expectIssued(t, 1)
	c.issued.Add(1) // This revokes the first.
	listInParallel()
	c.expectIssued(t, 3)
}

func TestATokenIsRenewedBeforeItExpires(t *testing.T) {
	c := startCloud(t, 5)
	list := c.lister(t)
	list()
	list()
	c.expectIssued(t, 2)
}

func TestBadOAuthLogins(t *testing.T) {
	c := startCloud(t, 3600)
	for want, spoil := range map[string]func(*client.Options){
		"invalid_client":   func(o *client.Options) { o.OAuth.ClientSecret = "guess" },
		"401":              func(o *client.Options) { o.IdentityPool = "" },
		"give all three":   func(o *client.Options) { o.OAuth.ClientID = "" },
		"URL is malformed": func(o *client.Options) { o.OAuth.TokenURL = "token" },
		"only one login":   func(o *client.Options) { o.Token = "t" },
	} {
		options := c.options
		spoil(&options)
		connection, err := client.New(options)
		if err == nil {
			_, err = client.Get[[]string](t.Context(), connection, "/subjects")
		}
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}
